"""The plugin's exporters and erasers of personal data, through the requests that Tools sends."""

import shlex
from collections.abc import Iterator

from plugincompass.checks.actions.action import ANY_ANSWER, Action, command, scenario
from plugincompass.checks.explore.plans import Steps, offering
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import ADMINISTRATOR
from plugincompass.findings.records import Callback

# For each tool: its verb in the ajax action, and the name of its kind of request.
_TOOLS = {
    "exporter": ("export", "export_personal_data"),
    "eraser": ("erase", "remove_personal_data"),
}
_PEOPLE = {"a user": "admin@example.com", "a stranger": "stranger@example.com"}
_MOST_OF_A_KIND = 40


@check("personal-data", "crash")
@offering("calls")
def personal_data(state: State, _: SiteMap) -> Iterator[Steps]:
    """Exports and erases the personal data of a user and of a stranger, if the plugin takes part."""
    for tool in _TOOLS:
        if callback := state.survey.hooked(f"wp_privacy_personal_data_{tool}s"):
            for person in _PEOPLE if state.is_fresh else ("a user",):
                yield _each_in_turn(tool, person, callback, state)


def _each_in_turn(tool: str, person: str, callback: Callback, state: State) -> Steps:
    verb, kind = _TOOLS[tool]
    code = f'echo wp_create_user_request( "{_PEOPLE[person]}", "{kind}", [], "confirmed" );'
    capture = {"request_id": {"regex": r"(?m)^(\d+)$"}}
    asking = command(f"wp eval {shlex.quote(code)} --skip-plugins", capture=capture)
    start = Action(f"asking to {verb} the data of {person}", "other", "personal-data", asking)
    action = f"wp-privacy-{verb}-personal-data"
    for number in range(1, _MOST_OF_A_KIND + 1):
        running = scenario(
            "ajax",
            ADMINISTRATOR,
            action=action,
            nonce_action=f"{action}-{{request_id}}",
            data={"id": "{request_id}", tool: number, "page": 1},
            assertions=ANY_ANSWER,
        )
        label = f"{tool} {number} of personal data"
        step = Action(label, "other", "personal-data", running, callback=callback, continues=True)
        trace = (yield state.then(start, step)).trace
        if trace.obstacle or "index is out of range" in trace.page.text:
            return
