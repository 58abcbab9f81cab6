"""The texts in a request's data, by name, however deep they lie.

Scripts often pack a form into one field, as JSON or as a query. Those are opened too.
"""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlencode

from plugincompass.checks.site.request import Pairs, ScenarioData

_PARTS = ("fields", "data", "json", "input")
_PACKED_QUERY = re.compile(r"[\w%.-]+=[\w%.+*~!'()-]*(&[\w%.-]+=[\w%.+*~!'()-]*)+")


def texts_of_request(written: ScenarioData) -> dict[str, str]:
    found: dict[str, str] = {}
    rewritten(written, found.setdefault)
    return found


def with_texts(written: ScenarioData, texts: Mapping[str, str]) -> ScenarioData:
    return rewritten(written, lambda name, text: texts.get(name, text))


def rewritten(written: ScenarioData, change: Callable[[str, str], str]) -> ScenarioData:
    """`change` is given each text's name and the text."""
    return written | {
        part: _changed(written[part], "", change) for part in _PARTS if part in written
    }


def _changed(value: Any, name: str, change: Callable[[str, str], str]) -> Any:
    def inner(key: object, item: Any) -> Any:
        return _changed(item, f"{name}[{key}]" if name else str(key), change)

    if isinstance(value, dict):
        return {key: inner(key, item) for key, item in value.items()}
    if isinstance(value, list):
        return [inner(key, item) for key, item in enumerate(value)]
    if not isinstance(value, str):
        return value
    if _PACKED_QUERY.fullmatch(value):
        pairs = parse_qsl(value, keep_blank_values=True)
        new = [(key, inner(key, item)) for key, item in pairs]
        return value if new == pairs else urlencode(new)
    with suppress(ValueError, RecursionError):
        if value.startswith(("{", "[")) and (packed := json.loads(value)):
            unpacked = _changed(packed, name, change)
            return value if unpacked == packed else json.dumps(unpacked)
    return change(name, value)


def as_data(pairs: Pairs) -> dict[str, Any]:
    """A form's fields as a scenario's `data`, in which no name can stand twice."""
    data: dict[str, Any] = {}
    counts: dict[str, int] = {}
    for name, value in pairs:
        start, is_list, rest = name.partition("[]")
        if is_list:
            counts[start] = counts.get(start, -1) + 1
            name = f"{start}[{counts[start]}]{rest}"
        data[name] = value
    return data
