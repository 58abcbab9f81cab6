"""One state of the plugin, tested on one fresh site."""

import asyncio

from plugincompass.checks.audit.assets import unloaded_stylesheets
from plugincompass.checks.bench import Bench
from plugincompass.checks.client import ADMINISTRATOR, Visit
from plugincompass.checks.lifecycle import DASHBOARD, activate, load_page
from plugincompass.checks.scenarios.command import run_setup
from plugincompass.findings.excerpts import excerpt_of
from plugincompass.findings.interpret import FATAL_CODES
from plugincompass.findings.ledger import Ledger
from plugincompass.findings.woocommerce import untested_without_woocommerce
from plugincompass.hosts.base import NEVER, expiry
from plugincompass.models.events import PhaseStarted
from plugincompass.models.problems import HostError, Problem
from plugincompass.models.result import (
    Environment,
    InstalledPlugin,
    RunResult,
    StepResult,
)
from plugincompass.plugins.bundle import Bundle
from plugincompass.plugins.versions import unmet_requirements
from plugincompass.run.audit import AuditRun
from plugincompass.run.context import RunContext
from plugincompass.run.scenarios import run_scenarios
from plugincompass.run.verdict import status_of


class Attempt:
    def __init__(self, context: RunContext, plugin: Bundle) -> None:
        self.context = context
        self.plugin = plugin
        self.ledger = Ledger()
        self.result = RunResult(
            status="error", session_id=context.folder.session_id, plugin_slug=plugin.slug
        )
        self.problem: Problem | None = None
        self._steps: list[StepResult] = []
        self._browser = context.new_browser()
        self._audit = (
            AuditRun(context, plugin, self._browser) if context.plan.request.audit else None
        )

    async def run(self) -> RunResult:
        context, site, keep_until = self.context, None, None
        auditing = asyncio.create_task(self._audit.run()) if self._audit else None
        try:
            try:
                async with asyncio.timeout(context.clock.remaining):
                    context.emit(PhaseStarted(phase="site", message="Making a fresh site"))
                    probe = context.plan.probe_settings(self.plugin)
                    site = await context.lane.open_site(context.recipe, probe, self.plugin)
                    bench = Bench(site, self.plugin, context.clock, self.ledger, context.emit)
                    await self._check(bench)
                    if auditing and status_of(self.ledger.errors) != "invalid":
                        await self._hear_audit(auditing, bench)
            except TimeoutError:
                self._note(context.clock.expired())
            except Problem as problem:
                self._note(problem)
            if site:
                keep_until = expiry(context.settings)
                self.result.site_id = site.facts.id
                if site.serves_after_run:
                    self.result._direct_login = site.facts.login_url()
                self.result.cleanup_scheduled = None if keep_until == NEVER else keep_until
        finally:
            if auditing:
                auditing.cancel()
            endings = [auditing, site.close(keep_until) if site else None]
            await asyncio.shield(asyncio.gather(*filter(None, endings), return_exceptions=True))
        return self._verdict()

    def _note(self, problem: Problem) -> None:
        # Running out of time takes nothing from a fault that is already proven.
        if problem.code == "timeout" and status_of(self.ledger.errors) == "failed":
            self.ledger.warn(problem.finding())
        else:
            self.problem = problem
            self.ledger.error(problem.finding())

    async def _hear_audit(self, auditing: asyncio.Task[None], bench: Bench) -> None:
        assert self._audit
        self.context.emit(PhaseStarted(phase="audit", message="Auditing what the plugin registers"))
        self._audit.speak_up()
        try:
            await auditing
        finally:
            self.ledger.absorb(self._audit.ledger)
            self.result.audit = self._audit.auditor.report if self._audit.auditor else None
        # A plugin that stops early has had no chance to load its stylesheets.
        if self._audit.auditor and not any(
            found.code in FATAL_CODES for found in self.ledger.errors
        ):
            loaded = bench.loaded_assets | self._audit.auditor.bench.loaded_assets
            for finding in unloaded_stylesheets(bench.blame, loaded):
                self.ledger.warn(finding)

    async def _check(self, bench: Bench) -> None:
        context, site = self.context, bench.site
        self.result.subsite_url = site.facts.url
        try:
            login = await bench.traffic().login(ADMINISTRATOR)
            self.result.environment = Environment(
                host=context.host.kind,
                isolation="multisite" if site.facts.multisite else "single",
                sandbox=site.sandbox,
                **login.versions,
            )
            context.emit(PhaseStarted(phase="activation", message="Activating the plugin"))
            obstacle = await self._start_plugin(bench)
            context.emit(PhaseStarted(phase="scenarios", message="Running the scenarios"))
            await run_scenarios(bench, context.plan, self._browser, obstacle)
            context.emit(PhaseStarted(phase="finish", message="Finishing"))
            installed = (await bench.traffic().ask("plugins"))["plugins"]
            self.result.installed_plugins = [InstalledPlugin(**plugin) for plugin in installed]
            if untested := untested_without_woocommerce(bench.blame, self.result.installed_plugins):
                self.ledger.warn(untested)
        finally:
            self._steps = bench.results
            await bench.connection.client.close()

    async def _start_plugin(self, bench: Bench) -> str | None:
        """Gives the reason why no scenario can run, if there is one."""
        self._require_versions()
        if not await activate(bench):
            return "The plugin could not be activated."
        if not await run_setup(bench, self.context.plan.request.setup):
            return "The plugin broke the set-up."
        await load_page(bench, "Front page loads", Visit("/"))
        if not bench.hangs:
            scenarios = self.context.plan.request.test_scenarios
            actions = sorted({s.nonce_action for s in scenarios if s.nonce_action})
            await load_page(bench, "Dashboard loads", DASHBOARD, actions)
        return "The plugin hangs the site." if bench.hangs else None

    def _require_versions(self) -> None:
        """A plugin that says what it needs is not at fault on a site that lacks it."""
        site = self.result.environment
        assert site
        for header, needed, actual in unmet_requirements(
            self.plugin, php=site.php, wordpress=site.wordpress
        ):
            what, key = ("PHP", "php") if "PHP" in header else ("WordPress", "wordpress")
            content = self.plugin.files[self.plugin.main_file]
            line = content.count(b"\n", 0, content.lower().find(header.lower().encode())) + 1
            problem = HostError(
                "requirement_unmet",
                f"The plugin's header says {header}: {needed}, and the site has {what} {actual}.",
                f"Set {key}_version to {needed} or later, or lower the header if it asks too much.",
            )
            problem.place = (self.plugin.main_file, line)
            raise problem

    def _verdict(self) -> RunResult:
        result, request = self.result, self.context.plan.request
        result.errors, result.warnings = self.ledger.errors, self.ledger.warnings
        if request.strict:
            result.errors += [found for found in result.warnings if found.source == "plugin"]
            result.warnings = [found for found in result.warnings if found.source != "plugin"]
        for finding in (*result.errors, *result.warnings):
            finding.excerpt = excerpt_of(finding, self.plugin)
        tests = result.test_results
        tests.mode = request.test_mode
        for step in self._steps:
            (tests.visual_tests if step.type == "visual" else tests.cli_tests).results.append(step)
        if self._browser:
            tests.visual_tests.screenshots = self._browser.screenshots.screenshots
            tests.visual_tests.traces = self._browser.screenshots.traces
        result.status = status_of(result.errors)
        return result
