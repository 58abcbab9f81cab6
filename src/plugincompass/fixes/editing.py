"""Edits to a source file that keep its indentation and line ends."""

import re

from tree_sitter import Node

from plugincompass.plugins.bundle import Bundle
from plugincompass.source.plugin_source import is_own_code
from plugincompass.source.tree import argument, calls, parse, php_string, string_value, text

# New contents by file name.
Change = dict[str, bytes]

_PREAMBLE = ("php_tag", "declare_statement", "namespace_use_declaration", "text")
_LONGEST_ACCESS_CHECK = 150


class Source:
    def __init__(self, name: str, content: bytes) -> None:
        self.name = name
        self.content = content
        self._is_php = name.endswith(".php")
        self.root = parse(content, is_php=self._is_php)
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
        is_sound = not (self.root.has_error or parse(content, is_php=self._is_php).has_error)
        return {self.name: content} if is_sound and content != self.content else {}


def _is_access_check(node: Node) -> bool:
    asked = {string_value(argument(call, 0)) for call in calls(node, "defined")}
    return len(text(node)) < _LONGEST_ACCESS_CHECK and bool(asked & {"ABSPATH", "WPINC"})


def php_sources(plugin: Bundle, mentioning: str = "") -> list[Source]:
    wanted = mentioning.lower().encode()
    return [
        Source(name, content)
        for name, content in plugin.files.items()
        if name.endswith(".php") and is_own_code(name) and wanted in content.lower()
    ]


def source_of(plugin: Bundle, name: str) -> Source:
    return Source(name, plugin.files[name])


def main_file_from(name: str, plugin: Bundle) -> str:
    """PHP for the path of the plugin's main file, as written in the file `name`."""
    if name == plugin.main_file:
        return "__FILE__"
    return f"dirname( __FILE__, {name.count('/') + 1} ) . {php_string(f'/{plugin.main_file}')}"


def merged(sources: list[Source]) -> Change:
    return {name: content for source in sources for name, content in source.change().items()}
