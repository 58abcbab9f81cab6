"""A form that works once, and not for the next visitor, member or record.

Where the second may be turned away on purpose, as from a seat that is taken, its control is two
members who do the same: if both get through, the plugin takes all visitors for one.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from plugincompass.checks.actions.action import Change, Journey, as_user
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.forms.request_texts import texts_of_request
from plugincompass.checks.rules.locating import handler_line
from plugincompass.checks.rules.rule import Control, Suspicion, disproved_if, rule
from plugincompass.checks.site.request import is_second, is_visitor, second
from plugincompass.findings import types
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType

SECOND_VISITOR_REFUSED = FindingType(
    "second_visitor_refused",
    "behaviour",
    "error",
    "Once one visitor has used a form, no other visitor can, though any number of members can.",
    "All visitors have the user id 0. Tell them apart by a cookie or an address, in the check and in "
    "the table's unique key.",
)
_DUPLICATE = re.compile(r"Duplicate entry '(.*)' for key")
_KEY_HINT = "The table's unique key is the same for both rows. Add a column that tells them apart."


@dataclass(frozen=True)
class Again(Change):
    """The journey ends in `first`, and then in the same with other words, by another user if it can."""

    first: Trace
    # The whole of the second use, of which the journey may have taken only the page.
    way: Journey


@rule(Again)
def second_use_failed(trace: Trace) -> Iterator[Suspicion]:
    again, user = trace.action.change, trace.action.user
    assert isinstance(again, Again)
    first, tables = again.first, {write.table for write in again.first.own_writes}
    rows = [write for write in first.own_writes if write.verb == "insert"]
    members = (
        *first.journey[: -len(again.way)],
        *as_user(first.journey[-len(again.way) :], "subscriber"),
        *as_user(again.way, second("subscriber")),
    )
    by_members = Control(
        members, disproved_if(lambda other: not tables & {w.table for w in other.own_writes})
    )
    sent = {value for _, value in trace.sent} | {*texts_of_request(trace.action.scenario).values()}
    for fault in (f for f in trace.faults if f.type is types.SQL_ERROR and f.is_plugins):
        if entry := _DUPLICATE.search(fault.subject):
            is_chosen = any(re.search(rf"(^|-){re.escape(v)}\b", entry[1]) for v in sent if v)
            is_certain = not entry[1] or (is_second(user) and not is_chosen)
            if is_certain or is_visitor(user):
                controls = [] if is_certain else [by_members]
                yield Suspicion(replace(fault, hint=_KEY_HINT), controls, legs=2)
            return
    is_stored = tables & {write.table for write in trace.own_writes}
    if is_visitor(user) and rows and trace.is_sound and not (is_stored or trace.lacked_service):
        message = f"After one visitor has used the {first.action.label}, a second one cannot."
        fault = Fault(SECOND_VISITOR_REFUSED, handler_line(trace.blame, rows[0].stack), message)
        is_page = trace.action.kind not in ("form", "call")
        proof = {"selector": "main form"} if is_page else {"assertions": {"stores": True}}
        yield Suspicion(fault, [by_members], proof, legs=2)
