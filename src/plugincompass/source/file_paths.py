"""Where the deployed copy hands a path to the probe, since PHP would ask no stream wrapper."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from plugincompass.source import tree

# For each function: which argument is the path, and what is done with it.
_FUNCTIONS = {
    "glob": (0, "read"),
    "realpath": (0, "read"),
    "tempnam": (0, "write"),
    "symlink": (1, "write"),
    "move_uploaded_file": (1, "write"),
}
FUNCTION_WORDS = re.compile(rf"\b(?:{'|'.join(_FUNCTIONS)})(?=\s*\()".encode())
INCLUDE_WORDS = re.compile(rb"\b(?:include|require)(?:_once)?\b")
# A plugin with neither builds no path to the content folder by hand.
FIXED_FOLDER = re.compile(rb"wp-content|PLUGINDIR")


def _routed(path: Node, use: str) -> Iterator[tuple[int, str]]:
    yield (
        path.start_byte,
        r" (static function ($path) { return \function_exists('PluginCompass\Root\routed') ? "
        rf"\PluginCompass\Root\routed($path, '{use}') : $path; }})(",
    )
    yield path.end_byte, ")"


def around_argument(name: str, call: Node) -> Iterator[tuple[int, str]]:
    position, use = _FUNCTIONS[name]
    arguments = [node for node in call.children[-1].children if node.type == "argument"]
    parts = arguments[position].children if position < len(arguments) else []
    if len(parts) == 1 and parts[0].type != "variadic_unpacking":
        yield from _routed(parts[0], use)


def around_included(word: Node) -> Iterator[tuple[int, str]]:
    if word.parent and word.parent.type == f"{tree.text(word).lower()}_expression":
        yield from _routed(word.parent.children[-1], "include")
