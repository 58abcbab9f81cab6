"""Values fit their schemas, and survive being written into a block."""

import json
import random
import re

from plugincompass.checks.explore.content import block_text
from plugincompass.checks.explore.values import Value, nested, value_for_schema
from plugincompass.source.dependence import Trust


def test_a_number_keeps_to_its_limits():
    rng = random.Random(1)
    for _ in range(300):
        least, step = rng.randint(-50, 50), rng.randint(1, 5)
        most = least + rng.randint(8, 40)
        limits = {"minimum": least, "maximum": most, "multipleOf": step, "exclusiveMinimum": True}
        number = value_for_schema("size", {"type": "integer", **limits}).sent
        assert least < number <= most
        assert number % step == 0


def test_nested_schemas_are_followed():
    code = {"type": "string", "pattern": r"^[A-Z]{2}-\d{3}$"}
    row = {"type": "object", "properties": {"code": code, "kind": {"enum": ["a", "b"]}}}
    value = value_for_schema("rows", {"type": "array", "items": row, "minItems": 2})
    assert (len(value.sent), value.sent[0]["kind"], value.trust) == (2, "a", Trust.DECLARED)
    assert re.fullmatch(code["pattern"], value.sent[0]["code"])


def test_an_object_of_unknown_shape_is_a_guess():
    assert value_for_schema("settings", {"type": "object"}).trust is Trust.GUESSED


def test_bracketed_names_are_nested():
    values = {name: Value(1, Trust.FITTING) for name in ("a[b]", "a[c][d]")}
    assert nested(values) == {"a": {"b": 1, "c": {"d": 1}}}


def test_no_value_ends_a_blocks_comment():
    rng = random.Random(1)
    for _ in range(300):
        text = "".join(rng.choices('-<>"\\/ a}', k=8))
        inner = block_text("a/b", {"text": Value(text, Trust.FITTING)})[len("<!-- wp:a/b ") : -5]
        assert "-->" not in inner
        assert json.loads(inner) == {"text": text}
