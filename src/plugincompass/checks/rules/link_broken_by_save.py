"""A row's link that worked, and answers 404 once the row was saved as it stood."""

from collections.abc import Iterator
from dataclasses import dataclass

from plugincompass.checks.actions.action import Action, Change
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.checks.rules.saved_values import trace_of
from plugincompass.checks.rules.sending import LINK_FAILED
from plugincompass.findings.fault import Fault

_HINT = "Keep the columns that the form does not send. $wpdb->replace() resets them."


@dataclass(frozen=True)
class AfterSave(Change):
    """The journey's last action opens an address that worked before `saving`, which is its control."""

    saving: Action


@rule(AfterSave)
def link_broken_by_save(trace: Trace) -> Iterator[Suspicion]:
    change = trace.action.change
    assert isinstance(change, AfterSave)
    saving = trace_of(change.saving, trace)
    if saving and saving.own_writes and trace.page.status == 404:
        message = (
            f"The {trace.action.label} answers 404 once the {saving.action.label} has been sent, "
            "with nothing changed."
        )
        origin = trace.blame.of_stack(saving.own_writes[0].stack)
        yield Suspicion(Fault(LINK_FAILED, origin, message, _HINT), legs=3)
