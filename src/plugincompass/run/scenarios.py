"""A request's scenarios and visual tests, in order."""

from typing import TYPE_CHECKING

from plugincompass.checks.bench import Bench
from plugincompass.checks.scenarios.runner import run_scenario
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.result import Finding
from plugincompass.models.scenario import Scenario
from plugincompass.models.visual import VisualTest
from plugincompass.run.plan import Plan

if TYPE_CHECKING:
    from plugincompass.checks.browser.tab import BrowserResources

# Each costs a whole step's time, and the second shows that the first was no accident.
_MOST_HANGS = 2


async def run_scenarios(
    bench: Bench, plan: Plan, resources: "BrowserResources | None", obstacle: str | None
) -> None:
    """`obstacle` is why none can run, if there is such a reason."""
    request = plan.request
    tests: list[Scenario | VisualTest] = [*request.test_scenarios, *request.visual_tests]
    if resources:
        # Even with nothing to show it, a mode that cannot work must not pass.
        await resources.launcher.started()
    for test in tests:
        kind = test.type if isinstance(test, Scenario) else "visual"
        if bench.hangs >= _MOST_HANGS:
            obstacle = obstacle or "The plugin keeps hanging."
        if not (plan.includes(test) if isinstance(test, Scenario) else resources):
            reason = f"test_mode {request.test_mode} leaves out {test.name!r}."
            hint = "Set test_mode to both."
            bench.ledger.warn(
                Finding(
                    code="scenario_skipped",
                    message=reason,
                    hint=hint,
                    source="request",
                    step=test.name,
                )
            )
            bench.skip(test.name, kind, reason)
        elif obstacle:
            bench.skip(test.name, kind, obstacle)
        else:
            try:
                await _run(bench, resources, test)
            except InvalidRequest as problem:
                bench.ledger.error(problem.finding().model_copy(update={"step": test.name}))


async def _run(
    bench: Bench, resources: "BrowserResources | None", test: Scenario | VisualTest
) -> None:
    if isinstance(test, Scenario) and test.type != "visual":
        await run_scenario(bench, test)
        return
    from plugincompass.checks.browser.runner import run_visual_scenario, run_visual_test

    assert resources
    if isinstance(test, Scenario):
        await run_visual_scenario(bench, resources, test)
    else:
        await run_visual_test(bench, resources, test)
