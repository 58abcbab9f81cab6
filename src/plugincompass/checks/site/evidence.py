"""How much a call proves when we made it up, and may not have given it what it expects."""

import re
from collections.abc import Callable, Collection, Mapping

from plugincompass.findings import types
from plugincompass.findings.fault import Fault
from plugincompass.findings.missing_tables import is_made_later
from plugincompass.findings.php_messages import Cause
from plugincompass.findings.records import Callback
from plugincompass.source import tree
from plugincompass.source.dependence import Trust, least_trust
from plugincompass.source.inputs import reads_request
from plugincompass.source.plugin_source import PluginSource, Spot

FindingFilter = Callable[[list[Fault]], list[Fault]]

# No argument could have prevented these.
_CERTAIN_CAUSES = {
    Cause.UNDEFINED_FUNCTION,
    Cause.UNDEFINED_METHOD,
    Cause.UNDEFINED_CONSTANT,
    Cause.UNDEFINED_CLASS,
    Cause.REDECLARED,
    Cause.WRONG_METHOD_USE,
    Cause.TOO_FEW_ARGUMENTS,
}
_CERTAIN_TYPES = {
    types.PHP_PARSE_ERROR,
    types.CALLBACK_MISSING,
    types.EARLY_OUTPUT,
    types.SHORTCODE_ECHOES,
    types.BLOCK_ECHOES,
}

# No value is at fault when the table lacks a column that the plugin's own code names.
_MISSING_COLUMN = re.compile(r"(?:Unknown column '|no column named |no such column: )([\w.]+)")
_REPEATED = re.compile("Duplicate entry|UNIQUE constraint")
_ABOUT_A_COLUMNS_TYPE = re.compile(
    r"Incorrect \w+ value|Data truncated|cannot store \w+ value|zq[a-z]{4}"
)
_ABOUT_A_TYPED_VALUE = re.compile(
    r"zq[a-z]{4}|non-numeric|operand types: (string|.* string$)|(Division|Modulo) by zero"
    r"|of type \??(int|float)\S*, string (given|returned)|Delimiter must not"
)


def _cause(fault: Fault) -> Cause | None:
    return fault.php.cause if fault.php else None


def _is_certain(fault: Fault, others: list[Fault]) -> bool:
    if fault.type in _CERTAIN_TYPES or _cause(fault) in _CERTAIN_CAUSES:
        return True
    # A name that ends in "/.php" or "-.php" was put together from input that we left out.
    if fault.php and fault.php.cause is Cause.MISSING_FILE:
        return fault.php.name.endswith(".php") and fault.php.name[-5:-4] not in "/-"
    # A forgotten `global $wpdb;` ends in a call on null, as a missing argument does.
    return fault.type in types.FATAL and any(
        other.origin == fault.origin
        and other.php
        and other.php.cause is Cause.UNDEFINED_VARIABLE
        and other.php.name.startswith(("wpdb", "wp_"))
        for other in others
    )


def _reads_no_input(callback: Callback | None, fault: Fault, source: PluginSource) -> bool:
    """Whether the fault lies in a callback that takes nothing, so that our call lacked nothing."""
    if not (callback and callback.own and callback.file == fault.origin.file):
        return False
    if callback.parameters or not callback.line <= (fault.origin.line or 0) <= callback.last_line:
        return False
    function = source.function_at(callback.file, callback.line)
    return bool(function and not reads_request(function))


def _is_in_a_refusal(fault: Fault, source: PluginSource) -> bool:
    """Whether the fault lies in the very statement that turns our made-up call away."""
    if not (node := source.node_at(fault.origin.file, fault.origin.line)):
        return False
    if node.type == "throw":
        return True
    made = node.next_named_sibling if node.type == "return" else None
    is_object = made and made.type == "object_creation_expression"
    return bool(made and is_object and tree.text(made.named_children[0]) == "WP_Error")


def nothing(_: list[Fault]) -> list[Fault]:
    """For a call that no real caller could make."""
    return []


def bare_call(source: PluginSource, callback: Callback | None = None) -> FindingFilter:
    """For a call that users also make bare, like a shortcode: all counts but what no input explains."""

    def keep(faults: list[Fault]) -> list[Fault]:
        lacked_input = any(_cause(fault) is Cause.UNDEFINED_KEY for fault in faults)
        for fault in faults:
            if fault.type is types.SQL_MISSING_TABLE and is_made_later(fault.subject, source):
                fault.severity = "note"
        return [
            fault
            for fault in faults
            if _is_certain(fault, faults)
            or (not lacked_input and _reads_no_input(callback, fault, source))
            or not (
                (fault.php and fault.php.may_come_from_input)
                or (lacked_input and fault.type in (types.SQL_ERROR, types.HANG))
            )
        ]

    return keep


def probe(
    source: PluginSource, callback: Callback | None = None, network_names: Collection[str] = ()
) -> FindingFilter:
    """For a call that is never made bare, like an ajax action: only what is certain counts.

    Code that uses one of `network_names` is for the network admin, which a single site lacks.
    """

    def counts(fault: Fault, faults: list[Fault]) -> bool:
        if fault.php and fault.php.short_name in network_names:
            return False
        if _is_certain(fault, faults):
            return not _is_in_a_refusal(fault, source)
        return fault.origin.source == "host" or _reads_no_input(callback, fault, source)

    return lambda faults: [f for f in bare_call(source, callback)(faults) if counts(f, faults)]


def with_input(
    source: PluginSource,
    certain: FindingFilter,
    trust: Mapping[str, Trust],
    rest: Trust = Trust.GUESSED,
) -> FindingFilter:
    """For a call with the keys that the code reads: all counts that our values do not explain.

    `trust` is by key, and `rest` is for what reaches the faulty line in ways that we cannot follow.
    """

    def counts(fault: Fault, faults: list[Fault]) -> bool:
        if fault.type in types.FATAL and not fault.is_plugins:
            return rest is Trust.DECLARED
        node = source.node_at(fault.origin.file, fault.origin.line)
        if not (node and fault.origin.file and fault.is_plugins):
            return False
        if fault.type is types.SQL_ERROR and (column := _MISSING_COLUMN.search(fault.subject)):
            name = column[1].rpartition(".")[2]
            if any(source.strings(name)) and not trust.keys() & {"orderby", "column", "field"}:
                return True
        if fault.type not in (*types.FATAL, types.SQL_ERROR) or _cause(fault) in _CERTAIN_CAUSES:
            return False
        if any(_cause(other) is Cause.UNDEFINED_KEY for other in faults) and rest < Trust.DECLARED:
            return False
        if rest is Trust.DECLARED:
            return True
        if _is_in_a_refusal(fault, source):
            return False
        words = fault.php.text if fault.php else ""
        least = least_trust(source, Spot(fault.origin.file, node), words, trust, rest)
        is_about_a_value = not fault.php or fault.php.may_come_from_input
        return least >= (Trust.DECLARED if is_about_a_value else Trust.FITTING)

    def keep(faults: list[Fault]) -> list[Fault]:
        kept = certain(faults)
        return [fault for fault in faults if fault in kept or counts(fault, faults)]

    return keep


def as_a_person(source: PluginSource) -> FindingFilter:
    """For what a person could do just so: nearly all counts."""

    def is_ours(fault: Fault) -> bool:
        """We entered the same value twice, or the site cannot reach what the code calls directly."""
        if fault.type is types.SQL_ERROR:
            return bool(_REPEATED.search(fault.subject))
        node = source.node_at(fault.origin.file, fault.origin.line)
        function = tree.enclosing(node, *tree.FUNCTIONS) if node else None
        is_certain = _cause(fault) in _CERTAIN_CAUSES
        return bool(function and tree.calls(function, "curl_exec", "fsockopen") and not is_certain)

    def keep(faults: list[Fault]) -> list[Fault]:
        for fault in faults:
            if fault.type is types.SQL_MISSING_TABLE and is_made_later(fault.subject, source):
                fault.severity = "note"
        return [fault for fault in faults if not is_ours(fault)]

    return keep


def may_come_from_our_words(fault: Fault) -> bool:
    """We typed words where the plugin may expect a number, a date or a name that exists."""
    if fault.type is types.SQL_ERROR:
        return bool(_ABOUT_A_COLUMNS_TYPE.search(fault.subject))
    return bool(fault.php and _ABOUT_A_TYPED_VALUE.search(fault.php.text))


def with_made_up_file(source: PluginSource) -> FindingFilter:
    """For an import, whose format only the plugin knows: what names nothing that exists counts."""
    causes = _CERTAIN_CAUSES - {Cause.TOO_FEW_ARGUMENTS}

    def undefined(faults: list[Fault]) -> list[Fault]:
        return [fault for fault in faults if _cause(fault) in causes]

    return with_input(source, undefined, {})


def needing_a_reply(faults: list[Fault]) -> list[Fault]:
    """The crashes that a real site would meet only while an outside service is down."""
    return [
        fault
        for fault in faults
        if fault.type is types.PHP_FATAL and fault.lacked_reply and not _is_certain(fault, faults)
    ]
