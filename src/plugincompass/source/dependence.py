"""Which of a call's values a line of PHP depends on, within its function."""

import re
from collections.abc import Iterator, Mapping
from enum import IntEnum

from tree_sitter import Node

from plugincompass.source import tree
from plugincompass.source.call_graph import declarations_of, function_around, reachable
from plugincompass.source.inputs import REST_BAGS, reads_request
from plugincompass.source.plugin_source import PluginSource, Spot

_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression")
_BRANCHES = ("if_statement", "else_if_clause", "switch_statement", "while_statement")
# What an earlier request of a real caller would have left.
_EARLIER_STATE = re.compile(r"get_(site_)?transient|wp_cache_get|fopen|file_get_contents|file|wc")


class Trust(IntEnum):
    """How sure we are that a real caller could send a value."""

    # Left out, an id that no row may have, or text in a format that we do not know.
    GUESSED = 0
    # Of the right kind, though it may name nothing.
    FITTING = 1
    # The plugin's own schema or code allows it.
    DECLARED = 2


def uses_a_parameter(function: Node) -> bool:
    listed, body = (function.child_by_field_name(part) for part in ("parameters", "body"))
    names = {tree.text(name) for name in tree.within(listed, "variable_name")} if listed else set()
    return not body or any(tree.text(n) in names for n in tree.within(body, "variable_name"))


def takes_input(source: PluginSource, callback: Spot) -> bool:
    """Whether anything that a caller sends could reach it."""
    reached = (function for _, function in reachable(source, callback, depth=4))
    return uses_a_parameter(callback.node) or any(map(reads_request, reached))


def least_trust(
    source: PluginSource, spot: Spot, message: str, trust: Mapping[str, Trust], rest: Trust
) -> Trust:
    """That of the least trusted value that reaches the part of the line that PHP complains of."""
    function, least = function_around(spot).node, Trust.DECLARED
    ahead, seen = _culprits(tree.statement_of(spot.node), message), set[str]()
    while ahead:
        node = ahead.pop()
        called = tree.called_name(node) if node.type in tree.CALLS else ""
        if (key := _key_read(node, called)) in trust:
            least = min(least, trust[key])
        elif _EARLIER_STATE.fullmatch(called):
            return Trust.GUESSED
        elif _is_opaque(source, Spot(spot.file, node), called):
            least = min(least, rest)
        elif node.type != "variable_name":
            ahead += node.named_children
        elif (name := tree.text(node)) not in (*seen, "$wpdb", "$this"):
            seen.add(name)
            ahead += (origins := list(_origins(name, function)))
            if not origins or name in map(
                tree.name_of, tree.find_all(function, "simple_parameter")
            ):
                least = min(least, trust.get(name[1:], rest))
    return least


def _culprits(statement: Node, message: str) -> list[Node]:
    calls = list(tree.within(statement, *tree.CALLS))
    found: list[Node | None] = []
    if named := re.search(r"(\w+)\(\): Argument #(\d+)", message):
        place = int(named[2]) - 1
        found = [tree.argument(c, place) for c in calls if tree.called_name(c) == named[1].lower()]
    elif named := re.search(r"member function (\w+)\(\) on", message):
        method = named[1].lower()
        found = [c.child_by_field_name("object") for c in calls if tree.called_name(c) == method]
    # PHP may name a fixed argument for a fault in another, as implode() does.
    fixed = (*tree.STRINGS, "integer")
    return [node for node in found if node and node.type not in fixed] or [statement]


def _key_read(node: Node, called: str) -> str:
    if node.type == "subscript_expression":
        return tree.string_value(node.named_children[-1]) or ""
    if called in ("get_param", "filter_input"):
        return tree.string_value(tree.argument(node, int(called == "filter_input"))) or ""
    return ""


def _is_opaque(source: PluginSource, spot: Spot, called: str) -> bool:
    """A property, or a function that takes input or state by itself."""
    if spot.node.type == "scoped_property_access_expression" or called in REST_BAGS:
        return True
    if spot.node.type == "member_access_expression":
        return tree.text(spot.node.child_by_field_name("object")) == "$this"
    return any(
        reads_request(function)
        or any(
            map(_EARLIER_STATE.fullmatch, map(tree.called_name, tree.within(function, *tree.CALLS)))
        )
        for declared in (declarations_of(source, called, spot.file) if called else ())
        for _, function in reachable(source, declared, depth=1)
    )


def _origins(name: str, function: Node) -> Iterator[Node]:
    """What the variable is given, and the conditions on which it is."""
    for node in tree.find_all(function, *_ASSIGNMENTS, "foreach_statement"):
        first, second = [n for n in node.named_children if n.type != "comment"][:2]
        target, value = (second, first) if node.type == "foreach_statement" else (first, second)
        if name in map(tree.text, (target, *tree.within(target, "variable_name"))):
            yield value
            branch: Node | None = node
            while branch and (branch := tree.enclosing(branch, *_BRANCHES)):
                yield from filter(None, [branch.child_by_field_name("condition")])
