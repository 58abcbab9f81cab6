"""The blocks that coverage counts: the body of each function, branch and loop."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node, Parser

from plugincompass.source import tree

_BRACES = ("compound_statement", "colon_block")
_CASES = ("case_statement", "default_statement")
_FUNCTIONS = (*tree.FUNCTIONS, "property_hook")
# Braces anywhere else only group statements, or belong to a namespace or to `declare`.
_BRANCHES = {
    "if_statement",
    "else_if_clause",
    "else_clause",
    "for_statement",
    "foreach_statement",
    "while_statement",
    "do_statement",
    "try_statement",
    "catch_clause",
    "finally_clause",
}
# Every block is inside a statement or declaration with one of these words. A table of data has none.
_KEYWORDS = re.compile(rb"\b(function|class|trait|if|for|foreach|while|try|switch)\b")
_LONGEST_HEADING = 80


class Block(NamedTuple):
    # The byte offset at which a statement can be put first in it.
    at: int
    # That of `function`, `if` or `case`.
    line: int
    first_statement_line: int
    last_line: int
    # A function's name, or a branch's heading.
    name: str
    is_function: bool
    # The position among its file's blocks of the one around it.
    parent: int | None


@lru_cache(maxsize=4)
def parse_once(content: bytes) -> Node:
    """For a pass over every file. The cache of tree.parse would hold trees that nothing needs."""
    return Parser(tree.PHP).parse(content).root_node


@lru_cache(maxsize=8192)
def blocks_of(content: bytes) -> tuple[Block, ...]:
    """In the order of the file. A file that cannot safely be changed has none."""
    if not _KEYWORDS.search(lowered := content.lower()):
        return ()
    # What follows __halt_compiler is found by its offset.
    if b"__halt_compiler" in lowered or (root := parse_once(content)).has_error:
        return ()
    is_code = _certain_code(root, content)
    bodies = filter(None, map(_body, tree.find_all(root, *_BRACES, *_CASES, "for_statement")))
    blocks: list[Block] = []
    around: list[tuple[int, int]] = []
    for owner, opener, body in sorted(bodies, key=lambda found: found[1].end_byte):
        if not is_code(at := opener.end_byte):
            continue
        while around and around[-1][1] < at:
            around.pop()
        first = opener.next_named_sibling
        while first and first.type == "comment":
            first = first.next_named_sibling
        is_function = owner.type in _FUNCTIONS
        keyword = next((c for c in owner.children if c.type == "function"), owner)
        block = Block(
            at,
            tree.line_of(keyword),
            tree.line_of(first or opener),
            body.end_point.row + 1,
            _function_name(owner) if is_function else _heading(content[owner.start_byte : at - 1]),
            is_function,
            around[-1][0] if around else None,
        )
        around.append((len(blocks), body.end_byte))
        blocks.append(block)
    return tuple(blocks)


def _body(node: Node) -> tuple[Node, Node, Node] | None:
    """What the body belongs to, the token that opens it, and the node that ends with it."""
    if node.type in _BRACES:
        owner = node.parent
        is_counted = owner and (owner.type in _BRANCHES or owner.type in _FUNCTIONS)
        return (owner, node.children[0], node) if owner and is_counted else None
    openers = (":", ";") if node.type in _CASES else (":",)
    opener = next((child for child in node.children if child.type in openers), None)
    # A label with no statement shares the body of the next.
    if opener and any(
        child.start_byte >= opener.end_byte and child.type not in ("comment", "text_interpolation")
        for child in node.named_children
    ):
        return node, opener, node
    return None


def _certain_code(root: Node, content: bytes) -> Callable[[int], bool]:
    """Where short_open_tag is off, what follows a bare `<?` is printed."""
    has_short_tags = re.search(rb"<\?(?!php|=|xml)", content, re.I)
    tags = tree.find_all(root, "php_tag")[::-1] if has_short_tags else []
    return lambda at: next((tag.text != b"<?" for tag in tags if tag.start_byte < at), True)


def _function_name(function: Node) -> str:
    if function.type == "property_hook":
        return "property hook"
    if not (name := function.child_by_field_name("name")):
        return "closure"
    owner = function.parent and function.parent.parent
    is_method = function.type == "method_declaration"
    class_name = owner.child_by_field_name("name") if owner and is_method else None
    parts = (part.text or b"" for part in (class_name, name) if part)
    return b"::".join(parts).decode(errors="replace")


def _heading(code: bytes) -> str:
    words = " ".join(code[:1000].decode(errors="replace").split())
    return words if len(words) <= _LONGEST_HEADING else f"{words[: _LONGEST_HEADING - 3]}..."
