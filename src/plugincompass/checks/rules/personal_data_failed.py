"""An exporter or eraser whose answer WordPress refuses, that is never done, or that erases nothing."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.json_paths import NotThere, parse_json, value_at
from plugincompass.checks.rules.locating import of_callback
from plugincompass.checks.rules.rule import Control, Suspicion, disproved_if, last_changed, rule
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import HttpCall

PERSONAL_DATA_FAILED = FindingType(
    "personal_data_failed",
    "behaviour",
    "error",
    "The plugin's exporter or eraser keeps a request for personal data from ever being completed.",
    "Return every key that WordPress asks for, with `done` true on the last page.",
)
_NEVER_DONE = (
    "It has nothing to do and says that it is not done, so the export or erasure never ends."
)


@rule()
def personal_data_failed(trace: Trace) -> Iterator[Suspicion]:
    """The controls are the same request without the plugin, and the same tool's thousandth page."""
    action = trace.action
    if action.check != "personal-data" or not (trace.is_sound and (trouble := _trouble(trace))):
        return
    bare = last_changed(trace.journey, without_plugin=True)
    controls = [Control(bare, disproved_if(lambda other: _trouble(other) == trouble))]
    if trouble == _NEVER_DONE:
        far = action.with_keys(data=action.scenario["data"] | {"page": 1000})
        is_over = disproved_if(lambda other: _trouble(other) != trouble)
        controls.append(Control((*trace.journey, replace(far, continues=False)), is_over))
    origin = of_callback(trace.blame, action.callback)
    fault = Fault(PERSONAL_DATA_FAILED, origin, f"The {action.label} fails. {trouble}")
    expected = {"data.done": True} if trouble == _NEVER_DONE else {"success": True}
    yield Suspicion(fault, controls, {"assertions": {"json": expected}})


@rule()
def nothing_erased(trace: Trace) -> Iterator[Suspicion]:
    """Its controls show that the answer depends on the person's data, and that this is still there."""
    action, asking = trace.action, trace.journey[-2:]
    if action.check != "personal-data" or action.change or not _claims_removal(trace):
        return
    controls = [
        Control(asking, disproved_if(_claims_removal)),
        Control(
            (*trace.journey, replace(action, continues=False)),
            disproved_if(lambda other: not _claims_removal(other)),
        ),
    ]
    message = f"The {action.label} says that it removed a person's data, and changes nothing."
    hint = "Delete the data under the names that it is stored with."
    fault = Fault(PERSONAL_DATA_FAILED, of_callback(trace.blame, action.callback), message, hint)
    yield Suspicion(fault, controls, {"assertions": {"json": {"data.items_removed": False}}})


def _claims_removal(trace: Trace) -> bool:
    is_idle = trace.is_sound and not trace.own_writes and not trace.records.of(HttpCall)
    return is_idle and '"items_removed":true' in trace.page.text


def _trouble(trace: Trace) -> str:
    """The plugin's own WP_Error comes as a list, and WordPress's complaint as a text."""
    with suppress(NotThere):
        match value_at(parse_json(trace.page.text), "data"):
            case str(complaint) if "index is out of range" not in complaint:
                return f"WordPress answers: {complaint[:200]}"
            case {"done": done, **rest} if not (done or rest.get("data") or trace.own_writes):
                return _NEVER_DONE
    return ""
