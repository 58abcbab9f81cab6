"""Valid values for a key, from its schema or from what the code does with it."""

import math
import random
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from rstr.xeger import Xeger

from plugincompass.checks.forms.sample_values import (
    FIRST_WORD,
    IMPOSSIBLE_DATE,
    kind_of,
    sample_of,
    token_for,
)
from plugincompass.checks.forms.structured_values import sample_with
from plugincompass.checks.inventory import Schema
from plugincompass.source.dependence import Trust
from plugincompass.source.inputs import Input

_FORMATS = {"uri": "url", "hex-color": "color", "email": "email", "ip": "ip", "date": "date"}
_FORMATS["date-time"] = "date-time"
_SHAPES = {"email": "email", "url": "url", "colour": "color", "date": "date"}
_MOST_CHOICES = 6
_FIRST_PAGE = {"page": "1", "paged": "1", "offset": "0"}


@dataclass(frozen=True)
class Value:
    sent: Any
    trust: Trust
    # The other values that are worth a call each.
    others: tuple[Any, ...] = ()


Values = dict[str, Value]


def value_for_input(read: Input) -> Value:
    kind = _SHAPES.get(read.shape) or kind_of(read.name)
    if read.structure:
        return Value(sample_with(read.structure, read.name), Trust.GUESSED)
    if read.shape == "json":
        return Value("{}", Trust.GUESSED)
    if read.shape == "list":
        return Value(read.choices[:2] or [sample_of(kind, read.name)], Trust.GUESSED)
    if read.choices:
        return Value(read.choices[0], Trust.DECLARED, tuple(read.choices[1:_MOST_CHOICES]))
    if read.name in _FIRST_PAGE:
        return Value(_FIRST_PAGE[read.name], Trust.FITTING)
    if read.shape == "integer" and kind not in ("number", "year"):
        kind = "id"
    is_known = kind not in (None, "id", "slug", "code")
    trust = Trust.FITTING if is_known else Trust.GUESSED
    return Value(sample_of(kind or "slug", read.name), trust, _hits_for(read.name))


def _hits_for(name: str) -> tuple[str, ...]:
    """A search finds our records by their first word, and a user by the administrator's name."""
    return (
        (FIRST_WORD, "admin") if re.fullmatch(r"s|q|query|term|keywords?|search\w*", name) else ()
    )


def value_for_schema(name: str, schema: Schema, read: Input | None = None) -> Value:
    for key in ("oneOf", "anyOf"):
        if (options := _listed(schema.get(key))) and isinstance(options[0], dict):
            schema = schema | options[0]
    kind = next((t for t in _listed(schema.get("type")) if t != "null"), None)
    default = schema.get("default")
    if choices := [choice for choice in _listed(schema.get("enum")) if choice is not None]:
        return Value(choices[0], Trust.DECLARED, tuple(choices[1:_MOST_CHOICES]))
    if kind == "boolean":
        return Value(not default, Trust.DECLARED, (bool(default),))
    if kind in ("integer", "number"):
        return Value(_number(name, schema, is_whole=kind == "integer"), Trust.DECLARED)
    if kind == "array" and isinstance(items := schema.get("items"), dict):
        item = value_for_schema(name, items)
        count = int(min(max(_limit(schema, "minItems", 1), 1), 20))
        return Value(([item.sent, *item.others] * count)[:count], item.trust)
    if kind == "object" and isinstance(properties := schema.get("properties"), dict):
        parts = {k: value_for_schema(k, s) for k, s in properties.items() if isinstance(s, dict)}
        least = min((part.trust for part in parts.values()), default=Trust.GUESSED)
        return Value({key: part.sent for key, part in parts.items()}, least)
    if kind in ("array", "object"):
        if read and read.structure and not default:
            return value_for_input(read)
        empty: object = [] if kind == "array" else {}
        return Value(default or empty, Trust.DECLARED if default else Trust.GUESSED)
    if read and read.choices:
        return value_for_input(read)
    if default not in (None, ""):
        return Value(default, Trust.DECLARED)
    if kind == "string":
        return Value(_text(name, schema, read), Trust.DECLARED, _hits_for(name))
    return value_for_input(read or Input(name, "either"))


def with_edges(name: str, value: Value, schema: Schema) -> Value:
    """With the least and most that the schema allows, an empty list, or a date that does not exist."""
    edges: list[Any] = []
    if "enum" in schema or isinstance(value.sent, bool):
        return value
    if isinstance(value.sent, int | float) and kind_of(name) != "id":
        is_open = schema.get("exclusiveMinimum") or schema.get("exclusiveMaximum")
        edges = (
            [] if is_open else [_limit(schema, "minimum", 0), _limit(schema, "maximum", value.sent)]
        )
    elif re.fullmatch(r"\d{4}-\d\d-\d\d", str(value.sent)):
        edges = [IMPOSSIBLE_DATE]
    elif isinstance(value.sent, list) and not _limit(schema, "minItems", 0):
        edges = [[]]
    return replace(value, others=(*value.others, *(edge for edge in edges if edge != value.sent)))


def variations(values: Values) -> Iterator[tuple[str, Values]]:
    """One value changed at a time, with a label for each."""
    for turn in range(_MOST_CHOICES):
        for name, value in values.items():
            for other in value.others[turn : turn + 1]:
                yield f" with {name}={str(other)[:40]}", values | {name: Value(other, value.trust)}


def other_guesses(values: Values) -> Values:
    """With a second value for each that we could only guess, and with no two numbers alike."""
    others = dict(values)
    for place, (name, value) in enumerate(values.items()):
        if value.trust is Trust.GUESSED and isinstance(value.sent, str):
            others[name] = Value("2" if value.sent == "1" else "1", value.trust)
        elif value.trust is Trust.FITTING and value.sent == sample_of("number", name):
            others[name] = Value(str(int(value.sent) + place), value.trust)
    return others


def trust_by_key(values: Mapping[str, Value]) -> dict[str, Trust]:
    """Code reads settings[colour] by its last key."""
    return {re.split(r"\[", name)[-1].rstrip("]"): value.trust for name, value in values.items()}


def nested(values: Mapping[str, Value]) -> dict[str, Any]:
    """As PHP reads names such as settings[colour]."""
    data: dict[str, Any] = {}
    for name, value in values.items():
        *outer, last = re.findall(r"[^\[\]]+", name) or [name]
        place = data
        for key in outer:
            place[key] = dict(place[key]) if isinstance(place.get(key), dict) else {}
            place = place[key]
        place[last] = value.sent
    return data


def _listed(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else [] if value is None else [value]


def _limit(schema: Schema, key: str, default: float) -> float:
    value = schema.get(key)
    return value if isinstance(value, int | float) and not isinstance(value, bool) else default


def _number(name: str, schema: Schema, *, is_whole: bool) -> float:
    least, most = _limit(schema, "minimum", -math.inf), _limit(schema, "maximum", math.inf)
    gap = 1 if is_whole else min(1, (most - least) / 4)
    least += gap if schema.get("exclusiveMinimum") else 0
    most -= gap if schema.get("exclusiveMaximum") else 0
    usual = 1 if kind_of(name) == "id" or name in ("page", "paged") else 3
    value = min(max(_limit(schema, "default", 0) or usual, least), most)
    if (step := _limit(schema, "multipleOf", 0)) > 0:
        value = math.ceil(value / step) * step
        value -= step if value > most else 0
    return math.ceil(value) if is_whole else value


def _text(name: str, schema: Schema, read: Input | None) -> str:
    if schema.get("format") == "uuid":
        return "3f2b8c1e-5d4a-4b6f-9a7c-1e2d3c4b5a69"
    kind = _FORMATS.get(str(schema.get("format"))) or (read and _SHAPES.get(read.shape))
    text = sample_of(kind or kind_of(name) or "slug", name)
    text = text.ljust(int(min(_limit(schema, "minLength", 0), 2000)), "a")
    text = text[-int(_limit(schema, "maxLength", len(text))) :]
    pattern = schema.get("pattern")
    return matching(pattern, text, token_for(name)) if isinstance(pattern, str) else text


def matching(pattern: str, *tries: str) -> str:
    """The first try that matches, or else something that does. PHP has syntax that Python lacks."""
    with suppress(re.error, LookupError, ValueError):
        made = (Xeger(random.Random(seed)).xeger(pattern) for seed in range(10))
        for texts in (tries, made):
            for text in texts:
                if text.isprintable() and text.strip() and re.fullmatch(pattern, text):
                    return text
    return tries[0]
