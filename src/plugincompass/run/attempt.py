"""One state of the plugin, tested on fresh sites: one for the scenarios, and the audit's."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

from plugincompass.checks.actions.action import Journey
from plugincompass.checks.actions.command import run_setup
from plugincompass.checks.actions.starting import Start
from plugincompass.checks.audit.auditor import Auditor
from plugincompass.checks.explore.focus import Focus
from plugincompass.checks.explore.site_map import SiteMap
from plugincompass.checks.inspections.session import AuditState
from plugincompass.checks.scenarios.lifecycle import activate, load_page
from plugincompass.checks.scenarios.updating import Update, update_site
from plugincompass.checks.site.coverage import LiveCoverage
from plugincompass.checks.site.log import Log
from plugincompass.checks.site.replies import Plugins
from plugincompass.checks.site.request import ADMINISTRATOR, DASHBOARD, Request
from plugincompass.checks.site.session import SessionOptions, SiteSession
from plugincompass.findings import types
from plugincompass.findings.fault import fault_of_problem
from plugincompass.findings.ignoring import is_ignored
from plugincompass.findings.policy import Doubt
from plugincompass.findings.woocommerce import untested_without_woocommerce
from plugincompass.hosts.base import NEVER, Layout, Recipe, Site, expiry
from plugincompass.hosts.php_code import GUARD
from plugincompass.models.events import Event, PhaseStarted, StepStarted
from plugincompass.models.problems import HostError, Problem
from plugincompass.models.result import Environment, InstalledPlugin, RunResult
from plugincompass.plugins.bundle import Bundle
from plugincompass.plugins.versions import unmet_requirements
from plugincompass.run.context import RunContext
from plugincompass.run.coverage import measure, remove_markers
from plugincompass.run.early_errors import STOPPED, EarlyErrors
from plugincompass.run.folder import MAIL_FILE, PHP_LOG_FILE
from plugincompass.run.scenarios import run_scenarios
from plugincompass.run.verdict import give_verdict, status_of
from plugincompass.run.versions import require_platform
from plugincompass.source.instrumentation import instrumented
from plugincompass.source.markers import Markers
from plugincompass.source.plugin_source import PluginSource
from plugincompass.storage.tasks import uninterrupted

_AFTER_AN_UPDATE = (
    "This site was updated: if a run without upgrade_from passes, migrate what the previous "
    "release stored."
)


class Attempt:
    def __init__(
        self,
        context: RunContext,
        plugin: Bundle,
        replaying: Sequence[Journey] = (),
        focus: Focus | None = None,
    ) -> None:
        """`replaying` are the journeys of the version that this one is compared with."""
        self.context = context
        self.plugin = plugin
        self.result = RunResult(
            status="error", session_id=context.folder.session_id, plugin_slug=plugin.slug
        )
        self.problem: Problem | None = None
        # The scenarios'. The audit's findings join it at the end.
        self.log = Log()
        request, self._browser = context.plan.request, context.new_browser()
        source = PluginSource(plugin)
        self._coverage = LiveCoverage(source, Markers() if context.plan.marks_blocks else None)
        self._errors = EarlyErrors(request, context.folder.announce)
        self._options = SessionOptions(
            source,
            context.clock,
            context.folder.secrets,
            request.ignore,
            keeps_behaviour=request.auto_fix,
            keeps_records=context.plan.compares,
            coverage=self._coverage,
            cache=context.settings.cache_dir,
            on_fault=self._errors.hear,
        )
        self._update: Update | None = None
        if context.previous:
            self._update = Update(
                context.previous,
                lambda: asyncio.shield(self._deployed),
                lambda: self._open_site(is_fresh=True),
                lambda session: self._start.configure(session),
            )
        self._start = Start(request.site.given, context.theme, request.setup)
        site_map = SiteMap(source, self._coverage)
        site_map.asked_for, site_map.host_lacks = request.site.given, dict(context.lane.lacks)
        if context.recipe.has_plugins:
            site_map.host_lacks["subsite"] = "The required plugins are not set up on a second site."
        self.auditor = Auditor(
            context.plan.checks,
            AuditState(
                site_map,
                self._browser and replace(self._browser, is_for_audit=True),
                context.plugin_check,
                context.plan.uses_browser,
            ),
            self._options,
            self._emit_audit_progress,
            start=self._start,
            open_unusual_site=self._open_unusual_site,
            update=self._update,
            replaying=replaying,
            focus=focus,
        )
        self._are_scenarios_done = False
        self._sites: list[Site] = []

    async def run(self) -> RunResult:
        context, site, keep_until = self.context, None, None
        # The previous release is used on one site only, and the fresh install takes the other.
        sites = 1 if self._update else context.lane.audit_sites
        auditing = asyncio.create_task(
            self.auditor.run(lambda: self._open_site(audit=True), sites, self._open_plain_site)
        )
        self._errors.stop.add_done_callback(lambda _: auditing.cancel())
        try:
            try:
                async with context.clock.enforced():
                    self._sites.append(site := await self._first_site())
                    await self._test_on(site)
                    await site.end_programs()
                    await self._collect_audit_findings(auditing)
            except TimeoutError:
                self._note(context.clock.expired())
            except Problem as problem:
                self._note(problem)
            if site and not site.stopped_for:
                keep_until = expiry(context.settings)
                self.result.site_id = site.facts.id
                if site.serves_after_run:
                    self.result._direct_login = site.facts.login_url()
                self.result.cleanup_scheduled = None if keep_until == NEVER else keep_until
        finally:
            # A second cancellation would not wait for its sites to be removed.
            if not auditing.cancelling():
                auditing.cancel()
            endings = [auditing, self._leave(site, keep_until) if site else None]
            await uninterrupted(asyncio.gather(*filter(None, endings), return_exceptions=True))
        return self._verdict()

    @property
    def focus(self) -> Focus:
        """What led the audit to the errors that count."""
        ignore, errors = self.context.plan.request.ignore, self.log.findings.at("error")
        return self.auditor.focus_on(e for e in errors if not is_ignored(e.finding(), ignore))

    async def _first_site(self) -> Site:
        self.context.emit(PhaseStarted(phase="site", message="Making a fresh site"))
        return await self._open_site()

    async def _leave(self, site: Site, keep_until: datetime | None) -> None:
        await site.close(keep_until)

    async def _open_site(self, *, audit: bool = False, is_fresh: bool = False) -> Site:
        probe = {**self.context.plan.probe_settings(self.plugin), "audit": audit}
        # Shielded, since the other sites wait for the same copy.
        deployed = await asyncio.shield(self._deployed)
        if self._update and not is_fresh:
            deployed = await asyncio.to_thread(instrumented, self._update.previous)
        return await self._clone(probe, deployed)

    async def _open_unusual_site(self, keys: Mapping[str, Any]) -> Site:
        context, began = self.context, time.monotonic()
        recipe = replace(context.recipe, layout=Layout.of({**self._start.site, **keys}))
        await context.lane.prepare(recipe)
        context.clock.give_back(time.monotonic() - began)
        probe = {**context.plan.probe_settings(self.plugin), "audit": True}
        return await self._clone(probe, await asyncio.shield(self._deployed), recipe)

    async def _open_plain_site(self) -> Site:
        """Other tools must read the author's code, not our instrumented copy."""
        probe = self.context.plan.probe_settings(self.plugin)
        return await self._clone(probe, self.plugin)

    async def _clone(
        self, probe: Mapping[str, Any], plugin: Bundle, recipe: Recipe | None = None
    ) -> Site:
        site = await self.context.lane.open_site(recipe or self.context.recipe, probe, plugin)
        self._sites.append(site)
        return site

    @cached_property
    def _deployed(self) -> asyncio.Task[Bundle]:
        markers = self._coverage.markers
        return asyncio.create_task(asyncio.to_thread(instrumented, self.plugin, markers=markers))

    def _emit_audit_progress(self, event: Event) -> None:
        """While scenarios run, the progress is theirs."""
        if self._are_scenarios_done and isinstance(event, StepStarted):
            self.context.emit(event)

    @property
    def _status_so_far(self) -> str:
        return status_of([fault.finding() for fault in self.log.findings.at("error")])

    def _note(self, problem: Problem) -> None:
        problem = next((site.stopped_for for site in self._sites if site.stopped_for), problem)
        fault, self.log.is_complete = fault_of_problem(problem), False
        # Running out of time takes nothing from a fault that is already proven.
        if problem.code == "timeout" and self._status_so_far == "failed":
            fault = replace(fault, doubt=Doubt.LITTLE_HARM)
        else:
            self.problem = problem
        self.log.findings.add(fault)

    async def _collect_audit_findings(self, auditing: asyncio.Task[None]) -> None:
        checks = self.context.plan.checks
        if not (checks.chosen or checks.disabled) or self._status_so_far == "invalid":
            return
        self.context.emit(PhaseStarted(phase="audit", message="Auditing what the plugin registers"))
        self._are_scenarios_done = True
        self.auditor.note_scenarios_done()
        try:
            await asyncio.wait([auditing, self._errors.stop], return_when=asyncio.FIRST_COMPLETED)
            if auditing.done() and not auditing.cancelled():
                auditing.result()
            else:
                self.auditor.note_stop(STOPPED)
        finally:
            self.result.audit = self.auditor.collect(self.log.findings)

    async def _test_on(self, site: Site) -> None:
        context, result = self.context, self.result
        session = SiteSession(site, self._options, context.emit)
        session.log, session.observed = self.log, self.auditor.state.observed_in_scenarios
        result.subsite_url = site.facts.url
        try:
            await session.login(ADMINISTRATOR)
            assert session.versions
            result.environment = Environment(
                host=context.host.kind,
                isolation="multisite" if site.facts.multisite else "single",
                sandbox=site.sandbox,
                stand_ins=list(context.lane.stand_ins),
                **dict(session.versions),
            )
            self._require_versions(result.environment)
            context.emit(PhaseStarted(phase="activation", message="Activating the plugin"))
            obstacle = await self._start_plugin(session)
            self.log.is_complete = not obstacle
            context.emit(PhaseStarted(phase="scenarios", message="Running the scenarios"))
            browser = self._browser if context.plan.uses_browser else None
            await run_scenarios(session, context.plan, browser, obstacle, self._errors.stop)
            context.emit(PhaseStarted(phase="finish", message="Finishing"))
            listed = await session.call("plugins", Plugins, with_log=True)
            result.installed_plugins = [InstalledPlugin(**dict(p)) for p in listed.plugins]
            result.written_files = listed.written
            result._artifacts[PHP_LOG_FILE] = listed.log.removeprefix(GUARD).lstrip()
            if untested := untested_without_woocommerce(session.source, result.installed_plugins):
                session.report(untested)
        finally:
            await session.close()

    async def _start_plugin(self, session: SiteSession) -> str | None:
        """Gives the reason why no scenario can run, if there is one."""
        request = self.context.plan.request
        await self._start.configure(session)
        if any(not scenario.makes_request for scenario in request.test_scenarios):
            session.before_plugin = await session.checkpoint("before-plugin")
        if self._update:
            if await update_site(session, self._update, request.setup) is None:
                return "The plugin could not be started after the update."
        elif not await activate(session):
            return "The plugin could not be activated."
        elif not await run_setup(session, request.setup):
            return "The plugin broke the set-up."
        return await self._load_pages(session)

    async def _load_pages(self, session: SiteSession) -> str | None:
        request = self.context.plan.request
        await load_page(session, "Front page loads", Request("/"))
        if not session.observed.hangs:
            actions = sorted({s.nonce_action for s in request.test_scenarios if s.nonce_action})
            await load_page(session, "Dashboard loads", DASHBOARD, actions)
        return "The plugin hangs the site." if session.observed.hangs else None

    def _require_versions(self, site: Environment) -> None:
        """A plugin that says what it needs is not at fault on a site that lacks it."""
        require_platform(self.context.platform, site)
        for header, needed, actual in unmet_requirements(
            self.plugin, php=site.php, wordpress=site.wordpress
        ):
            what, key = ("PHP", "php") if "PHP" in header else ("WordPress", "wordpress")
            problem = HostError(
                "requirement_unmet",
                f"The plugin's header says {header}: {needed}, and the site has {what} {actual}.",
                f"Set {key}_version to {needed} or later, or lower the header if it asks too much.",
            )
            problem.place = (self.plugin.main_file, self.plugin.line_of_header(header))
            raise problem

    def _verdict(self) -> RunResult:
        tests, state = self.result.test_results, self.auditor.state
        was_in_browser = any(visit.trace.uses for visit in state.site_map.visits)
        request = self.context.plan.request
        self.result._has_only_tried_scripts = was_in_browser and not request.names_mode
        tests.mode = "both" if self.result._has_only_tried_scripts else request.test_mode
        tests.add([*self.log.steps, *self.auditor.test_steps])
        if self._browser:
            tests.visual_tests.screenshots = self._browser.screenshots.screenshots
            tests.visual_tests.traces = self._browser.screenshots.traces
        for fault in self.log.findings.at("error") if self._update else ():
            if fault.type in (types.PHP_FATAL, types.SQL_ERROR):
                fault.hint = f"{fault.hint or fault.type.remedy} {_AFTER_AN_UPDATE}"
        give_verdict(self.result, self.log, self.context.plan.request, self.plugin)
        # Only a site that answered can have told what ran.
        if self.result.environment and self.context.plan.measures_coverage:
            self.result.coverage = measure(self._coverage, self.plugin, state.fresh.survey)
        site_map = self.auditor.site_map
        self.result._met_obstacle = not self.log.is_complete
        chosen = {check.id for check in self.context.plan.checks.chosen}
        self.result._is_thorough = chosen <= self.auditor.completed and not self._errors.stop.done()
        mail = [*state.observed_in_scenarios.mail, *site_map.observed.mail]
        self.result._artifacts[MAIL_FILE] = "".join(f"{text}\n\n{'-' * 72}\n" for text in mail)
        remove_markers(self.result)
        return self.result
