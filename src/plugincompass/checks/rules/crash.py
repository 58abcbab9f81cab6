"""What PHP and the database complained of.

Its control is the same journey with other values wherever we made one up.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from tree_sitter import Node

from plugincompass.checks.actions.action import Basis, Change
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.rules.locating import code_of
from plugincompass.checks.rules.rule import Control, Suspicion, rule
from plugincompass.checks.site.judgement import doubt_of_others
from plugincompass.findings import types
from plugincompass.findings.certainty import is_certain
from plugincompass.findings.fault import Fault
from plugincompass.findings.missing_tables import is_made_later
from plugincompass.findings.policy import Doubt
from plugincompass.findings.records import (
    EarlyOutput,
    Fatal,
    Hang,
    HttpCall,
    PhpError,
    Records,
    Redirect,
    SqlError,
)
from plugincompass.findings.site_limits import unanswered_calls
from plugincompass.findings.sql_errors import DUPLICATE_KEY
from plugincompass.source import tree
from plugincompass.source.branches import conditions_over
from plugincompass.source.dependence import Trust, least_trust
from plugincompass.source.plugin_source import Spot

_MISSING_COLUMN = re.compile(r"(?:Unknown column '|no column named |no such column: )([\w.]+)")


@dataclass(frozen=True)
class Unoffered(Change):
    """A call with a nonce that no page gave out. Only its crashes count, and nothing builds on it."""

    is_ordinary = False


@rule()
@rule(Unoffered)
def crash(trace: Trace) -> Iterator[Suspicion]:
    for seen in trace.faults:
        doubt = seen.doubt or doubt_of_others(seen) or _doubt_of(seen, trace) or trace.action.doubt
        fault = replace(seen, doubt=doubt)
        # A notice about input that we left out tells the author nothing.
        if seen.type.severity == "error" or doubt not in (Doubt.GUESSED_INPUT, Doubt.NO_CALLER):
            is_open = not (doubt or needs_no_control(fault, trace))
            yield Suspicion(fault, [*_with_other_values(fault, trace)] if is_open else [])


def needs_no_control(fault: Fault, trace: Trace) -> bool:
    """No value is at fault when a table lacks a column that the plugin's own code names."""
    column = _MISSING_COLUMN.search(fault.subject) if fault.type is types.SQL_ERROR else None
    if column and (name := column[1].rpartition(".")[2]) not in dict(trace.sent).values():
        return any(trace.source.strings(name))
    if fault.type is types.EARLY_OUTPUT and trace.action.kind == "call":
        return not _is_in_a_helpers_branch(fault, trace)
    # A variable that its function declares in one branch is undefined only for some input.
    function = _function_of(fault, trace)
    others = () if function and tree.find_all(function, "global_declaration") else trace.faults
    return is_certain(fault, others) or not (fault.php or fault.type.severity == "error")


def _function_of(fault: Fault, trace: Trace) -> Node | None:
    node = trace.source.node_at(fault.origin.file, fault.origin.line)
    return tree.enclosing(node, *tree.FUNCTIONS) if node else None


def _is_in_a_helpers_branch(fault: Fault, trace: Trace) -> bool:
    """A function that serves pages too may print or return, going by what it is given."""
    node = trace.source.node_at(fault.origin.file, fault.origin.line)
    function, handler = _function_of(fault, trace), code_of(trace.source, trace.action.callback)
    is_in_helper = function and handler and function != handler.node
    return bool(node and is_in_helper and any(conditions_over(node, stop_at=tree.FUNCTIONS)))


def _doubt_of(fault: Fault, trace: Trace) -> Doubt | None:
    action = trace.action
    if fault.type is types.SQL_MISSING_TABLE and is_made_later(fault.subject, trace.source):
        return Doubt.MAY_BE_MEANT
    # A notice that is printed too early spoils little, unless a redirect was to follow.
    if fault.type is types.EARLY_OUTPUT and action.kind == "form":
        printing = {record.request for record in trace.records.of(EarlyOutput)}
        is_spoilt = any(redirect.request in printing for redirect in trace.records.of(Redirect))
        return None if is_spoilt else Doubt.LITTLE_HARM
    # A query that is refused because its table or row is already there harms nobody.
    if fault.type is types.SQL_ERROR and action.check == "reactivation":
        return Doubt.LITTLE_HARM
    # A command may be a worker that runs until it is stopped.
    if fault.type is types.HANG and action.check == "cli-commands":
        return Doubt.MAY_BE_MEANT
    # The browser had something that this request lacks, such as a cookie that a script set.
    seen = action.exchange.page if action.exchange and not action.change else None
    if seen and seen.status and not seen.records.of(Fatal, Hang, SqlError, EarlyOutput):
        return Doubt.NOT_REPEATED
    if action.kind == "call" and _calls_itself_deprecated(trace):
        return Doubt.NO_CALLER
    if needs_no_control(fault, trace):
        return None
    # Any service can be down, but a real site can be reached in the way that it called itself.
    if fault.lacked_reply and any(c.outcome == "unreachable" for c in trace.records.of(HttpCall)):
        return Doubt.NEEDS_SERVICE
    if fault.type is types.SQL_ERROR and _is_after_unanswered_call(fault, trace):
        return Doubt.NEEDS_SERVICE
    # An id that we made up names no row, however well it fits the schema.
    is_unknown_id = action.trust and "foreign key constraint fail" in fault.subject.lower()
    if is_unknown_id or DUPLICATE_KEY.search(fault.subject):
        return Doubt.GUESSED_INPUT
    is_about_a_value = not fault.php or fault.php.may_come_from_input
    if is_about_a_value and any(step.basis is Basis.GUESSED for step in trace.journey):
        return Doubt.GUESSED_INPUT
    if fault.type is types.HANG or _trust_in(fault, trace) >= (
        Trust.DECLARED if is_about_a_value else Trust.FITTING
    ):
        return None
    is_fatal_content = action.kind == "content" and fault.type in types.FATAL
    return Doubt.LACKS_ATTRIBUTES if is_fatal_content else Doubt.GUESSED_INPUT


def _trust_in(fault: Fault, trace: Trace) -> Trust:
    """That of the least trusted of our values that reaches the faulty line."""
    action, origin = trace.action, fault.origin
    if action.trust is None:
        return Trust.DECLARED
    least = min([action.other_trust, *action.trust.values()])
    # Whatever the call stored may reach the page that it redirects to.
    is_after_storing = trace.page.earlier and trace.page.records.has_crash and trace.own_writes
    if least is Trust.DECLARED or is_after_storing:
        return least
    node = trace.source.node_at(origin.file, origin.line)
    # A throw is how the plugin turns our made-up call away.
    if not (node and origin.file) or node.type == "throw":
        return Trust.GUESSED
    words = fault.php.text if fault.php else ""
    spot = Spot(origin.file, node)
    return least_trust(trace.source, spot, words, action.trust, action.other_trust)


def _is_after_unanswered_call(fault: Fault, trace: Trace) -> bool:
    calls = unanswered_calls(trace.records, trace.blame)
    before = Records(takewhile(lambda record: record not in calls, trace.records)).of(SqlError)
    return bool(calls) and fault.origin not in (trace.blame.of_stack(one.stack) for one in before)


def _calls_itself_deprecated(trace: Trace) -> bool:
    frames = (frame for error in trace.records.of(PhpError) for frame in error.stack[:3])
    saying = (frame for frame in frames if frame.function == "_deprecated_function")
    return any(trace.blame.of_frame(frame).source == "plugin" for frame in saying)


def _with_other_values(fault: Fault, trace: Trace) -> Iterator[Control]:
    def doubt_from(control: Trace) -> Doubt | None:
        if any(other.key == fault.key for other in control.faults):
            return None
        if fault.type.severity != "error":
            return Doubt.DISPROVED
        doubts = {"content": Doubt.LACKS_ATTRIBUTES, "call": Doubt.GUESSED_INPUT}
        kind = "form" if trace.action.exchange else trace.action.kind
        return doubts.get(kind, Doubt.TYPED_VALUES)

    for turn in range(max(len(action.alternatives) for action in trace.journey)):
        changed = (
            replace(action, scenario=action.alternatives[: turn + 1][-1])
            if action.alternatives
            else action
            for action in trace.journey
        )
        yield Control(tuple(changed), doubt_from)
