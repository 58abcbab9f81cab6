"""A value that came back after its own save, and is gone after another.

Its control is the same journey without the other save.
"""

from collections.abc import Iterator

from plugincompass.checks.actions.action import joined, legs_of
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.forms.sample_values import TOKEN
from plugincompass.checks.rules.handling_code import functions_run, handlers, markup_of, reads_of
from plugincompass.checks.rules.rule import Control, Suspicion, disproved_if, rule
from plugincompass.checks.rules.saved_values import (
    Reopening,
    SavingElsewhere,
    entered_in,
    form_with,
    not_back,
    showing,
    trace_of,
)
from plugincompass.checks.rules.sending import arrived, origin_naming
from plugincompass.findings.blame import first_origin
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.source.inputs import key_of

VALUE_WIPED = FindingType(
    "value_wiped",
    "behaviour",
    "error",
    "A saved value is lost when something else is saved: another tab, Quick Edit or a REST update. "
    "Or it is lost when its form is merely opened.",
    "Change only the values whose form was sent, and keep the rest.",
)


@rule(SavingElsewhere)
def value_wiped(trace: Trace) -> Iterator[Suspicion]:
    change = trace.action.change
    assert isinstance(change, SavingElsewhere)
    other, form = trace_of(change.other, trace), form_with(list(change.kept), trace.page)
    if not (other and form) or not (other.own_writes or other.script == "options.php"):
        return
    sent = {control.name for control in other.output.form.controls} if other.output.form else set()
    names = [name for name in change.kept if name in form.fields and name not in sent]
    if not (name := next((n for n in names if form.shown(n) != change.kept[n]), None)):
        return

    def is_gone_anyway(control: Trace) -> bool:
        again = form_with([name], control.page)
        return not again or again.shown(name) != change.kept[name]

    message = f"The {other.action.label} loses the saved value of '{name}'."
    hint = None if sent else "Return from the save handler unless the box's own nonce was sent."
    fault = Fault(VALUE_WIPED, _origin(other, name, sent), message, hint)
    *before, _, reopening = legs_of(trace.journey)
    without = joined([*before, reopening])
    proof = showing(form.fields[name], change.kept[name])
    yield Suspicion(fault, [Control(without, disproved_if(is_gone_anyway))], proof, legs=3)


@rule(Reopening)
def wiped_by_opening(trace: Trace) -> Iterator[Suspicion]:
    """It needs no control: the write that replaces the value is the page's own."""
    change = trace.action.change
    assert isinstance(change, Reopening)
    if not (saving := trace_of(change.saving, trace)):
        return
    for name in not_back(saving, trace):
        values, markup = entered_in(saving)[name], markup_of(trace.source, name)
        word = TOKEN.search(" ".join(values))
        if not (word and markup and markup.varies) or word[0] in trace.page.text:
            continue
        places = {(w.table, w.key) for w in saving.own_writes if w.key and word[0] in w.query}
        wiping = [w for w in trace.own_writes if w.verb == "update" and (w.table, w.key) in places]
        if wiping and saving.output.form and not arrived(trace, word[0]):
            message = f"Merely opening the {trace.action.label} loses the saved value of '{name}'."
            hint = "Store only when the form was sent."
            fault = Fault(VALUE_WIPED, trace.blame.of_stack(wiping[0].stack), message, hint)
            yield Suspicion(fault, proof=showing(saving.output.form.fields[name], values), legs=2)
            return


def _origin(other: Trace, name: str, sent: set[str]) -> Origin:
    if not (group := dict(other.sent).get("option_page")):
        writes = other.own_writes
        write = next((write for write in writes if write.key.strip("_") in name), writes[0])
        return other.blame.of_stack(write.stack)
    shares_option = any(key.startswith(name.partition("[")[0] + "[") for key in sent)
    registering = other.source.calls_naming(group, "register_setting")
    sanitizing = [*functions_run(other)[0], *handlers(other)] if shares_option else []
    sanitizing.sort(key=lambda spot: not any(reads_of(key_of(key), spot.node) for key in sent))
    return first_origin([*sanitizing, *registering]) or origin_naming(other, group)
