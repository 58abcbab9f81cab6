"""Small bugs that can be planted in a plugin.

One copy holds them all, each behind a switch that also tells when its code was reached. Text is only
inserted within a line, so every line keeps its number.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tree_sitter import Node

from plugincompass.plugins.bundle import Bundle
from plugincompass.source import tree
from plugincompass.source.plugin_source import is_own_code

_GUARD = re.compile(r"(current_)?user_can|check_(ajax|admin)_referer|wp_verify_nonce")
_WRITE = re.compile(
    r"(add|update|delete)_((site_)?option|(post|user|term|comment)_meta)|wp_schedule_(single_)?event"
    r"|wp_(insert|update|delete|trash)_(post|user|comment|term)|wp_set_(object|post)_terms"
)
_TABLE_WRITES = ("insert", "update", "delete", "replace")
# Flipping these only keeps a file from loading, which anything would notice.
_LOADING = re.compile(r"(\bdefined|(function|class|method)_exists)\s*\(", re.I)
# PHP takes no call inside these.
_CONSTANT = (
    *("const_declaration", "property_declaration", "formal_parameters", "attribute_list"),
    *(
        "static_variable_declaration",
        "declare_statement",
        "enum_case",
        "encapsed_string",
        "heredoc",
    ),
)
_NUMBER_PLACES = ("binary_expression", "assignment_expression", "augmented_assignment_expression")


@dataclass(frozen=True)
class Bug:
    file: str
    line: int
    change: str
    # The bytes that it encloses, and what comes between the switch and them.
    start: int
    end: int
    between: str


def bugs_in(plugin: Bundle) -> list[Bug]:
    own = (file for file in sorted(plugin.files) if file.endswith(".php") and is_own_code(file))
    return [bug for file in own for bug in _bugs_in_file(file, plugin.files[file])]


def _bugs_in_file(file: str, content: bytes) -> Iterator[Bug]:
    root = tree.parse(content)
    if root.has_error or b"__halt_compiler" in content.lower():
        return
    kinds = ("if_statement", "else_if_clause", "conditional_expression", "integer", *tree.CALLS)
    for node in tree.find_all(root, *kinds):
        if not tree.enclosing(node, *_CONSTANT) and (found := _bug_at(node)):
            part, change, between = found
            yield Bug(file, tree.line_of(part), change, part.start_byte, part.end_byte, between)


def _bug_at(node: Node) -> tuple[Node, str, str] | None:
    if node.type == "integer":
        is_worked_with = node.parent and node.parent.type in _NUMBER_PLACES
        # A variable that starts at 0 is mostly set again before it is read.
        is_start = node.parent and node.parent.type == "assignment_expression" and node.text == b"0"
        if (
            is_worked_with
            and not is_start
            and re.fullmatch(r"0|[1-9]\d{0,8}", number := tree.text(node))
        ):
            other = int(number) + 1
            return node, f"{number} became {other} in {_quoted(node.parent)}", f"? {other} :"
    elif node.type in tree.CALLS:
        if what := _dropped(node):
            return node, f"the {what} {_quoted(node)} was dropped", "? true :"
    elif (condition := node.child_by_field_name("condition")) and node.child_by_field_name("body"):
        is_bracketed = node.type != "conditional_expression"
        inner = [c for c in condition.named_children if c.type != "comment"]
        part = inner[0] if is_bracketed and inner else condition
        if not _LOADING.search(tree.text(part)):
            return part, f"the condition {_quoted(part)} was flipped", "xor"
    return None


def _dropped(call: Node) -> str | None:
    name = tree.called_name(call)
    if tree.text(call.child_by_field_name("arguments")).replace(" ", "") == "(...)":
        return None
    if call.type != "function_call_expression":
        is_table = "wpdb" in tree.text(call.child_by_field_name("object"))
        return "write" if is_table and name in _TABLE_WRITES else None
    kinds = {"guard": _GUARD.fullmatch(name), "write": _WRITE.fullmatch(name)}
    return "mail" if name == "wp_mail" else next((k for k, is_it in kinds.items() if is_it), None)


def _quoted(node: Node | None) -> str:
    code = " ".join((node.text or b"").decode(errors="replace").split()) if node else ""
    return f"`{code if len(code) <= 80 else f'{code[:77]}...'}`"


def with_bugs(plugin: Bundle, bugs: list[Bug]) -> Bundle:
    """Each is known to the site by its place in the list."""
    files = dict(plugin.files)
    for file in {bug.file for bug in bugs}:
        # At one offset, brackets close before others open, and the outer one opens first.
        texts: list[tuple[int, int, str]] = []
        for id, bug in ((id, bug) for id, bug in enumerate(bugs) if bug.file == file):
            name = r"\PluginCompass\is_planted"
            switch = rf"(\function_exists('{name}') && {name}({id}))"
            texts += [(bug.start, bug.start - bug.end, f"({switch} {bug.between} (")]
            texts += [(bug.end, -len(files[file]) - 1, "))")]
        pieces, done = [], 0
        for at, _, text in sorted(texts, key=lambda one: one[:2]):
            pieces += [files[file][done:at], text.encode()]
            done = at
        files[file] = b"".join([*pieces, files[file][done:]])
    return replace(plugin, files=files)
