import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugincompass.checks.json_paths import NotThere, parse_json, value_at
from plugincompass.models.problems import InvalidRequest

keys = st.text("ab0-$ .[]é", max_size=4)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=10,
)


def places(value, path="$"):
    yield path, value
    if isinstance(value, list):
        for number, item in enumerate(value):
            yield from places(item, f"{path}[{number}]")
    elif isinstance(value, dict):
        for key, item in value.items():
            is_plain = key and not set(key) & set(".[]")
            yield from places(item, f"{path}.{key}" if is_plain else f'{path}["{key}"]')


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(values)
def test_each_place_has_a_path_and_nothing_lies_beyond_it(value):
    whole = parse_json(json.dumps(value))
    for path, held in places(value):
        assert value_at(whole, path) == held
        with pytest.raises(NotThere):
            value_at(whole, f"{path}[3]")


@pytest.mark.parametrize("path", ["a[1].b", "a.1.b", "a[-1].b", '["a"][1]["b"]', "$ref", "$"])
def test_the_ways_to_write_a_path(path):
    whole = {"a": [0, {"b": 7}], "$ref": 7}
    assert value_at(whole, path) == (whole if path == "$" else 7)


@pytest.mark.parametrize("path", ["a[b]", "a['b']", "a[*].b", "a[0", "a..b", "a.", "a[0]b"])
def test_a_mistyped_path_is_refused_rather_than_absent(path):
    with pytest.raises(InvalidRequest, match="not a path"):
        value_at({}, path)


@pytest.mark.parametrize("text", ["", '{"a": 1}0', "[" * 100_000])
def test_what_is_not_json_is_said_to_be_so(text):
    with pytest.raises(NotThere, match="not JSON"):
        parse_json(text)
