"""Scenarios for a plugin that has none: what the audit saw working, proved on a fresh site."""

import asyncio
from pathlib import Path
from typing import Any

from plugincompass.checks.scenarios.suggesting import suggest_scenarios
from plugincompass.checks.site.request import ScenarioData
from plugincompass.findings import types
from plugincompass.models.events import Emit
from plugincompass.models.result import RunResult
from plugincompass.models.settings import Settings
from plugincompass.plugins.reading import read_plugin
from plugincompass.run.caller import Caller
from plugincompass.run.entry import run_test
from plugincompass.storage.shared_resources import hold_shared_resources


def was_tested(result: RunResult) -> bool:
    runs = result.runs or [result]
    return all(run.status in ("passed", "failed") and not run._met_obstacle for run in runs)


async def find_scenarios(
    request: dict[str, Any], settings: Settings, on_event: Emit
) -> tuple[RunResult, list[ScenarioData]]:
    """With the audit's result, or with that of a later run that gave no verdict."""
    # What the audit saw does not travel from a fleet's worker.
    here = settings.model_copy(update={"temporal_address": None})

    async def run(**keys: Any) -> RunResult:
        return await run_test(
            request | keys, settings=here, on_event=on_event, caller=Caller("cli")
        )

    async with hold_shared_resources():
        audited = await run()
        if not was_tested(audited):
            return audited, []
        plugin = await asyncio.to_thread(read_plugin, Path(request["plugin_path"]))
        scenarios = suggest_scenarios(audited._sightings, plugin)
        # Dropping one changes the site for the next, so the list must pass as it stands.
        while scenarios:
            trial = await run(audit=False, test_scenarios=scenarios)
            if not was_tested(trial):
                return trial, []
            if (sound := _sound_ones(scenarios, trial)) == scenarios:
                break
            scenarios = sound
    return audited, scenarios


def _sound_ones(scenarios: list[ScenarioData], trial: RunResult) -> list[ScenarioData]:
    passed = {step.name for step in trial.test_results.cli_tests.results if step.status == "passed"}
    weak = {warning.step for warning in trial.warnings if warning.code == types.SCENARIO_WEAK.code}
    return [scenario for scenario in scenarios if scenario["name"] in passed - weak]
