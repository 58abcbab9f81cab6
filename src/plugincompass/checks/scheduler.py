"""Owns the audit's order, time and sites. Checks run side by side, each alone on its site."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from plugincompass.checks.audit_session import AuditSession, AuditState
from plugincompass.checks.budget import Budget
from plugincompass.checks.preparation import prepare_first_site, prepare_further_site
from plugincompass.checks.registry import EVERYTHING, NEEDS, Check, Need, Selection
from plugincompass.checks.site.log import Log
from plugincompass.checks.site.session import SessionOptions
from plugincompass.findings.finding_set import FindingSet
from plugincompass.hosts.base import Site
from plugincompass.models.events import Emit
from plugincompass.models.result import Audit, StepResult

PREPARATION = "preparation"
OpenSite = Callable[[], Awaitable[Site]]


class Scheduler:
    def __init__(
        self,
        selection: Selection,
        state: AuditState,
        options: SessionOptions,
        setup: Sequence[str],
        emit: Emit,
        seconds: float,
    ) -> None:
        self.state = state
        self.logs = {PREPARATION: Log(PREPARATION)}
        self._selection = selection
        self._sharing = [check for check in selection.chosen if not check.has_own_site]
        self._apart = [check for check in selection.chosen if check.has_own_site]
        self._options = options
        self._setup = setup
        self._emit = emit
        self._waiting: list[Check] = []
        self._unfinished = {PREPARATION, EVERYTHING, *(check.id for check in selection.chosen)}
        self._closing: list[asyncio.Task[None]] = []
        self._changed = asyncio.Event()
        self._budget = Budget(seconds, options.clock.remaining, state.observed)
        self._sites = 1

    def note_scenarios_done(self) -> None:
        self._finish(EVERYTHING)

    def note_stop(self, reason: str) -> None:
        """For an audit that is given up: each check that it did not finish says why."""
        left = (check.id for check in self._selection.chosen if check.id in self._unfinished)
        self.state.report.not_run += [f"{id}: {reason}" for id in left]

    async def run(self, open_site: OpenSite, sites: int, open_own_site: OpenSite) -> None:
        self._waiting = sorted(self._sharing, key=lambda check: -check.seconds)
        count = self._sites = min(sites, len(self._waiting))
        workers = [asyncio.create_task(self._work(open_site, number)) for number in range(count)]
        try:
            for worker in asyncio.as_completed(workers):
                await worker
        finally:
            await asyncio.shield(self._stop(workers))
        for check in self._apart:
            await self._run_apart(check, await open_own_site())

    async def _run_apart(self, check: Check, site: Site) -> None:
        session = AuditSession(site, self._options, self._emit, self.state)
        session.log = self.logs[check.id] = Log(check.id)
        try:
            await check.run(session)
            self._finish(check.id)
        finally:
            await asyncio.shield(asyncio.gather(session.close(), site.close(None)))

    async def _stop(self, workers: list[asyncio.Task[None]]) -> None:
        for worker in workers:
            worker.cancel()
        await asyncio.gather(*workers, return_exceptions=True)
        await asyncio.gather(*self._closing, return_exceptions=True)

    async def _work(self, open_site: OpenSite, number: int) -> None:
        site = await open_site()
        session = AuditSession(site, self._options, self._emit, self.state)
        try:
            if not await self._prepare(session, is_first=number == 0):
                return
            start = await session.checkpoint("start")
            while check := await self._next_check():
                if unmet := [need for need in check.needs if not self._has(need)]:
                    self.state.report.not_run.append(f"{check.id}: it needs {NEEDS[unmet[0]]}")
                else:
                    deadline = self._budget.deadline_for(check.seconds, self._sites)
                    session.log = self.logs[check.id] = Log(check.id, deadline)
                    session.restore(start)
                    session.later_survey = None
                    await check.run(session)
                self._finish(check.id)
        finally:
            self._closing += map(asyncio.create_task, (session.close(), site.close(None)))

    async def _prepare(self, session: AuditSession, *, is_first: bool) -> bool:
        if not is_first:
            return await prepare_further_site(session, self._setup)
        session.log = self.logs[PREPARATION]
        if not (has_started := await prepare_first_site(session, self._setup)):
            session.skip("everything", "the plugin could not be started")
            session.log.is_complete = False
            self._waiting.clear()
        self._finish(PREPARATION)
        return has_started

    def _has(self, need: Need) -> bool:
        state = self.state
        had = {"browser": state.browser, "previous release": state.update}
        return bool(had.get(need, state.survey.has_woocommerce))

    async def _next_check(self) -> Check | None:
        while self._waiting:
            if ready := next(filter(self._is_ready, self._waiting), None):
                self._waiting.remove(ready)
                return ready
            self._changed.clear()
            await self._changed.wait()
        return None

    def _is_ready(self, check: Check) -> bool:
        before = {PREPARATION, *check.after}
        if EVERYTHING in before:
            before |= {c.id for c in self._sharing if EVERYTHING not in c.after}
        return not before & self._unfinished

    def _finish(self, name: str) -> None:
        self._unfinished.discard(name)
        self._changed.set()

    @property
    def completed(self) -> set[str]:
        """The checks that ran every one of their steps."""
        return {id for id, log in self.logs.items() if log.is_complete} - self._unfinished

    @property
    def test_steps(self) -> list[StepResult]:
        """The author's own tests, which the result lists beside the scenarios."""
        logs = (self.logs[check.id] for check in self._apart if check.id in self.logs)
        return [step for log in logs for step in log.steps]

    def collect(self, findings: FindingSet) -> Audit:
        """In a fixed order, whichever site was quicker."""
        report = self.state.report
        for id in (PREPARATION, *(check.id for check in (*self._sharing, *self._apart))):
            if log := self.logs.get(id):
                findings.absorb(log.findings)
                report.exercised += log.exercised
                report.skipped += log.skipped
        findings.drop_foretold()
        findings.drop_repeats()
        report.not_run.sort()
        report.disabled = list(self._selection.disabled)
        report.plugin_types = self.state.survey.plugin_types()
        return report
