"""Judges a scenario whose request is sent several times together."""

from plugincompass.checks.actions.capture import capture_values
from plugincompass.checks.actions.command import run_command
from plugincompass.checks.actions.together import send_together
from plugincompass.checks.scenarios.assertions import check_assertions
from plugincompass.checks.scenarios.weak import says_too_little
from plugincompass.checks.site.judgement import faults_of
from plugincompass.checks.site.step import Step
from plugincompass.findings import types
from plugincompass.findings.policy import Doubt
from plugincompass.findings.sql_errors import DUPLICATE_KEY, deadlocks
from plugincompass.models.scenario import Scenario


async def judge_together(step: Step, scenario: Scenario) -> None:
    answers, expected = await send_together(step, scenario), scenario.assertions
    first = next(iter(answers))
    step.result.command = f"{first.result.command}, {len(answers)} times at once"
    line = scenario.wp_cli_command
    printed = [await run_command(step, line, expected.wp_cli_success)] if line else []
    # What the visitor who lost got is for the assertions to judge.
    for deadlock in deadlocks(records := await step.records()):
        records.remove(deadlock)
    faults = await faults_of(step)
    for fault in faults:
        # A unique key that turns the others away is how to get it right.
        if fault.type is types.SQL_ERROR and DUPLICATE_KEY.search(fault.subject):
            fault.doubt = Doubt.NOTHING_TO_CHANGE
    for own, output in answers.items():
        own.faults = faults
        await check_assertions(own, scenario, [output, *printed])
        step.session.journal.forget(own.tag)
    held = [own for own in answers if not own.result.failures]
    shown = held[0] if held else first
    step.result.status_code, step.result.output = shown.result.status_code, shown.result.output
    if shown.pages:
        step.session.last_page = (shown.pages[-1][1], shown.pages[-1][0].user)
    wanted = len(answers) if expected.held_by is None else expected.held_by
    if len(held) != wanted:
        why = next((f" {own.result.failures[0]}" for own in answers if own not in held), "")
        step.fail(
            f"Expected {wanted} of {len(answers)} requests to meet the assertions; "
            f"{len(held)} did.{why * (len(held) < wanted)}"
        )
    elif weakness := says_too_little(scenario, has_stored=False):
        step.warn_of_weakness(weakness, "Say what they must answer, and with held_by how many.")
    await capture_values(step, scenario, [answers[shown], *printed])
