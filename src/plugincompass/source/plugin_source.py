"""Questions about a plugin's PHP. A file is parsed only if it holds the word that is looked for."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from plugincompass.plugins.bundle import Bundle
from plugincompass.source import tree

# Folders such as lib/ and third-party/ hold a plugin's own code as often as not.
_NOT_OWN_CODE = re.compile(
    r"(^|/)(vendor([-_](prefixed|scoped|build))?|node_modules|jetpack_vendor|lib/packages"
    r"|freemius|action-scheduler|plugin-update-checker[-\d.]*|cmb2|carbon-fields|redux-?core"
    r"|redux-framework|codestar-framework|tgm-?pa|tgm-plugin-activation|wp-background-processing"
    r"|appsero|phpmailer|tcpdf|dompdf|htmlpurifier|tests?|stubs?)/"
    r"|(^|/)(class-tgm-plugin-activation|wp-async-request|wp-background-process|parsedown"
    r"|simple_html_dom|mobile_detect|edd_sl_plugin_updater)\.php$",
    re.I,
)
# The bytes before and after a word. They spare us parsing the files where it is part of another.
_AROUND_A_NAME = re.compile(rb"\W{0,2}")
_AROUND_A_STRING = re.compile(rb"""['"\\:]['"]""")

# In `}, explode( … ) );` the line's code is the call, and not the closure that ends before it.
_LEAD = re.compile(rb"""^\s*([})\]][})\],\s]*(?=[\w$(\['"]))?""")


class Spot(NamedTuple):
    file: str
    node: Node

    @property
    def line(self) -> int:
        return tree.line_of(self.node)


def is_own_code(file: str) -> bool:
    """False for bundled libraries, and for tests."""
    return not _NOT_OWN_CODE.search(file)


class PluginSource:
    def __init__(self, plugin: Bundle) -> None:
        self.plugin = plugin
        self._functions: dict[str, dict[str, list[Node]]] = {}

    @cached_property
    def php_files(self) -> list[str]:
        """The plugin's own come before libraries, and those near its root first."""
        names = (name for name in self.plugin.files if name.endswith(".php"))
        return sorted(names, key=lambda name: (not is_own_code(name), name.count("/")))

    @cached_property
    def templates(self) -> list[str]:
        """The plugin's own files that declare no function, and read the query."""
        own = ((f, self.plugin.files[f]) for f in self.php_files if is_own_code(f))
        return [
            f
            for f, code in own
            if re.search(rb"\$_(GET|REQUEST)", code) and b"function " not in code
        ]

    def root(self, file: str) -> Node:
        return tree.parse(self.plugin.files[file])

    def _occurrences(
        self, words: str, around: re.Pattern[bytes] | None = None
    ) -> Iterator[tuple[Spot, int]]:
        """The smallest node around each occurrence outside comments, and the line."""
        needle = words.encode(errors="replace")
        for file in self.php_files if needle else ():
            content, at = self.plugin.files[file], -1
            while (at := content.find(needle, at + 1)) >= 0:
                end = at + len(needle)
                if around and not around.fullmatch(content[at - 1 : at] + content[end : end + 1]):
                    continue
                node = self.root(file).descendant_for_byte_range(at, at + len(needle))
                if node and node.type != "comment":
                    below = content.count(b"\n", node.start_byte, at)
                    yield Spot(file, node), tree.line_of(node) + below

    def nodes_holding(self, words: str) -> Iterator[Spot]:
        return (spot for spot, _ in self._occurrences(words))

    def lines_holding(self, words: str) -> Iterator[tuple[str, int]]:
        return ((spot.file, line) for spot, line in self._occurrences(words))

    def find_text(self, *texts: str) -> tuple[str, int] | None:
        """The first file and line of code or markup that holds a text, trying each in turn."""
        return next((place for words in texts for place in self.lines_holding(words)), None)

    def strings(self, name: str) -> Iterator[Spot]:
        """The string literals that give this name, alone or after a namespace or class."""
        for (file, node), _ in self._occurrences(name, _AROUND_A_STRING):
            literal = node if node.type in tree.STRINGS else node.parent
            value = tree.string_value(literal)
            if literal and value and name in (value, tree.last_part(value)):
                yield Spot(file, literal)

    def identifiers(self, name: str) -> Iterator[Spot]:
        """Each use or declaration of a function, method, class or constant of this name."""
        for spot, _ in self._occurrences(name, _AROUND_A_NAME):
            if spot.node.type == "name" and tree.text(spot.node) == name:
                yield spot

    def calls(self, *functions: str) -> Iterator[Spot]:
        for function in functions:
            for file, node in self.identifiers(function):
                callee = (
                    node.parent if node.parent and node.parent.type == "qualified_name" else node
                )
                if callee.parent and callee.parent.type == "function_call_expression":
                    yield Spot(file, callee.parent)

    def calls_naming(self, name: str, *functions: str) -> Iterator[Spot]:
        """The calls of these functions that have this string among their arguments."""
        for file, literal in self.strings(name):
            call = tree.enclosing(literal, *tree.CALLS)
            if call and tree.called_name(call) in functions:
                yield Spot(file, call)

    def declarations(self, name: str, *types: str) -> Iterator[Spot]:
        for file, node in self.identifiers(name):
            parent = node.parent
            if parent and parent.type in types and parent.child_by_field_name("name") == node:
                yield Spot(file, parent)

    def functions_named(self, name: str) -> Iterator[Spot]:
        """The functions and methods of this name, in any capitals."""
        for file in self._files_by_function.get(name.lower().encode(errors="replace"), ()):
            for node in self._declared_in(file).get(name.lower(), ()):
                yield Spot(file, node)

    def functions_in(self, file: str, name: str) -> list[Spot]:
        return [Spot(file, node) for node in self._declared_in(file).get(name.lower(), ())]

    @cached_property
    def _files_by_function(self) -> dict[bytes, dict[str, None]]:
        """Which files are worth parsing for a name: those where it follows the word function."""
        files: defaultdict[bytes, dict[str, None]] = defaultdict(dict)
        for file in self.php_files:
            for rest in self.plugin.files[file].split(b"function ")[1:]:
                files[rest[:100].partition(b"(")[0].strip(b" &\t").lower()][file] = None
        return files

    def _declared_in(self, file: str) -> dict[str, list[Node]]:
        if file not in self._functions:
            named = self._functions[file] = defaultdict(list)
            for node in tree.find_all(self.root(file), "function_definition", "method_declaration"):
                named[tree.name_of(node).lower()].append(node)
        return self._functions[file]

    def node_at(self, file: str | None, line: int | None) -> Node | None:
        """The innermost node at the start of a line's code."""
        if not (file and line and file.endswith(".php") and file in self.plugin.files):
            return None
        lines = self.plugin.files[file].split(b"\n", line)
        if len(lines) < line:
            return None
        point = (line - 1, len(lines[line - 1]) - len(_LEAD.sub(b"", lines[line - 1])))
        return self.root(file).descendant_for_point_range(point, point)

    def function_at(self, file: str, line: int) -> Node | None:
        """The one function or closure whose header is on this line."""
        if not (file.endswith(".php") and file in self.plugin.files):
            return None
        found, ahead = [], [self.root(file)]
        while ahead:
            node = ahead.pop()
            parameters = node.child_by_field_name("parameters")
            if node.type in tree.FUNCTIONS and parameters and line <= tree.line_of(parameters):
                found.append(node)
            ahead += (c for c in node.children if c.start_point.row < line <= c.end_point.row + 1)
        return found[0] if len(found) == 1 else None
