"""The plugin's code that ran for a form, and what it does with a field."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from plugincompass.checks.actions.trace import Trace
from plugincompass.findings.fault import Origin
from plugincompass.source import tree
from plugincompass.source.inputs import key_of, reads_request
from plugincompass.source.plugin_source import PluginSource, Spot, is_own_code

# These pass on any value of the right kind.
_PLAIN_CALLS = re.compile(
    r"isset|empty|trim|stripslashes|wp_unslash|wp_slash|absint|intval|floatval|boolval|max|min"
    r"|sanitize_(text(area)?_field|key|title|email|url|hex_color|html_class)|esc_\w+|wp_kses\w*"
    r"|rest_sanitize_boolean|(update|get|delete|add)_(option|\w+_meta)|is_(array|string|email)"
    r"|array_map|array_key_exists|wp_verify_nonce|current_user_can|checked|selected|printf|__|_e"
    r"|update|insert|wp_is_post_\w+|defined|add_settings_field|register_setting"
)
_VALIDATORS = re.compile(r"preg_\w+|filter_var|ctype_\w+|strlen|checkdate|file_exists|is_dir")
_TICKABLE = re.compile(rb"type=.(radio|checkbox)")
_PRINTED_VALUE = re.compile(rb'value="<\?.*?\?>"')
_FILLED_IN = re.compile(rb"<\?|%(\d\$)?[sd]|\$\w|['\"]\s*\.\s*\w")


def functions_run(trace: Trace) -> tuple[list[Spot], list[Spot]]:
    """Those that ran only for the form, and those that also ran to show it."""
    sending = trace.coverage.function_lines(trace.page.first.records)
    showing = trace.coverage.function_lines(trace.start.records)

    def spots(lines: set[tuple[str, int]]) -> list[Spot]:
        found = ((file, trace.source.function_at(file, line)) for file, line in sorted(lines))
        return [Spot(file, node) for file, node in found if node]

    return spots(sending - showing), spots(sending & showing)


def handlers(trace: Trace) -> list[Spot]:
    only, both = functions_run(trace)
    return [*only, *(spot for spot in both if reads_request(spot.node))]


def reads_of(key: str, function: Node) -> list[Node]:
    """As an array's key, or as what a function of the plugin's is asked for."""
    found = tree.find_all(function, "subscript_expression")
    reads = [node for node in found if tree.string_value(node.named_children[-1]) == key]
    calls = tree.find_all(function, *tree.CALLS)
    return reads or [
        call
        for call in calls
        if tree.string_value(tree.argument(call, 0)) == key
        and not _PLAIN_CALLS.fullmatch(tree.called_name(call))
    ]


def may_refuse(trace: Trace, key: str, others: set[str], *, is_choice: bool) -> bool:
    """Whether some code looks at the value in a way that could turn it down on purpose."""
    only, _ = functions_run(trace)
    for spot in handlers(trace):
        if reads := reads_of(key, spot.node):
            called = {name for node in _uses(reads, spot.node) for name in _called_in(node)}
            allowed = {"in_array"} if is_choice else set()
            if not all(map(_PLAIN_CALLS.fullmatch, called - allowed)):
                return True
        # One that names no field treats them all by rules that we cannot read.
        elif spot in only and not is_choice:
            is_general = not any(reads_of(other, spot.node) for other in others)
            if is_general and any(map(_VALIDATORS.fullmatch, _called_in(spot.node))):
                return True
    return False


def is_saved_by_rules(trace: Trace, keys: set[str]) -> bool:
    """Whether the saving code names no field, so that its reasons lie where we cannot read them."""
    functions = [spot.node for spot in handlers(trace)]
    named = {tree.string_value(n) for f in functions for n in tree.find_all(f, *tree.STRINGS)}
    return bool(functions) and not named & keys


def _called_in(node: Node) -> list[str]:
    return [tree.called_name(call) for call in tree.find_all(node, *tree.CALLS)]


def _uses(reads: list[Node], function: Node) -> Iterator[Node]:
    """The expressions that hold the value, also by way of a variable."""
    holders = set()
    for read in reads:
        yield (whole := _expression_around(read))
        for assignment in tree.find_all(whole, "assignment_expression"):
            holders.add(tree.text(assignment.child_by_field_name("left")))
        if whole.parent and whole.parent.type == "if_statement":
            yield whole.parent
    for variable in tree.find_all(function, "variable_name"):
        if tree.text(variable) in holders:
            yield _expression_around(variable)


def _expression_around(node: Node) -> Node:
    stops = ("array_element_initializer", "expression_statement", "return_statement")
    while node.parent and node.type not in stops and not node.parent.type.endswith("_clause"):
        if node.parent.type.endswith("_statement") and node.parent.type not in stops:
            break
        node = node.parent
    return node


class Markup(NamedTuple):
    origin: Origin
    # Whether PHP fills in any of it. A field that is always printed alike never shows a value.
    varies: bool


def markup_of(source: PluginSource, name: str) -> Markup | None:
    """The tag that prints a field, where its name or id is spelt out. Of several, one that varies."""
    written = name.encode(errors="replace")
    tag = re.compile(
        rb"<(input|select|textarea)\b(?:(?!<input|<select|<textarea).){0,300}?(?:name|\sid)=\\?[\"']"
        + re.escape(written)
        + rb"\\?[\"']",
        re.S,
    )
    tags = []
    for file in filter(is_own_code, source.php_files):
        content = source.plugin.files[file]
        for found in tag.finditer(content) if written in content else ():
            end = rb"(?<![?=-])>" if found[1] == b"input" else b"</" + found[1]
            rest = re.split(end, content[found.end() : found.end() + 2000])[0]
            origin = Origin("plugin", file, content.count(b"\n", 0, found.end()) + 1)
            text = found[0] + rest
            # Of a choice that no code reads, the value is only what a script gets from it.
            if _TICKABLE.search(text) and not any(source.strings(key_of(name))):
                text = _PRINTED_VALUE.sub(b"", text)
            tags.append(Markup(origin, bool(_FILLED_IN.search(text))))
    return max(tags, key=lambda markup: markup.varies, default=None)
