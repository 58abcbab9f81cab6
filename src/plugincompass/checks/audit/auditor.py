"""Owns the audit's sites and its order: the journeys, and the inspections beside them."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Any

from plugincompass.checks.actions.action import Action, Journey, key_of_journey, starting
from plugincompass.checks.actions.command import run_setup
from plugincompass.checks.actions.output import Output
from plugincompass.checks.actions.replay import AUDIT_CPU_SHARE, Means, Replayer
from plugincompass.checks.actions.starting import Start
from plugincompass.checks.actions.switching import switch_plugin
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.audit.judging import Judge
from plugincompass.checks.audit.retest import Retest
from plugincompass.checks.explore.explorer import Explorer
from plugincompass.checks.explore.focus import Focus
from plugincompass.checks.explore.surveying import SURVEY
from plugincompass.checks.inspections.session import INSPECTIONS, AuditSession, AuditState, When
from plugincompass.checks.registry import NEEDS, Check, Selection
from plugincompass.checks.scenarios.updating import Update
from plugincompass.checks.site.log import Log
from plugincompass.checks.site.replies import StoredNames
from plugincompass.checks.site.request import ADMINISTRATOR, DASHBOARD, Request
from plugincompass.checks.site.session import SessionOptions
from plugincompass.checks.site.step import Step
from plugincompass.checks.variations.update import UpdateTrial
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_set import FindingSet, identity
from plugincompass.findings.records import Activated, Records
from plugincompass.findings.woocommerce import untested_without_woocommerce
from plugincompass.hosts.base import Site
from plugincompass.models.events import Emit
from plugincompass.models.result import Audit, StepResult
from plugincompass.models.scenario import Scenario
from plugincompass.source.script_use import has_scripts
from plugincompass.storage.tasks import all_or_none, uninterrupted

OpenSite = Callable[[], Awaitable[Site]]


class Auditor:
    def __init__(
        self,
        selection: Selection,
        state: AuditState,
        options: SessionOptions,
        emit: Emit,
        *,
        start: Start,
        open_unusual_site: Callable[[Mapping[str, Any]], Awaitable[Site]],
        update: Update | None = None,
        replaying: Sequence[Journey] = (),
        focus: Focus | None = None,
    ) -> None:
        """`replaying` are another version's journeys, which this one plays too. `focus` is what
        failed last time."""
        self.state, self.site_map = state, state.site_map
        self.site_map.on_fault = options.on_fault
        self.logs: dict[str, Log] = {}
        # By journey: those that were tried, and those of `replaying`.
        self.traces: dict[tuple[str, ...], Trace] = {}
        self._selection, self._emit, self._start = selection, emit, start
        self._open_unusual_site = open_unusual_site
        self._options = replace(options, keeps_behaviour=False)
        self._update = UpdateTrial(update) if update else None
        self._replaying, self._focus = replaying, focus
        # Until the whole audit has its own word on them, this one's errors count.
        self._retest: Retest | None = None
        self._unfinished = {check.id for check in selection.chosen}
        self._sessions: list[AuditSession] = []
        self._replayer = Replayer(Means(self._in_browser, start, self._unusual_session))
        self._scenarios_done = asyncio.Event()

    def note_scenarios_done(self) -> None:
        self._scenarios_done.set()

    def note_stop(self, reason: str) -> None:
        """For an audit that is given up: each check that it did not finish says why."""
        self.site_map.report.not_run += [f"{id}: {reason}" for id in self._unfinished]

    async def run(self, open_site: OpenSite, sites: int, open_own_site: OpenSite) -> None:
        apart = self._inspections("own site")
        try:
            if len(apart) < len(self._selection.chosen):
                further = (self._add_site(open_site, is_first=False) for _ in range(sites - 1))
                await all_or_none(self._audit(open_site), *further)
        finally:
            await self._close_sites()
        for check in apart:
            self._sessions = [
                AuditSession(await open_own_site(), self._options, self._emit, self.state)
            ]
            try:
                await self._inspect(check, self._sessions[0])
            finally:
                await self._close_sites()

    async def _in_browser(self, step: Step, scenario: Scenario, action: Action) -> Output:
        """Playwright is slow to import, so a run without a browser never does."""
        from plugincompass.checks.browser.using import use_in_browser

        assert self.state.browser
        return await use_in_browser(self.state.browser, step, scenario, action)

    async def _close_sites(self) -> None:
        closings = (closing for s in self._sessions for closing in (s.close(), s.site.close(None)))
        await uninterrupted(asyncio.gather(*closings, return_exceptions=True))

    def _session_on(self, site: Site) -> AuditSession:
        self._sessions.append(AuditSession(site, self._options, self._emit, self.state))
        return self._sessions[-1]

    async def _unusual_session(self, keys: Mapping[str, Any]) -> AuditSession:
        session = self._session_on(await self._open_unusual_site(keys))
        # The first request moves the clone to its own address.
        await session.login(ADMINISTRATOR)
        return session

    async def _add_site(self, open_site: OpenSite, *, is_first: bool) -> bool:
        """What goes wrong while the plugin starts is reported from the scenarios' site."""
        session, setup = self._session_on(await open_site()), self._start.setup
        session.options, session.log = replace(self._options, on_fault=lambda _: None), Log()
        if is_first:
            self.site_map.stored_before = (await session.call("state", StoredNames)).names
            self.site_map.is_multisite = session.site.facts.multisite
            self.site_map.is_sqlite = session.site.facts.is_sqlite
        await session.login(ADMINISTRATOR)
        bare = await session.checkpoint("bare")
        await self._start.configure(session)
        step = Step(session)
        if self._update:
            has_started = await self._update.start(session, setup)
        else:
            await switch_plugin(step, "activate")
            has_started = bool((await step.records()).of(Activated)) and await run_setup(
                session, setup
            )
        # The dashboard comes first, as after a real activation.
        visits = Step(session, session.clock.limit(AUDIT_CPU_SHARE))
        for request in (DASHBOARD, Request("/")) if has_started else ():
            if not (await visits.records()).has_crash:
                await visits.request(request)
        if is_first:
            records = Records([*await step.records(), *await visits.records()])
            self.site_map.at_start = Trace(
                starting(SURVEY, {}), None, session.blame, session.coverage, records=records
            )
            self.site_map.observed.take_in(records)
        session.options = self._options
        if has_started:
            await self._replayer.add_site(session, bare)
        return has_started

    async def _audit(self, open_site: OpenSite) -> None:
        site = self.site_map
        if not await self._add_site(open_site, is_first=True):
            site.skip("everything", "the plugin could not be started", is_untried=True)
            return
        pictures = self.state.browser.screenshots if self.state.browser else None
        judge = Judge(self._replayer, site, self._selection, self._emit, pictures)
        explorer = Explorer(self._replayer, site, self._selection, judge)
        if self._focus:
            self._retest = Retest(self._focus, self._replayer, site, self._selection, self._emit)
            await self._retest.run(with_browser=self._uses_scripts)
            explorer.take_over_from(self._retest.explorer)
        await explorer.survey()
        self.state.fresh = explorer.fresh
        for check in self._selection.chosen:
            if unmet := [need for need in check.needs if not self._has(need)]:
                if check.id in self._selection.enabled or all(map(self._applies, unmet)):
                    site.report.not_run.append(f"{check.id}: it needs {NEEDS[unmet[0]]}")
                self._unfinished.discard(check.id)
        await all_or_none(self._explore(explorer), self._in_turn("first"))
        self._retest = None
        self.traces = {key_of_journey(visit.journey): visit.trace for visit in site.visits}
        missing = {key: j for j in self._replaying if (key := key_of_journey(j)) not in self.traces}
        replays = await all_or_none(*map(self._replayer.replay, missing.values()))
        self.traces |= zip(missing, replays, strict=True)
        await self._scenarios_done.wait()
        await self._in_turn("last")

    def _has(self, need: str) -> bool:
        had = {
            "browser": self.state.browser or not has_scripts(self.site_map.source),
            "browser mode": self.state.is_browser_asked_for,
            "previous release": self._update,
        }
        return bool(had.get(need, self.state.fresh.survey.has_woocommerce))

    def _applies(self, need: str) -> bool:
        """Whether the plugin has anything for a check with this need to look at."""
        if need == "woocommerce":
            return bool(untested_without_woocommerce(self.site_map.source, []))
        return need != "previous release"

    @property
    def _uses_scripts(self) -> bool:
        return bool(self.state.browser) and self._selection.has("browser-buttons")

    async def _explore(self, explorer: Explorer) -> None:
        await explorer.try_everything()
        site = self.site_map
        site.is_too_large = explorer.has_spent_budget and not self.state.is_browser_asked_for
        await self._in_turn("before scripts")
        if self._uses_scripts:
            if site.is_too_large:
                site.skip("the plugin's scripts", "the audit's budget was spent", is_untried=True)
            else:
                await explorer.use_scripts()

        async def go_on() -> None:
            if self._update and self._selection.has("update"):
                await self._update.compare(explorer, self._options)
            await explorer.go_deeper()
            await explorer.vary()
            self._unfinished &= INSPECTIONS.keys()

        await all_or_none(go_on(), self._in_turn("after pages"))

    def _inspections(self, when: When) -> list[Check]:
        chosen = (check for check in self._selection.chosen if check.id in self._unfinished)
        return [c for c in chosen if c.id in INSPECTIONS and INSPECTIONS[c.id].when == when]

    async def _in_turn(self, when: When) -> None:
        """One at a time, which leaves the other sites to the journeys."""
        for check in sorted(self._inspections(when), key=lambda check: INSPECTIONS[check.id].after):
            async with self._replayer.site_after(()) as session:
                assert isinstance(session, AuditSession)
                await self._inspect(check, session)

    async def _inspect(self, check: Check, session: AuditSession) -> None:
        session.log = self.logs[check.id] = Log(check.id)
        await INSPECTIONS[check.id].work(session)
        self._unfinished.discard(check.id)

    @property
    def completed(self) -> set[str]:
        """The checks that did all of their work."""
        logs = {
            check.id: self.logs.get(check.id, self.site_map.log) for check in self._selection.chosen
        }
        return {
            id for id, log in logs.items() if log.is_complete and not log.untried
        } - self._unfinished

    @property
    def test_steps(self) -> list[StepResult]:
        """The author's own tests, which the result lists beside the scenarios."""
        return [
            s
            for id, log in self.logs.items()
            if INSPECTIONS[id].when == "own site"
            for s in log.steps
        ]

    def focus_on(self, errors: Iterable[Fault]) -> Focus:
        foci = (self._retest.site.foci if self._retest else {}) | self.site_map.foci
        return reduce(or_, (foci.get(identity(error), Focus()) for error in errors), Focus())

    def collect(self, findings: FindingSet) -> Audit:
        """In a fixed order, whichever site was quicker."""
        report = self.site_map.report
        for log in (self.site_map.log, *(self.logs[id] for id in sorted(self.logs))):
            findings.absorb(log.findings)
            report.exercised += log.exercised
            report.skipped += log.skipped
            report.untried += log.untried
        if self._retest:
            findings.absorb(self._retest.errors)
        findings.drop_foretold()
        findings.drop_repeats()
        report.complete = not (report.untried or self._unfinished)
        report.not_run.sort()
        report.disabled = list(self._selection.disabled)
        if not self._selection.is_whole_audit:
            report.only = [check.id for check in self._selection.chosen]
        report.plugin_types = self.state.fresh.survey.plugin_types()
        return report
