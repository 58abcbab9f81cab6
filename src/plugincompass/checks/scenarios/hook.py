"""The hook scenario: is the plugin on this hook, and what does it make of these arguments?"""

from typing import Any

from plugincompass.checks.bench import Step
from plugincompass.checks.client import ADMINISTRATOR, Visit
from plugincompass.checks.lifecycle import DASHBOARD
from plugincompass.checks.scenarios.assertions import Output
from plugincompass.checks.scenarios.requests import AJAX_URL, check_status, user_of
from plugincompass.checks.traffic import Traffic, probe_call
from plugincompass.models.scenario import Scenario

Callback = dict[str, Any]


async def inspect_hook(step: Step, scenario: Scenario) -> Output:
    hook = scenario.subject
    step.result.command = f"{'apply' if scenario.args is not None else 'inspect'} {hook}"
    for place in _places(scenario):
        visit = probe_call("hook", place, hook=hook, args=scenario.args, force=False)
        page = await step.visit(visit)
        replies = await step.replies(page)
        callbacks = replies[0]["callbacks"] if replies else []
        own = [callback for callback in callbacks if callback["own"]]
        if not own and (own := await _borrowed(step, place, hook, callbacks)):
            visit = probe_call("hook", place, hook=hook, args=scenario.args, force=True)
            page = await step.visit(visit)
            replies = await step.replies(page)
        if own or not replies:
            break
    if scenario.assertions.status_code:
        check_status(step, scenario, page)
    missing = [callback["name"] for callback in own if not callback["exists"]]
    text = "\n".join(f"{callback['name']} at priority {callback['priority']}" for callback in own)
    if not own:
        step.fail(f"Expected a callback of the plugin on {hook}; got none.")
    elif missing:
        step.fail(
            f"Expected callables on {hook}; got {', '.join(missing)}, which cannot be called."
        )
    elif scenario.args is not None and len(replies) < 2:
        step.fail(f"Expected {hook} to give a value; got a callback that ended the request.")
    elif scenario.args is not None:
        printed, value = replies[1]["printed"], replies[1]["value"]
        text = printed if printed and value == "null" else f"{printed}{value}"
    step.result.output = text
    return Output(text)


def _places(scenario: Scenario) -> list[Visit]:
    """Plugins hook in only where they are needed, so look in each kind of request."""
    if scenario.url:
        is_admin = "wp-admin" in scenario.url and not scenario.user
        return [Visit(scenario.url, user=ADMINISTRATOR if is_admin else user_of(scenario))]
    front = Visit("/", user=user_of(scenario))
    if scenario.user:
        return [front, Visit(DASHBOARD.url, user=front.user)]
    return [front, DASHBOARD, Visit(f"{AJAX_URL}?action=-", user=ADMINISTRATOR), Visit("/wp-json/")]


async def _borrowed(
    step: Step, place: Visit, hook: str | None, callbacks: list[Callback]
) -> list[Callback]:
    """Callbacks written elsewhere, like __return_false, that are there only with the plugin."""
    if not callbacks:
        return []
    control: Traffic = step.bench.traffic(without_plugin=True)
    page = await control.visit(probe_call("hook", place, hook=hook, args=None, force=False))
    replies = await control.replies(page)
    if not replies:
        return []
    return [callback for callback in callbacks if callback not in replies[0]["callbacks"]]
