"""A value with the keys and lists that the plugin's code looks for."""

import json
import re
from functools import partial
from typing import Any

from tree_sitter import Node

from plugincompass.checks.forms.sample_values import kind_of, sample_of
from plugincompass.source.inputs import described
from plugincompass.source.structure import Structure

_KINDS = {"email": "email", "url": "url", "colour": "color", "date": "date", "integer": "number"}
# By these a reply says that it failed, or that there is more to fetch.
_NOT_IN_A_WHOLE_REPLY = re.compile(r"error|fail|next|more|cursor", re.I)


def sample_with(structure: Structure, name: str, *, has_numbers: bool = False) -> Any:
    """`name` is its key. With `has_numbers`, a value is a number unless the code names its text."""
    part = partial(sample_with, has_numbers=has_numbers)
    if structure.decoded:
        inner = part(structure.decoded, name)
        return json.dumps(inner if isinstance(inner, dict | list) else {})
    keys = [key for key in structure.keys if not _NOT_IN_A_WHOLE_REPLY.search(key)]
    if keys or (structure.keys and not structure.items):
        return {key: part(structure.keys[key], key) for key in keys}
    if structure.items:
        return [part(structure.items, name)]
    read = described(name, *structure.uses)
    if choices := [one for one in read.choices if not _NOT_IN_A_WHOLE_REPLY.search(one)]:
        return choices[0]
    if read.shape == "list":
        return []
    if any(use.parent and _is_compared_with_true(use.parent) for use in structure.uses):
        return True
    kind = "id" if kind_of(name) == "id" else _KINDS.get(read.shape) or kind_of(name)
    sample = sample_of("number" if has_numbers else kind, name)
    return int(sample) if sample.isdigit() and kind != "postcode" else sample


def _is_compared_with_true(node: Node) -> bool:
    return node.type == "binary_expression" and "boolean" in (one.type for one in node.children)
