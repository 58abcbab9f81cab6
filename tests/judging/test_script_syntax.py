import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugincompass.source.script_syntax import certain_mistake

VALUES = st.recursive(
    st.text(), lambda v: st.lists(v) | st.dictionaries(st.text(), v), max_leaves=6
)


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("alert('x);", 1),
        ("a();\nb('it's');", 2),
        ("f(function () {\n);", 2),
        ("/* ) */\nif (a) {", 2),
    ],
)
def test_open_strings_and_brackets_are_mistakes(code, line):
    assert certain_mistake(code).line == line


@pytest.mark.parametrize(
    "code",
    [
        "a(/'/)",
        "a(`'`)",
        "// it's\na()",
        "/* ( */",
        "a('b\\\r\nc')",
        "<!-- it's\na()",
        "a('\\'', \"'\")",
    ],
)
def test_sound_code_has_none(code):
    assert certain_mistake(code) is None


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(VALUES)
def test_any_data_is_sound_until_its_call_is_left_open(value):
    call = f"use({json.dumps(value, ensure_ascii=False)}"
    assert certain_mistake(f"{call});") is None
    assert certain_mistake(call).words == "( is not closed"
