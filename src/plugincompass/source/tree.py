"""Parsing PHP and JavaScript, and finding one's way in the tree."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

import tree_sitter_javascript
import tree_sitter_php
from tree_sitter import Language, Node, Parser, Query, QueryCursor

FUNCTIONS = ("function_definition", "method_declaration", "anonymous_function", "arrow_function")
CLASSES = ("class_declaration", "interface_declaration", "trait_declaration", "enum_declaration")
STRINGS = ("string", "encapsed_string", "heredoc", "nowdoc")
METHOD_CALLS = ("member_call_expression", "nullsafe_member_call_expression")
CALLS = ("function_call_expression", "scoped_call_expression", *METHOD_CALLS)
PHP = Language(tree_sitter_php.language_php())
_JAVASCRIPT = Language(tree_sitter_javascript.language())
_BLOCKS = ("program", "compound_statement", "colon_block", "case_statement", "default_statement")


def parse(content: bytes, *, is_php: bool = True) -> Node:
    """Cached by content, so that a re-test parses only the files that changed."""
    return _parse(content, is_php)


@lru_cache(maxsize=512)
def _parse(content: bytes, is_php: bool) -> Node:
    return Parser(PHP if is_php else _JAVASCRIPT).parse(content).root_node


def text(node: Node | None) -> str:
    """Latin-1 maps each byte to itself, so a file in any encoding comes back unchanged."""
    return (node.text or b"").decode("latin-1") if node else ""


def line_of(node: Node) -> int:
    return node.start_point.row + 1


def within(node: Node, *types: str, stop_at: tuple[str, ...] = ()) -> Iterator[Node]:
    ahead = node.children[::-1]
    while ahead:
        child = ahead.pop()
        if child.type in types:
            yield child
        if child.type not in stop_at:
            ahead += child.children[::-1]


def find_all(root: Node, *types: str) -> list[Node]:
    """As `within`, for PHP, and many times quicker on a whole file."""
    found = QueryCursor(_query(types)).captures(root).get("found", [])
    return sorted(found, key=lambda node: node.start_byte)


@cache
def _query(types: tuple[str, ...]) -> Query:
    return Query(PHP, f"[{' '.join(f'({name})' for name in types)}] @found")


def find_inside(root: Node, parents: tuple[str, ...], types: tuple[str, ...]) -> list[Node]:
    """The nodes of these types that are directly in one of those, in no order."""
    return QueryCursor(_query_inside(parents, types)).captures(root).get("found", [])


@cache
def _query_inside(parents: tuple[str, ...], types: tuple[str, ...]) -> Query:
    children = " ".join(f"({name})" for name in types)
    return Query(PHP, " ".join(f"({parent} [{children}] @found)" for parent in parents))


def enclosing(node: Node, *types: str) -> Node | None:
    parent = node.parent
    while parent and parent.type not in types:
        parent = parent.parent
    return parent


def statement_of(node: Node) -> Node:
    """The nearest statement that another can be put beside."""
    while node.parent and node.parent.type not in _BLOCKS:
        node = node.parent
    return node


def name_of(declaration: Node) -> str:
    return text(declaration.child_by_field_name("name"))


def called_name(call: Node) -> str:
    """In lower case and without its namespace, as PHP compares it."""
    name = call.child_by_field_name("function") or call.child_by_field_name("name")
    return text(name).rpartition("\\")[2].lower()


def calls(node: Node, *names: str) -> list[Node]:
    return [call for call in within(node, "function_call_expression") if called_name(call) in names]


def arguments(call: Node) -> list[Node]:
    listed = call.child_by_field_name("arguments")
    given = listed.named_children if listed else []
    return [argument.named_children[-1] for argument in given if argument.type == "argument"]


def argument(call: Node, position: int) -> Node | None:
    given = arguments(call)
    return given[position] if position < len(given) else None


def string_value(node: Node | None) -> str | None:
    """What a quoted string holds. None for anything else, and if it has a variable in it."""
    if not node or node.type not in ("string", "encapsed_string"):
        return None
    if any(part.type not in ("string_content", "escape_sequence") for part in node.named_children):
        return None
    quoted = (node.text or b"").decode(errors="replace").lstrip("bB")
    return re.sub(rf"\\([\\{quoted[0]}])", r"\1", quoted[1:-1])


def last_part(name: str) -> str:
    """A function's or method's name without its namespace or class."""
    return re.split(r"::|\\", name)[-1]


def php_string(value: str) -> str:
    escaped = re.sub(r"([\\'])", r"\\\1", value.encode(errors="surrogateescape").decode("latin-1"))
    return f"'{escaped}'"
