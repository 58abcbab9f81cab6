"""A further site with some version of the plugin. What goes wrong on it is reported nowhere."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from plugincompass.checks.actions.action import Action
from plugincompass.checks.actions.command import run_setup
from plugincompass.checks.actions.output import Output
from plugincompass.checks.actions.replay import Means, Replayer
from plugincompass.checks.actions.starting import Start
from plugincompass.checks.browser.screenshots import ScreenshotStore
from plugincompass.checks.scenarios.lifecycle import activate, load_page
from plugincompass.checks.site.coverage import LiveCoverage
from plugincompass.checks.site.request import ADMINISTRATOR, DASHBOARD, Request
from plugincompass.checks.site.session import SessionOptions, SiteSession
from plugincompass.checks.site.step import Step
from plugincompass.checks.site.step_record import StepRecord
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.scenario import Scenario
from plugincompass.plugins.bundle import Bundle
from plugincompass.run.context import RunContext
from plugincompass.run.scenarios import Test, run_one
from plugincompass.source.instrumentation import instrumented
from plugincompass.source.markers import Markers
from plugincompass.source.plugin_source import PluginSource
from plugincompass.storage.tasks import uninterrupted

if TYPE_CHECKING:
    from plugincompass.checks.browser.tab import BrowserResources


class NotStarted(Exception):
    """The message says why."""


class SideSite:
    def __init__(self, session: SiteSession, browser: "BrowserResources | None") -> None:
        self.session, self.browser = session, browser
        self.replayer = Replayer(Means(self._in_browser))
        # Those of activation, the set-up and the first visits.
        self.first_steps: list[StepRecord] = []

    async def start(self, start: Start) -> None:
        session = self.session
        await session.login(ADMINISTRATOR)
        await start.configure(session)
        try:
            has_started = await activate(session) and await run_setup(session, start.setup)
        except InvalidRequest as problem:
            raise NotStarted(problem.message) from problem
        if not has_started:
            raise NotStarted(" ".join(session.log.steps[-1].failures))
        await load_page(session, "Front page loads", Request("/"))
        await load_page(session, "Dashboard loads", DASHBOARD)
        self.first_steps = [*session.log.step_records]
        await self.replayer.add_site(session)

    def wait_in_browser_at_most(self, milliseconds: float) -> None:
        """A test that fails in a browser first waits for what it expects."""
        if browser := self.browser:
            wait = min(milliseconds, browser.settings.browser_timeout)
            settings = browser.settings.model_copy(update={"browser_timeout": wait})
            self.browser = replace(browser, settings=settings)

    async def play(self, tests: Sequence[Test]) -> list[StepRecord]:
        """From the site as it was when the plugin had started."""
        async with self.replayer.site_after(()) as session:
            session.last_page = None
            return [await self.play_one(test) for test in tests]

    async def play_one(self, test: Test) -> StepRecord:
        session, log = self.session, self.session.log
        log.step_records.clear()
        try:
            await run_one(session, self.browser, test)
        except InvalidRequest:
            return StepRecord(test.name, session.site.facts.url, has_passed=False)
        return log.step_records[-1]

    async def _in_browser(self, step: Step, scenario: Scenario, action: Action) -> Output:
        from plugincompass.checks.browser.using import use_in_browser

        assert self.browser
        return await use_in_browser(
            replace(self.browser, is_for_audit=True), step, scenario, action
        )


@asynccontextmanager
async def side_site(
    context: RunContext,
    plugin: Bundle,
    *,
    changed: Bundle | None = None,
    is_audited: bool = False,
    more_site: Mapping[str, Any] | None = None,
    **options: Any,
) -> AsyncIterator[SideSite]:
    """Raises NotStarted. `changed` is deployed in the plugin's place, and has the same lines."""
    request, source = context.plan.request, PluginSource(plugin)
    markers = Markers() if is_audited else None
    deployed = await asyncio.to_thread(instrumented, changed or plugin, markers=markers)
    probe = {**context.plan.probe_settings(plugin), "audit": is_audited}
    usual = SessionOptions(
        source,
        context.clock,
        context.folder.secrets,
        request.ignore,
        keeps_behaviour=False,
        keeps_records=True,
        warns_of_weakness=False,
        coverage=LiveCoverage(source, markers),
        cache=context.settings.cache_dir,
    )
    site = await context.lane.open_site(context.recipe, probe, deployed)
    session = SiteSession(site, replace(usual, **options))
    try:
        with TemporaryDirectory() as scratch:
            if browser := context.new_browser(
                is_needed=context.plan.may_take_pictures(context.settings)
            ):
                pictures = ScreenshotStore(Path(scratch))
                browser = replace(browser, screenshots=pictures, keeps_traces=False)
            side = SideSite(session, browser)
            keys = {**request.site.given, **(more_site or {})}
            await side.start(Start(keys, context.theme, request.setup))
            yield side
    finally:
        await uninterrupted(
            asyncio.gather(session.close(), site.close(None), return_exceptions=True)
        )
