"""Places in a built script, traced to its source."""

import base64
import json
import random
import string

import pytest

from plugincompass.source.source_maps import original_place

DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"


def encoded(*numbers):
    text = ""
    for number in numbers:
        rest = abs(number) * 2 + (number < 0)
        while rest > 31:
            text, rest = text + DIGITS[rest % 32 + 32], rest // 32
        text += DIGITS[rest]
    return text


def shipped(source, mappings="AAIA"):
    source_map = json.dumps({"sources": [source], "mappings": mappings})
    return {"build/a.js": b"a()", "build/a.js.map": source_map.encode()}


def test_each_column_leads_to_its_line():
    chance = random.Random(1)
    rows, expected, before = [], {}, 0
    for line in range(1, 20):
        segments, column = [], 0
        for _ in range(chance.randrange(6)):
            step, original = chance.randrange(2, 5000), chance.randrange(3000)
            segments.append(encoded(step, 0, original - before, 0))
            column, before = column + step, original
            expected[line, column + 1] = expected[line, column + 2] = ("src/a.js", original + 1)
        rows.append(",".join(segments))
    files = shipped("../src/a.js", ";".join(rows))
    assert {at: original_place(files, "build/a.js", *at) for at in expected} == expected


@pytest.mark.parametrize(
    ("source", "place"),
    [
        ("webpack://notes/./src/edit.js", ("src/edit.js", 5)),
        ("webpack://@acme/notes/./src/edit.js", ("src/edit.js", 5)),
        ("webpack:///src/edit.js?1a2b", ("src/edit.js", 5)),
        ("webpack://notes/./node_modules/clsx/index.js", None),
        ("../../elsewhere.js", None),
    ],
)
def test_a_source_is_named_from_the_plugins_folder(source, place):
    assert original_place(shipped(source), "build/a.js", 1, 1) == place


def test_a_map_may_be_in_the_script():
    data = base64.b64encode(shipped("a.ts")["build/a.js.map"])
    files = {"a.js": b"a()\n//# sourceMappingURL=data:application/json;base64," + data}
    assert original_place(files, "a.js", 1, 1) == ("a.ts", 5)


@pytest.mark.parametrize("text", [b"", b"[]", b'{"mappings": 1}', b'{"mappings": "!"}', b"\xff"])
def test_a_broken_map_gives_nothing(text):
    assert original_place({"a.js": b"", "a.js.map": text}, "a.js", 1, 1) is None
