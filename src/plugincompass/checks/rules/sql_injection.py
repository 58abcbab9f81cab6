"""A marker that stands outside quotes in a query, as the probe's own reading of the SQL shows."""

from collections.abc import Iterator

from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.rules.locating import building_line, of_callback
from plugincompass.checks.rules.markers import Marking
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import SqlMarker
from plugincompass.source.inputs import key_of

SQL_INJECTION = FindingType(
    "sql_injection",
    "security",
    "error",
    "A value from the request changes the structure of a query.",
    "Pass values through $wpdb->prepare(). Match a column's name or a direction against a fixed list.",
)


@rule(Marking)
def sql_injection(trace: Trace) -> Iterator[Suspicion]:
    marking, blame = trace.action.change, trace.blame
    assert isinstance(marking, Marking)
    by_word = {marker.word: marker for marker in marking.markers}
    for record in trace.records.of(SqlMarker):
        if (marker := by_word.get(record.word)) and blame.of_stack(
            record.stack
        ).source != "dependency":
            origin = building_line(trace, key_of(marker.key), record.stack)
            query = " ".join(record.query.split())[:200]
            message = (
                f"{marking.sender} can change a query through {marking.naming(marker)}: {query}"
            )
            fault = Fault(
                SQL_INJECTION, origin or of_callback(blame, trace.action.callback), message
            )
            yield Suspicion(fault, legs=1 + marking.is_later_page)
