"""Runs one scenario by its type."""

from plugincompass.checks.bench import PAGE_CPU_SHARE, Bench
from plugincompass.checks.placeholders import fill, placeholders
from plugincompass.checks.scenarios.assertions import check_assertions
from plugincompass.checks.scenarios.command import run_command
from plugincompass.checks.scenarios.hook import inspect_hook
from plugincompass.checks.scenarios.requests import post_ajax, request_url
from plugincompass.checks.scenarios.shortcode import render_shortcode
from plugincompass.models.scenario import Assertions, Scenario

_BY_TYPE = {"ajax": post_ajax, "shortcode": render_shortcode, "hook": inspect_hook}


async def run_scenario(bench: Bench, written: Scenario) -> None:
    scenario = filled(written, bench)
    expected = scenario.assertions
    cpu_share = 1 if scenario.wp_cli_command else PAGE_CPU_SHARE
    async with bench.step(scenario.name, scenario.type, cpu_share) as step:
        step.result.assertions = expected.model_dump(exclude_defaults=True)
        outputs = []
        if scenario.makes_request:
            outputs.append(await _BY_TYPE.get(scenario.type, request_url)(step, scenario))
        if scenario.wp_cli_command:
            outputs.append(
                await run_command(step, scenario.wp_cli_command, expected.wp_cli_success)
            )
        await check_assertions(step, scenario, outputs)
    if step.result.status == "failed":
        bench.report_failure(step.result)


def filled(scenario: Scenario, bench: Bench) -> Scenario:
    """The command is left as it is: it needs quoting for the shell."""
    values = placeholders(bench.site.facts, bench.plugin.slug)
    fields = scenario.model_dump(exclude={"name", "type", "wp_cli_command"}, exclude_none=True)
    fields = fill(fields, values)
    fields["assertions"] = Assertions.model_construct(**fields["assertions"])
    return scenario.model_copy(update=fields)
