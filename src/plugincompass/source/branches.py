"""The conditions that stand between the start of a file and a place in it."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from plugincompass.source import tree

_ENDS = re.compile(r"\\?(return|exit|die|throw|continue|break|wp_die|wp_send_json\w*)\b", re.I)


def conditions_over(node: Node, stop_at: tuple[str, ...] = ()) -> Iterator[tuple[Node, bool]]:
    """Each condition that decides whether a node runs, with the value that lets it run."""
    while (parent := node.parent) and parent.type not in stop_at:
        condition = parent.child_by_field_name("condition")
        if condition and condition != node and parent.type != "do_statement":
            is_chosen = node.type not in ("else_clause", "else_if_clause") and (
                parent.child_by_field_name("alternative") != node
            )
            yield condition, is_chosen
        elif parent.type == "binary_expression" and node != parent.children[0]:
            yield from _short_circuit(parent, goes_on=True)
        elif parent.type == "case_statement" and node != (value := parent.named_children[0]):
            yield value, True
        elif parent.type == "match_conditional_expression" and node != parent.children[0]:
            yield parent.children[0], True
        elif parent.type == "foreach_statement" and node != parent.named_children[0]:
            yield parent.named_children[0], True
        for earlier in parent.named_children if parent.type != "declaration_list" else ():
            if earlier.start_byte >= node.start_byte:
                break
            yield from _ways_past(earlier)
        node = parent


def _short_circuit(expression: Node, *, goes_on: bool) -> Iterator[tuple[Node, bool]]:
    sign = tree.text(expression.child_by_field_name("operator")).lower()
    if sign in ("&&", "and", "||", "or"):
        yield expression.children[0], (sign in ("&&", "and")) == goes_on


def _ways_past(statement: Node) -> Iterator[tuple[Node, bool]]:
    condition = statement.child_by_field_name("condition")
    if statement.type == "else_if_clause" and condition:
        yield condition, False
    elif statement.type == "if_statement" and condition:
        if leaves(statement.child_by_field_name("body")):
            yield condition, False
        for branch in statement.children_by_field_name("alternative"):
            if leaves(branch):
                own = branch.child_by_field_name("condition")
                yield (own, False) if own else (condition, True)
        # A way out that lies deeper in the branch.
        body = statement.child_by_field_name("body")
        for inner in body.named_children if body and not leaves(body) else ():
            if inner.type == "if_statement":
                yield from _ways_past(inner)
    elif statement.type == "expression_statement":
        expression = statement.children[0]
        if expression.type == "binary_expression" and _ENDS.match(
            tree.text(expression.children[-1])
        ):
            yield from _short_circuit(expression, goes_on=False)


def leaves(branch: Node | None) -> bool:
    if branch and branch.type in ("else_clause", "else_if_clause"):
        branch = branch.child_by_field_name("body")
    is_block = branch and branch.type in ("compound_statement", "colon_block")
    statements = branch.named_children if branch and is_block else [branch]
    return any(_ENDS.match(tree.text(statement)) for statement in statements)
