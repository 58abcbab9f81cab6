"""A member changes or deletes a row that another member made.

Its control is what the plugin offers to the second member: a like or a reply is meant for all.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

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
    writes: Sequence[Write]
    # The other member's own use of the same page.
    offered: Journey


def rows_of(write: Write) -> tuple[str, str, str]:
    return write.verb, write.table, write.query.partition("WHERE")[2].strip()


def _writes(write: Write, trace: Trace) -> bool:
    return rows_of(write) in map(rows_of, trace.own_writes)


@rule(AsAnotherMember)
def anothers_row_changed(trace: Trace) -> Iterator[Suspicion]:
    change = trace.action.change
    assert isinstance(change, AsAnotherMember)
    for write in (one for one in trace.own_writes if rows_of(one) in map(rows_of, change.writes)):
        verb = "delete" if write.verb == "delete" else "change"
        message = f"A member can {verb} another member's row in {write.table}"
        message += f", through the {trace.action.label}."
        fault = Fault(CAPABILITY_MISSING, handler_line(trace.blame, write.stack), message, _HINT)
        proof = {"assertions": ANY_ANSWER | {"stores": False}}
        yield Suspicion(
            fault, [Control(change.offered, disproved_if(partial(_writes, write)))], proof
        )
