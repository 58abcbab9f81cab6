"""One state of the plugin, tested on one fresh site."""

import asyncio
from dataclasses import dataclass

from plugincompass.checks.bench import Bench
from plugincompass.checks.client import ADMINISTRATOR, Visit
from plugincompass.checks.clock import Clock
from plugincompass.checks.lifecycle import DASHBOARD, activate, load_page
from plugincompass.checks.scenarios.command import run_setup
from plugincompass.checks.scenarios.runner import run_scenario
from plugincompass.findings.ledger import Ledger
from plugincompass.hosts.base import NEVER, Host, Lane, Recipe, Site, expiry
from plugincompass.models.events import Emit, PhaseStarted
from plugincompass.models.problems import HostError, InvalidRequest, Problem
from plugincompass.models.result import (
    Environment,
    Finding,
    InstalledPlugin,
    RunResult,
    StepResult,
)
from plugincompass.models.settings import Settings
from plugincompass.plugins.bundle import Bundle
from plugincompass.plugins.versions import unmet_requirements
from plugincompass.run.plan import Plan
from plugincompass.run.verdict import status_of

# Each costs a whole step's time, and the second shows that the first was no accident.
_MOST_HANGS = 2


@dataclass(frozen=True)
class Stage:
    """What all attempts of one run share."""

    session_id: str
    plan: Plan
    settings: Settings
    host: Host
    lane: Lane
    recipe: Recipe
    clock: Clock
    emit: Emit


class Attempt:
    def __init__(self, stage: Stage, plugin: Bundle) -> None:
        self.stage = stage
        self.plugin = plugin
        self.ledger = Ledger()
        self.result = RunResult(
            status="error", session_id=stage.session_id, plugin_slug=plugin.slug
        )
        self.problem: Problem | None = None

    async def run(self) -> RunResult:
        stage, site, keep_until = self.stage, None, None
        try:
            try:
                async with asyncio.timeout(stage.clock.remaining):
                    stage.emit(PhaseStarted(phase="site", message="Making a fresh site"))
                    probe = stage.plan.probe_settings(self.plugin)
                    site = await stage.lane.open_site(stage.recipe, probe, self.plugin)
                    await self._check(site)
            except TimeoutError:
                self._note(stage.clock.expired())
            except Problem as problem:
                self._note(problem)
            if site:
                keep_until = expiry(stage.settings)
                self.result.site_id = site.facts.id
                if site.serves_after_run:
                    self.result._direct_login = site.facts.login_url()
                self.result.cleanup_scheduled = None if keep_until == NEVER else keep_until
        finally:
            if site:
                await asyncio.shield(site.close(keep_until))
        return self._verdict()

    def _note(self, problem: Problem) -> None:
        # Running out of time takes nothing from a fault that is already proven.
        if problem.code == "timeout" and status_of(self.ledger.errors) == "failed":
            self.ledger.warn(problem.finding())
        else:
            self.problem = problem
            self.ledger.error(problem.finding())

    async def _check(self, site: Site) -> None:
        stage = self.stage
        bench = Bench(site, self.plugin, stage.clock, self.ledger, stage.emit)
        self.result.subsite_url = site.facts.url
        self.result.test_results.cli_tests.results = bench.results
        try:
            login = await bench.traffic().login(ADMINISTRATOR)
            self.result.environment = Environment(
                host=stage.host.kind,
                isolation="multisite" if site.facts.multisite else "single",
                sandbox=site.sandbox,
                **login.versions,
            )
            stage.emit(PhaseStarted(phase="activation", message="Activating the plugin"))
            obstacle = await self._start_plugin(bench)
            stage.emit(PhaseStarted(phase="scenarios", message="Running the scenarios"))
            await self._run_scenarios(bench, obstacle)
            stage.emit(PhaseStarted(phase="finish", message="Finishing"))
            installed = (await bench.traffic().ask("plugins"))["plugins"]
            self.result.installed_plugins = [InstalledPlugin(**plugin) for plugin in installed]
        finally:
            await bench.connection.client.close()

    async def _start_plugin(self, bench: Bench) -> str | None:
        """Gives the reason why no scenario can run, if there is one."""
        self._require_versions()
        if not await activate(bench):
            return "The plugin could not be activated."
        if not await run_setup(bench, self.stage.plan.request.setup):
            return "The plugin broke the set-up."
        for name, visit in (("Front page loads", Visit("/")), ("Dashboard loads", DASHBOARD)):
            await load_page(bench, name, visit)
            if bench.hangs:
                return "The plugin hangs the site."
        return None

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

    async def _run_scenarios(self, bench: Bench, obstacle: str | None) -> None:
        plan = self.stage.plan
        for scenario in plan.request.test_scenarios:
            if bench.hangs >= _MOST_HANGS:
                obstacle = obstacle or "The plugin keeps hanging."
            if not plan.includes(scenario):
                bench.skip(scenario.name, scenario.type, self._left_out(scenario.name))
            elif obstacle:
                bench.skip(scenario.name, scenario.type, obstacle)
            else:
                try:
                    await run_scenario(bench, scenario)
                except InvalidRequest as problem:
                    self.ledger.error(problem.finding().model_copy(update={"step": scenario.name}))
        for test in plan.request.visual_tests:
            reason = self._left_out(test.name)
            skipped = StepResult(name=test.name, type="visual", status="skipped", output=reason)
            self.result.test_results.visual_tests.results.append(skipped)
        if plan.request.audit:
            message = "This version has no audit: only the listed steps ran."
            self.ledger.warn(Finding(code="audit_skipped", message=message, source="host"))

    def _left_out(self, name: str) -> str:
        reason = f"test_mode {self.stage.plan.request.test_mode} leaves out {name!r}."
        hint = "Set test_mode to both."
        self.ledger.warn(
            Finding(code="scenario_skipped", message=reason, hint=hint, source="request", step=name)
        )
        return reason

    def _verdict(self) -> RunResult:
        result, request = self.result, self.stage.plan.request
        result.errors, result.warnings = self.ledger.errors, self.ledger.warnings
        if request.strict:
            result.errors += [found for found in result.warnings if found.source == "plugin"]
            result.warnings = [found for found in result.warnings if found.source != "plugin"]
        result.test_results.mode = request.test_mode
        result.status = status_of(result.errors)
        return result
