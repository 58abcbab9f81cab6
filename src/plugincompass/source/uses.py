"""The places where a file needs a name to exist. Type hints, catch and instanceof need none."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from plugincompass.source import tree
from plugincompass.source.definitions import Kind, Name
from plugincompass.source.plugin_source import PluginSource, Spot
from plugincompass.source.receivers import Receivers
from plugincompass.source.scopes import NAMES, Scopes, scopes_of, written

_KEYWORDS = {
    *("isset", "empty", "unset", "eval", "die", "exit", "list", "array", "print", "clone"),
    *("self", "static", "parent", "true", "false", "null", "__halt_compiler"),
}
_INHERITING = ("base_clause", "class_interface_clause", "use_declaration")
_SCOPED = (
    "scoped_call_expression",
    "class_constant_access_expression",
    "scoped_property_access_expression",
)
# A bare name directly in one of these is a constant.
_HOLDING_VALUES = (
    *("argument", "binary_expression", "unary_op_expression", "parenthesized_expression"),
    *("array_element_initializer", "assignment_expression", "augmented_assignment_expression"),
    *("conditional_expression", "return_statement", "echo_statement", "sequence_expression"),
    *("subscript_expression", "case_statement", "cast_expression", "require_expression"),
    *("require_once_expression", "include_expression", "include_once_expression", "arrow_function"),
    *("simple_parameter", "property_element", "const_element", "match_conditional_expression"),
    *("match_condition_list", "match_default_expression", "foreach_statement", "print_intrinsic"),
)
_NAMING = ("function_call_expression", "object_creation_expression", *_INHERITING, *_SCOPED)


class Use(NamedTuple):
    # What PHP tries, in order.
    names: tuple[Name, ...]
    start: int
    end: int
    # For a member: whether a subclass cannot be meant, and whether it is called on the class.
    is_exact: bool = True
    is_static: bool = False

    def spot(self, source: PluginSource, file: str) -> Spot:
        root = source.root(file)
        return Spot(file, root.descendant_for_byte_range(self.start, self.end) or root)


@lru_cache(maxsize=4096)
def uses_in(content: bytes) -> list[Use]:
    """None in a file that does not parse, since its tree is then a guess."""
    root = tree.parse(content)
    if root.has_error:
        return []
    scopes = scopes_of(content)
    receivers, found = Receivers(scopes), list[Use]()
    for node in tree.find_all(root, *_NAMING, *tree.METHOD_CALLS):
        found += _uses_of(node, scopes, receivers)
    for node in tree.find_inside(root, _HOLDING_VALUES, NAMES):
        if _is_a_constant(node):
            found += _named("constant", node, scopes)
    return sorted(found, key=lambda use: use.start)


def _named(kind: Kind, node: Node, scopes: Scopes) -> Iterator[Use]:
    if node.type in NAMES and written(node).lstrip("\\").lower() not in _KEYWORDS:
        yield Use(scopes.resolve(kind, node), node.start_byte, node.end_byte)


def _uses_of(node: Node, scopes: Scopes, receivers: Receivers) -> Iterator[Use]:
    first = node.children[0]
    if node.type == "function_call_expression":
        yield from _named("function", first, scopes)
    elif node.type in tree.METHOD_CALLS:
        member = node.child_by_field_name("name")
        if member and member.type == "name" and (receiver := receivers.of(first)):
            name = Name("method", written(member), receiver.name)
            yield Use((name,), member.start_byte, member.end_byte, receiver.is_exact)
    elif node.type not in _SCOPED:
        for child in node.named_children:
            yield from _named("class", child, scopes)
    elif (
        written(member := node.child_by_field_name("name") or node.children[-1]).lower() != "class"
    ):
        yield from _named("class", first, scopes)
        if member.type == "name" and (owner := scopes.class_named(first)):
            kind: Kind = "method" if node.type == "scoped_call_expression" else "class constant"
            is_exact = written(first).lower() not in ("static", "$this")
            name = Name(kind, written(member), owner)
            yield Use((name,), member.start_byte, member.end_byte, is_exact, is_static=True)


def _is_a_constant(node: Node) -> bool:
    parent, text = node.parent or node, written(node)
    if text.startswith("__") and text.endswith("__"):
        return False
    if parent.type == "subscript_expression" and (outer := parent.parent):
        # In "$a[key]" it is a string.
        return outer.type not in ("encapsed_string", "heredoc_body", "shell_command_expression")
    before, after = node.prev_sibling, node.next_sibling
    is_label = parent.type in ("argument", "const_element") and after and after.type in (":", "=")
    return not is_label and not (before and before.type == "instanceof")
