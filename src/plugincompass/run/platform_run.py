"""A plugin on one platform: take a lane, get its template, and test until there is a verdict."""

import asyncio
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace

from plugincompass.checks.site.clock import Clock
from plugincompass.checks.site.transport import early_connection
from plugincompass.checks.suites import PLUGIN_CHECK
from plugincompass.checks.template import recipe_for
from plugincompass.hosts.base import Lane, Layout, Platform, Recipe
from plugincompass.hosts.choice import choose_host
from plugincompass.models.events import PhaseStarted
from plugincompass.models.request import RequiredPlugin
from plugincompass.models.result import Finding, RunResult
from plugincompass.models.settings import Settings
from plugincompass.plugins.bundle import Bundle
from plugincompass.plugins.compared import compared_version
from plugincompass.plugins.dependencies import (
    Dependency,
    Resolution,
    required_slugs,
    resolve_dependencies,
)
from plugincompass.plugins.previous import previous_release
from plugincompass.plugins.themes import read_theme
from plugincompass.run.attempt import Attempt
from plugincompass.run.context import RunContext
from plugincompass.run.crowding import sharing_time
from plugincompass.run.folder import RunFolder
from plugincompass.run.last_failure import keep_failure, last_failure
from plugincompass.run.plan import Plan

# Worth one more try on a fresh site. Where the PHP pool's size is unknown, other runs can hold
# every worker for a moment.
_PASSING_TROUBLE = {"loopback_failed", "browser_crashed"}


@dataclass
class PlatformRun:
    folder: RunFolder
    plan: Plan
    settings: Settings
    plugin: Bundle

    def __post_init__(self) -> None:
        self.emit = self.folder.emit
        timeout = self.plan.request.timeout_or(self.settings.timeout)
        self._clock = Clock(timeout, self.settings.step_timeout)

    async def run(self, platform: Platform) -> RunResult:
        least_php, place = (
            self.plugin.headers.get("Requires PHP"),
            self.plan.request.site.theme_path,
        )
        moves_clock = await asyncio.to_thread(self.plan.may_move_clock, self.plugin)
        platform = replace(platform, least_php=least_php, moves_clock=moves_clock)
        theme = await asyncio.to_thread(read_theme, place) if place else None
        host = choose_host(self.settings)
        early_connection().open()
        async with host.lane(platform, self.emit) as lane:
            self.plan.require_given_by(lane)
            early_connection().address = lane.web_address
            if has_browser := self.plan.may_use_browser(self.plugin, self.settings):
                from plugincompass.checks.browser.launcher import launcher_for

                await launcher_for(self.settings).obtain(self.emit)
                if self.plan.uses_browser:
                    launcher_for(self.settings).start()
            compared = await self._compared(lane)
            recipe, warnings = await self._template(lane, self.plan.request.required_plugins)
            plugin_check = await self._plugin_check(lane, warnings)
            context = RunContext(
                self.folder,
                self.plan,
                self.settings,
                host,
                lane,
                recipe,
                self._clock,
                await self._previous(lane),
                platform,
                plugin_check,
                has_browser,
                theme,
            )
            with self._clock.running(), self._sharing_time():
                attempt = await self._attempt(context)
                if self.plan.request.auto_fix and attempt.result.status == "failed":
                    from plugincompass.run.repair import Repair

                    result = await (repair := Repair(attempt, self._with_woocommerce)).run()
                    attempt = repair.on_disk
                    attempt.result = result
                request = self.plan.request
                if compared or request.suggest_scenarios or request.grade_scenarios:
                    from plugincompass.run.guarding import guard

                    await guard(attempt, compared)
            attempt.result.warnings += warnings
            return attempt.result

    def _sharing_time(self) -> AbstractContextManager[None]:
        """A timeout that somebody chose is kept to the second."""
        if "timeout" in self.plan.request.model_fields_set | self.settings.model_fields_set:
            return nullcontext()
        return sharing_time(self._clock, self.settings.state_dir, self.folder.session_id)

    async def _template(
        self, lane: Lane, required: Sequence[RequiredPlugin]
    ) -> tuple[Recipe, list[Finding]]:
        self.emit(PhaseStarted(phase="dependencies", message="Resolving dependencies"))
        # In the template, Plugin Check would be on every other check's site too.
        if self._runs_plugin_check and PLUGIN_CHECK not in required_slugs(self.plugin):
            required = [entry for entry in required if entry.plugin_slug != PLUGIN_CHECK]
        resolution = await self._resolve(lane, required, self.plugin)
        layout = Layout.of(self.plan.request.site.given)
        recipe = replace(recipe_for(resolution.dependencies), layout=layout)
        await lane.prepare(recipe)
        return recipe, resolution.warnings

    @property
    def _runs_plugin_check(self) -> bool:
        return any(check.id == PLUGIN_CHECK for check in self.plan.checks.chosen)

    async def _plugin_check(self, lane: Lane, warnings: list[Finding]) -> Dependency | None:
        if not self._runs_plugin_check or self.plugin.slug == PLUGIN_CHECK:
            return None
        given = [e for e in self.plan.request.required_plugins if e.plugin_slug == PLUGIN_CHECK]
        wanted = given or [RequiredPlugin(plugin_slug=PLUGIN_CHECK)]
        # Without headers, since what they require is in the template.
        resolution = await self._resolve(lane, wanted, replace(self.plugin, headers={}))
        warnings += resolution.warnings
        return resolution.dependencies[-1]

    async def _resolve(
        self, lane: Lane, required: Sequence[RequiredPlugin], plugin: Bundle
    ) -> Resolution:
        return await resolve_dependencies(
            required,
            plugin,
            php=lane.versions.php,
            wordpress=lane.versions.wordpress,
            settings=self.settings,
            emit=self.emit,
        )

    async def _previous(self, lane: Lane) -> Bundle | None:
        if not (wanted := self.plan.request.upgrade_from):
            return None
        return await previous_release(
            wanted,
            self.plugin.slug,
            php=lane.versions.php,
            wordpress=lane.versions.wordpress,
            settings=self.settings,
            emit=self.emit,
        )

    async def _compared(self, lane: Lane) -> Bundle | None:
        if not self.plan.request.compare_with:
            return self.plan.last_pass
        return await compared_version(
            self.plan.request,
            self.plugin,
            php=lane.versions.php,
            wordpress=lane.versions.wordpress,
            settings=self.settings,
            emit=self.emit,
        )

    async def _with_woocommerce(self, context: RunContext) -> RunContext:
        required = {entry.plugin_slug: entry for entry in self.plan.request.required_plugins}
        entry = required.get("woocommerce") or RequiredPlugin(plugin_slug="woocommerce")
        required["woocommerce"] = entry.model_copy(update={"activate": True})
        with self._clock.paused():
            recipe, _ = await self._template(context.lane, list(required.values()))
        return replace(context, recipe=recipe)

    async def _attempt(self, context: RunContext) -> Attempt:
        focus = last_failure(self.settings, self.plugin.slug)
        attempt = Attempt(context, self.plugin, focus=focus)
        await attempt.run()
        if attempt.problem and attempt.problem.code in _PASSING_TROUBLE:
            attempt = Attempt(context, self.plugin, focus=focus)
            await attempt.run()
        if attempt.result.audit and not attempt.problem:
            keep_failure(self.settings, self.plugin.slug, attempt.focus)
        return attempt
