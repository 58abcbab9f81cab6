"""A member changes or deletes a row that another member made.

Its control is what the plugin offers to the second member: a like or a reply is meant for all.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from plugincompass.checks.actions.action import ANY_ANSWER, Change, Journey
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.rules.guard_missing import CAPABILITY_MISSING
from plugincompass.checks.rules.locating import handler_line
from plugincompass.checks.rules.rule import Control, Suspicion, disproved_if, rule
from plugincompass.findings.fault import Fault
from plugincompass.findings.records import Write

_HINT = "Check that the row belongs to get_current_user_id(), or put that in the query's WHERE."


@dataclass(frozen=True)
class AsAnotherMember(Change):
    is_ordinary = False
    # What the row's owner did with the same request.
    write: Write
    # The other member's own use of the same page.
    offered: Journey


def rows_of(write: Write) -> tuple[str, str, str]:
    return write.verb, write.table, write.query.partition("WHERE")[2].strip()


@rule(AsAnotherMember)
def anothers_row_changed(trace: Trace) -> Iterator[Suspicion]:
    change = trace.action.change
    assert isinstance(change, AsAnotherMember)

    def writes_it(one: Trace) -> Write | None:
        return next((w for w in one.own_writes if rows_of(w) == rows_of(change.write)), None)

    # The owner's write may be from another site, whose paths this one does not know.
    if write := writes_it(trace):
        verb = "delete" if write.verb == "delete" else "change"
        message = f"A member can {verb} another member's row in {write.table}"
        message += f", through the {trace.action.label}."
        fault = Fault(CAPABILITY_MISSING, handler_line(trace.blame, write.stack), message, _HINT)
        proof = {"assertions": ANY_ANSWER | {"stores": False}}
        yield Suspicion(fault, [Control(change.offered, disproved_if(writes_it))], proof)
