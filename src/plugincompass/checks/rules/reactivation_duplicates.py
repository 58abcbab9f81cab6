"""A page, post, term or row of which switching the plugin off and on made a second copy.

Its control is the same visits again: what every visit inserts is no work of the activation.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from plugincompass.checks.actions.action import Change, Journey
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.rules.rule import Control, Suspicion, disproved_if, rule
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.policy import Doubt
from plugincompass.findings.records import ProbeData, Write

REACTIVATION_DUPLICATES = FindingType(
    "reactivation_duplicates",
    "behaviour",
    "warning",
    "Switching the plugin off and on adds a second copy of a page, post, term or row.",
    "Look for it before inserting it, for example by an id that is kept in an option.",
)
# A date with a time of day, or seconds since 1970.
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d[\d:.+Z-]*|\b[12]\d{9}(\.\d+|\d{3})?\b")
Row = tuple[str, ...]


class Contents(ProbeData):
    tables: dict[str, list[dict[str, str]]] = {}

    def count(self) -> Counter[tuple[str, Row]]:
        """Rows that differ only in when they were made are the same."""
        return Counter(
            (table, tuple(_MOMENT.sub("<time>", value) for value in row.values()))
            for table, rows in self.tables.items()
            for row in rows
        )


@dataclass(frozen=True)
class Reactivated(Change):
    before: Contents
    visits: Journey


@rule(Reactivated)
def reactivation_duplicates(trace: Trace) -> Iterator[Suspicion]:
    change = trace.action.change
    assert isinstance(change, Reactivated)
    before, now = change.before.count(), (trace.page.reply(Contents) or Contents()).count()
    doubled = [key for key in now - before if key in before]
    for table, row in doubled:
        values = [value for value in row if value not in ("", "<time>")]
        if not (inserts := _inserts(trace, table)):
            continue
        origin, _ = max(inserts, key=lambda one: sum(f"'{v}'" in one[1].query for v in values))
        what = f"copy of the row ({', '.join(values)[:120]}) to the table {table}"
        what = f'{row[0]} "{row[1]}"' if table in ("posts", "terms") else what
        message = f"Switching the plugin off and on added another {what}."
        fault = Fault(REACTIVATION_DUPLICATES, origin, message, subject=table)
        # A log rightly gains one dated entry with each activation.
        if "<time>" in row and sum(other == table for other, _ in doubled) == 1:
            fault.doubt = Doubt.MAY_BE_MEANT
        yield Suspicion(fault, [Control(change.visits, disproved_if(_Inserting(origin, table)))])


def _inserts(trace: Trace, table: str) -> list[tuple[Origin, Write]]:
    writes = (write for one in trace.history for write in one.records.of(Write))
    found = (
        (trace.blame.of_stack(w.stack), w) for w in writes if (w.verb, w.table) == ("insert", table)
    )
    return [(origin, write) for origin, write in found if origin.source == "plugin"]


@dataclass
class _Inserting:
    origin: Origin
    table: str

    def __call__(self, control: Trace) -> bool:
        return any(origin == self.origin for origin, _ in _inserts(control, self.table))
