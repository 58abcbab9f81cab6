"""Parsing JSON or YAML into nodes, which keep each value's spelling and line."""

import json
import re

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from plugincompass.models.request import MAX_SPEC_BYTES

_JSON_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[^\s,:\[\]{}]+|[\[\]{}\n]')
# What comes with text that was copied from a chat or a web page, and is easy to overlook.
_PASTED = {
    r"^```": "is a Markdown fence. Remove it, and any other",
    r"^[ -]*(?:\w+:)?\xa0": "has a no-break space. Replace each one with an ordinary space",
}


class SpecMistake(Exception):
    def __init__(self, line: int, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.line, self.cause, self.remedy = line, cause, remedy

    @classmethod
    def at(cls, node: Node, cause: str, remedy: str) -> "SpecMistake":
        return cls(node.start_mark.line + 1, cause, remedy)


def parse(text: str, *, is_json: bool) -> Node | None:
    """JSON is tried first: YAML parsers refuse its tabs and split its surrogate pairs."""
    if not text.strip():
        return None
    try:
        json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        if not is_json:
            return _parse_yaml(text)
        raise SpecMistake(
            error.lineno,
            f"not valid JSON at column {error.colno} ({error.msg})",
            "Check the commas, brackets and double quotes. JSON has no comments or final commas.",
        ) from error
    return _nodes_of_valid_json(text)


def _nodes_of_valid_json(text: str) -> Node:
    open_nodes: list[Node] = [SequenceNode("", [])]
    line = 0
    for match in _JSON_TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            line += 1
        elif token in ("]", "}"):
            closed = open_nodes.pop()
            if token == "}":
                closed.value = list(zip(closed.value[::2], closed.value[1::2], strict=True))
        else:
            mark = yaml.Mark("", match.start(), line, 0, None, 0)
            node: Node
            if token in ("[", "{"):
                node = (SequenceNode if token == "[" else MappingNode)("", [], mark)
            elif token.startswith('"'):
                node = ScalarNode("", json.loads(token), mark, style='"')
            else:
                node = ScalarNode("", token, mark)
            open_nodes[-1].value.append(node)
            if not isinstance(node, ScalarNode):
                open_nodes.append(node)
    root: Node = open_nodes[0].value[0]
    return root


def _parse_yaml(text: str) -> Node | None:
    try:
        # The C loader crashes on deep nesting, where this one raises.
        root: Node | None = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        start = error.context_mark
        context = f"{error.context} from line {start.line + 1}: " if start else ""
        raise SpecMistake(
            error.problem_mark.line + 1 if error.problem_mark else 1,
            f"not valid YAML ({context}{error.problem})",
            _remedy_for_yaml(text),
        ) from error
    except yaml.reader.ReaderError as error:
        raise SpecMistake(
            text.count("\n", 0, error.position) + 1,
            "there is a control character",
            "Remove it, and save the file as UTF-8 text.",
        ) from error
    if root is not None:
        _expanded_size(root, {})
    return root


def _remedy_for_yaml(text: str) -> str:
    for pattern, remedy in _PASTED.items():
        if found := re.search(pattern, text, re.MULTILINE):
            line = text.count("\n", 0, found.start()) + 1
            return f"Line {line} {remedy}."
    return "Indent with spaces, not tabs, and put quotes around text with : # [ { or * in it."


def _expanded_size(node: Node, sizes: dict[Node, int]) -> int:
    """Measure what the aliases would expand to, without expanding them."""
    if isinstance(node, ScalarNode):
        return len(node.value) + 1
    if node not in sizes:
        # Stands until the node is measured, so a node that holds itself is over the limit.
        sizes[node] = MAX_SPEC_BYTES
        pairs = node.value if isinstance(node, MappingNode) else [node.value]
        sizes[node] = 1 + sum(_expanded_size(child, sizes) for pair in pairs for child in pair)
        if sizes[node] > MAX_SPEC_BYTES:
            raise SpecMistake.at(
                node, "its aliases expand past the limit of 2 MB", "Use fewer nested aliases."
            )
    return sizes[node]
