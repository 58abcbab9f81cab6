"""A value that is changed on its way into a table. The query, or the database's warning, proves it."""

import re
from collections.abc import Iterator

from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.forms.sample_values import IMPOSSIBLE_DATE
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.checks.rules.saved_values import VALUE_LOST
from plugincompass.checks.site.writes import values_in
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.policy import Doubt
from plugincompass.source.dependence import Trust
from plugincompass.source.inputs import key_of

VALUE_ALTERED = FindingType(
    "value_altered",
    "behaviour",
    "warning",
    "The plugin stores a value that its column cannot hold, so the database stores another one.",
    "Check a date with checkdate() before you store it, and list each value in the column's ENUM.",
    example="// The column is ENUM( 'open', 'paid' ), so it ends up empty.\n"
    "$wpdb->update( $table, [ 'status' => 'cancelled' ], [ 'id' => $id ] );",
)


@rule()
def value_altered(trace: Trace) -> Iterator[Suspicion]:
    """Other values that we made up may be in a format that nobody would enter."""
    for write in trace.own_writes:
        for column in write.altered:
            value = values_in(write.query).get(column, "")
            is_own_word = re.fullmatch(r"[A-Za-z][\w -]+", value) and any(
                trace.source.strings(value)
            )
            if is_own_word or value.startswith(IMPOSSIBLE_DATE):
                message = (
                    f"The {trace.action.label} stores {value} in {write.table}.{column}, which "
                    "cannot hold it. The database stores an empty value in its place."
                )
                origin = trace.blame.of_stack(write.stack)
                yield Suspicion(Fault(VALUE_ALTERED, origin, message, subject=column))


@rule()
def text_zeroed(trace: Trace) -> Iterator[Suspicion]:
    for write in trace.own_writes:
        for column in write.zeroed:
            message = f"The {trace.action.label} stores 0 in place of the text for {write.table}.{column}."
            hint = "Its format is %d or %f. Give one format for each column, in the columns' order."
            origin = trace.blame.of_stack(write.stack)
            query = f"wp db query 'SELECT `{column}` FROM {{table_prefix}}{write.table}' | grep -x '0[.0]*'"
            proof = {"wp_cli_command": f"! {query}", "assertions": {"wp_cli_success": True}}
            fault = Fault(VALUE_LOST, origin, message, hint, column, doubt=_doubt(trace, column))
            yield Suspicion(fault, proof=proof)


def _doubt(trace: Trace, column: str) -> Doubt | None:
    """Where we guessed that a key takes a text, its callers may only ever send numbers."""
    trust = trace.action.trust or {}
    keys = [key_of(name) for name, value in trace.sent if value[:1].isalpha()]
    is_guessed = Trust.GUESSED in map(trust.get, [column] if column in trust else keys)
    return Doubt.GUESSED_INPUT if is_guessed else trace.action.doubt
