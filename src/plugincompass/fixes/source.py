"""A source file as a syntax tree, with edits that keep its indentation and line ends."""

import re
from collections.abc import Iterator

import tree_sitter_javascript
import tree_sitter_php
from tree_sitter import Language, Node, Parser

from plugincompass.plugins.bundle import Bundle

# New contents by file name.
Change = dict[str, bytes]

FUNCTIONS = ("function_definition", "method_declaration", "anonymous_function", "arrow_function")
_BLOCKS = ("program", "compound_statement", "colon_block", "case_statement", "default_statement")
_PREAMBLE = ("php_tag", "declare_statement", "namespace_use_declaration", "text")
_PHP = Language(tree_sitter_php.language_php())
_JAVASCRIPT = Language(tree_sitter_javascript.language())


def text(node: Node | None) -> str:
    """Latin-1 maps each byte to itself, so a file in any encoding comes back unchanged."""
    return (node.text or b"").decode("latin-1") if node else ""


def within(node: Node, *types: str, stop_at: tuple[str, ...] = ()) -> Iterator[Node]:
    ahead = node.children[::-1]
    while ahead:
        child = ahead.pop()
        if child.type in types:
            yield child
        if child.type not in stop_at:
            ahead += child.children[::-1]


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


def called_name(call: Node) -> str:
    name = call.child_by_field_name("function") or call.child_by_field_name("name")
    return text(name).rpartition("\\")[2].lower()


def calls(node: Node, *names: str) -> list[Node]:
    return [call for call in within(node, "function_call_expression") if called_name(call) in names]


def arguments(call: Node) -> list[Node]:
    listed = call.child_by_field_name("arguments")
    return (
        [a.named_children[-1] for a in listed.named_children if a.type == "argument"]
        if listed
        else []
    )


def php_string(value: str) -> str:
    return (
        "'"
        + re.sub(r"([\\'])", r"\\\1", value.encode(errors="surrogateescape").decode("latin-1"))
        + "'"
    )


class Source:
    def __init__(self, name: str, content: bytes) -> None:
        self.name = name
        self.content = content
        self._parser = Parser(_PHP if name.endswith(".php") else _JAVASCRIPT)
        self.root = self._parser.parse(content).root_node
        self._newline = "\r\n" if b"\r\n" in content else "\n"
        first_indent = re.search(rb"^( {2,}|\t)[^\s*]", content, re.M)
        self._unit = first_indent[1].decode() if first_indent else "\t"
        self._edits: list[tuple[int, int, str]] = []

    def indent_at(self, node: Node) -> str:
        line = self.content[self.content.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte]
        return line[: len(line) - len(line.lstrip(b" \t"))].decode()

    def lines(self, code: str, indent: str = "") -> str:
        """`code` is written with tabs and newlines. Its first line continues the current one."""
        first, *rest = code.replace("\t", self._unit).split("\n")
        return self._newline.join([first, *(indent + line if line else "" for line in rest)])

    def splice(self, start: int, end: int, new: str) -> None:
        if (start, end, new) not in self._edits:
            self._edits.append((start, end, new))

    def replace(self, node: Node, new: str) -> None:
        self.splice(node.start_byte, node.end_byte, new)

    def insert_before(self, statement: Node, code: str) -> None:
        indent = self.indent_at(statement)
        self.splice(
            statement.start_byte, statement.start_byte, self.lines(f"{code}\n", indent) + indent
        )

    def insert_after(self, statement: Node, code: str) -> None:
        end, following = statement.end_byte, statement.next_sibling
        # A comment on the same line stays with its statement.
        if (
            following
            and following.type == "comment"
            and following.start_point.row == statement.end_point.row
        ):
            end = following.start_byte + len(text(following).rstrip())
        self.splice(end, end, self.lines(f"\n{code}", self.indent_at(statement)))

    def insert_at_top(self, code: str) -> None:
        """After the header, declare, namespace, imports and ABSPATH check: where code may start."""
        last, ahead = self.root.children[0], self.root.children
        while ahead:
            node, ahead = ahead[0], ahead[1:]
            if (
                body := node.child_by_field_name("body")
                if node.type == "namespace_definition"
                else None
            ):
                last, ahead = body.children[0], body.children[1:]
            elif node.type == "comment" and "plugin name:" not in text(node).lower():
                continue
            elif node.type in (*_PREAMBLE, "comment", "namespace_definition") or _is_access_check(
                node
            ):
                last = node
            else:
                break
        following = last.next_sibling
        is_crowded = following and following.start_point.row == last.end_point.row
        self.insert_after(last, f"\n{code}" + ("\n" if is_crowded else ""))

    def change(self) -> Change:
        """Nothing, unless there are edits and the file parses both before and after."""
        content = self.content
        for _, (start, end, new) in sorted(
            enumerate(self._edits), key=lambda e: (e[1][:2], e[0]), reverse=True
        ):
            content = content[:start] + new.encode("latin-1") + content[end:]
        is_sound = not (self.root.has_error or self._parser.parse(content).root_node.has_error)
        return {self.name: content} if is_sound and content != self.content else {}


def _is_access_check(node: Node) -> bool:
    return bool(re.fullmatch(r"(?s)(if)?\W*defined\W+(ABSPATH|WPINC)\b.{0,120}", text(node)))


def php_sources(plugin: Bundle, mentioning: str = "") -> list[Source]:
    wanted = re.compile(mentioning.encode(), re.I)
    return [
        Source(name, content)
        for name, content in plugin.files.items()
        if name.endswith(".php") and "vendor/" not in name and wanted.search(content)
    ]


def source_of(plugin: Bundle, name: str) -> Source:
    return Source(name, plugin.files[name])


def merged(sources: list[Source]) -> Change:
    return {name: content for source in sources for name, content in source.change().items()}
