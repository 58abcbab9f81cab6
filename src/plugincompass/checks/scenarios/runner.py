"""Runs one scenario by its type."""

import re

from plugincompass.checks.placeholders import fill, placeholders
from plugincompass.checks.scenarios.assertions import Output, check_assertions
from plugincompass.checks.scenarios.capture import capture_values, has_what_it_uses
from plugincompass.checks.scenarios.command import run_command
from plugincompass.checks.scenarios.form import submit_form
from plugincompass.checks.scenarios.hook import inspect_hook
from plugincompass.checks.scenarios.page_parts import evidence_of
from plugincompass.checks.scenarios.requests import post_ajax, request_url
from plugincompass.checks.scenarios.shortcode import render_shortcode
from plugincompass.checks.scenarios.weak import warn_if_met_without_plugin
from plugincompass.checks.site.session import PAGE_CPU_SHARE, SiteSession
from plugincompass.checks.site.step import Step
from plugincompass.findings import types
from plugincompass.findings.fault import Fault, Origin
from plugincompass.models.assertions import ExpectedMail
from plugincompass.models.scenario import Assertions, Capture, Scenario
from plugincompass.models.visual import VisualAction


async def _check_out(step: Step, scenario: Scenario) -> Output:
    """Few runs have a store, and the others should not wait for these imports."""
    from plugincompass.checks.scenarios.checkout import check_out

    return await check_out(step, scenario)


_BY_TYPE = {
    "ajax": post_ajax,
    "shortcode": render_shortcode,
    "hook": inspect_hook,
    "form": submit_form,
    "checkout": _check_out,
}


async def run_scenario(session: SiteSession, written: Scenario) -> None:
    scenario = filled(written, session)
    expected = scenario.assertions
    cpu_share = 1 if scenario.wp_cli_command else PAGE_CPU_SHARE
    async with session.step(scenario.name, scenario.type, cpu_share) as step:
        step.result.assertions = expected.model_dump(exclude_defaults=True, by_alias=True)
        if has_what_it_uses(step, written):
            outputs = await perform(step, scenario)
            await check_assertions(step, scenario, outputs)
            await _conclude(step, scenario, outputs[0])
    report_if_failed(step)


async def _conclude(step: Step, scenario: Scenario, output: Output) -> None:
    """A failed page shows what there is to repair from."""
    if not (output.page and output.is_html):
        return
    if not (step.result.failures or await step.breakage()):
        await warn_if_met_without_plugin(step, scenario, output.page)
    elif not scenario.wp_cli_command:
        wanted = [*filter(None, [scenario.expected_text]), *scenario.assertions.contains]
        site = step.session.site.facts.url
        step.result.output = evidence_of(output.page, output.gist, wanted, site)


async def perform(step: Step, scenario: Scenario) -> list[Output]:
    """Its request and its command, and then its captures."""
    outputs, should_succeed = [], scenario.assertions.wp_cli_success
    if scenario.makes_request:
        outputs.append(await _BY_TYPE.get(scenario.type, request_url)(step, scenario))
        if step.pages:
            request, page = step.pages[-1]
            step.session.last_page = (page, request.user)
    if scenario.wp_cli_command:
        outputs.append(await run_command(step, scenario.wp_cli_command, should_succeed))
    await capture_values(step, scenario, outputs)
    return outputs


def report_if_failed(step: Step) -> None:
    """A failed scenario is a finding too."""
    name, failures = step.result.name, " ".join(step.result.failures)
    if step.result.status == "failed":
        message = f"{name}: {failures}"
        step.session.report(
            Fault(types.SCENARIO_FAILED, Origin("plugin"), message, None, name, step=name)
        )


def filled(scenario: Scenario, session: SiteSession) -> Scenario:
    """The command is left as it is: it needs quoting for the shell."""
    values = placeholders(session.site.facts, session.plugin.slug, session.captured)
    unfilled = {"name", "type", "wp_cli_command", "capture", "files"}
    fields = scenario.model_dump(exclude=unfilled, exclude_none=True)
    fields = fill(fields, values)
    mail = [ExpectedMail.model_construct(**one) for one in fields["assertions"]["mail"]]
    fields["assertions"] = Assertions.model_construct(**fields["assertions"] | {"mail": mail})
    if scenario.actions:
        fields["actions"] = [filled_action(action, values) for action in scenario.actions]
    if scenario.capture:
        fields["capture"] = {n: _filled_capture(c, values) for n, c in scenario.capture.items()}
    return scenario.model_copy(update=fields)


def filled_action(action: VisualAction, values: dict[str, str]) -> VisualAction:
    return action.model_copy(update=fill(action.model_dump(exclude={"file"}), values))


def _filled_capture(capture: Capture, values: dict[str, str]) -> Capture:
    literal = {name: re.escape(value) for name, value in values.items()}
    ways = fill({"json_path": capture.json_path, "selector": capture.selector}, values)
    return capture.model_copy(update=ways | {"regex": fill(capture.regex, literal)})
