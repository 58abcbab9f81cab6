"""The hook scenario: is the plugin on this hook, and what does it make of these arguments?"""

from plugincompass.checks.actions.output import Output
from plugincompass.checks.actions.requests import check_status
from plugincompass.checks.site.replies import HookCallbacks, HookResult
from plugincompass.checks.site.request import (
    ADMINISTRATOR,
    DASHBOARD,
    EMPTY_AJAX,
    Request,
)
from plugincompass.checks.site.step import Step
from plugincompass.findings.records import (
    Callback,
)
from plugincompass.models.scenario import Scenario


async def inspect_hook(step: Step, scenario: Scenario) -> Output:
    hook = scenario.subject
    step.result.command = f"{'apply' if scenario.args is not None else 'inspect'} {hook}"
    for place in _places(scenario):
        page = await step.request(
            place.with_call("hook", hook=hook, args=scenario.args, force=False)
        )
        listed = page.reply(HookCallbacks)
        callbacks = listed.callbacks if listed else []
        own = [callback for callback in callbacks if callback.own]
        if not own and (own := await _borrowed(step, place, hook, callbacks)):
            page = await step.request(
                place.with_call("hook", hook=hook, args=scenario.args, force=True)
            )
        if own or not listed:
            break
    if scenario.assertions.status_code:
        check_status(step, scenario, page)
    missing = [callback.name for callback in own if not callback.exists]
    text = "\n".join(f"{callback.name} at priority {callback.priority}" for callback in own)
    if not own:
        step.fail(f"Expected a callback of the plugin on {hook}; got none.")
    elif missing:
        step.fail(
            f"Expected callables on {hook}; got {', '.join(missing)}, which cannot be called."
        )
    elif applied := page.reply(HookResult, 1):
        has_only_printed = applied.printed and applied.value == "null"
        text = applied.printed if has_only_printed else f"{applied.printed}{applied.value}"
    elif scenario.args is not None:
        step.fail(f"Expected {hook} to give a value; got a callback that ended the request.")
    step.result.output = text
    return Output(text)


def _places(scenario: Scenario) -> list[Request]:
    """Plugins hook in only where they are needed, so look in each kind of request."""
    if scenario.url:
        is_admin = "wp-admin" in scenario.url and not scenario.user
        return [Request(scenario.url, user=ADMINISTRATOR if is_admin else scenario.acting_user)]
    front = Request("/", user=scenario.acting_user)
    if scenario.user:
        return [front, Request(DASHBOARD.url, user=front.user)]
    return [front, DASHBOARD, EMPTY_AJAX, Request("/wp-json/")]


async def _borrowed(
    step: Step, place: Request, hook: str | None, callbacks: list[Callback]
) -> list[Callback]:
    """Callbacks written elsewhere, like __return_false, that are there only with the plugin."""
    if not callbacks:
        return []
    asking = place.with_call("hook", hook=hook, args=None, force=False)
    without = (await Step(step.session, without_plugin=True).request(asking)).reply(HookCallbacks)
    return (
        [callback for callback in callbacks if callback not in without.callbacks] if without else []
    )
