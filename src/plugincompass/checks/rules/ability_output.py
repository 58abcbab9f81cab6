"""An ability whose result breaks its own output schema. WordPress itself is the judge."""

import json
from collections.abc import Iterator
from contextlib import suppress

from plugincompass.checks.actions.action import Action
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.forms.sample_values import TOKEN, kind_of
from plugincompass.checks.json_paths import NotThere, parse_json, value_at
from plugincompass.checks.rules.locating import of_callback
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.policy import Doubt

ABILITY_OUTPUT_INVALID = FindingType(
    "ability_output_invalid",
    "behaviour",
    "error",
    "An ability's result does not fit its output schema, so WordPress gives its caller an error.",
    "Return what the schema describes, or correct the schema. For a failure, return a WP_Error.",
)


def _may_name_nothing(action: Action) -> bool:
    """Unlike a count or a choice, an id or a text that we made up."""
    given = json.dumps(action.scenario.get("input"))
    return bool(TOKEN.search(given) or given == "1" or "id" in map(kind_of, action.trust or ()))


@rule()
def ability_output(trace: Trace) -> Iterator[Suspicion]:
    if trace.action.check != "abilities" or not trace.is_sound:
        return
    with suppress(NotThere):
        reply = parse_json(trace.page.text)
        if value_at(reply, "code") == "ability_invalid_output":
            origin = of_callback(trace.blame, trace.action.callback)
            fault = Fault(ABILITY_OUTPUT_INVALID, origin, str(value_at(reply, "message")))
            fault.subject = trace.action.label
            fault.doubt = Doubt.FITTING_INPUT if _may_name_nothing(trace.action) else None
            fault.doubt = Doubt.NEEDS_SERVICE if trace.lacked_service else fault.doubt
            yield Suspicion(fault, proof={"assertions": None})
