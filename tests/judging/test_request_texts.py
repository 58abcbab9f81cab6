"""A text in a request is found and replaced, however a script has packed it."""

import json
from urllib.parse import parse_qsl, urlencode

from hypothesis import given, settings
from hypothesis import strategies as st

from plugincompass.checks.actions.requests import form_fields
from plugincompass.checks.forms.request_texts import as_data, texts_of_request, with_texts

TEXT = st.text(st.characters(codec="utf-8"), max_size=20)


@settings(derandomize=True, max_examples=100)
@given(TEXT)
def test_one_packed_text_is_replaced_and_the_rest_is_kept(new):
    rows = json.dumps([{"title": "Old", "count": 2}])
    written = {"url": "/", "data": {"rows": rows, "form": urlencode({"a": "Old", "b": "x y"})}}
    assert texts_of_request(written) == {
        "rows[0][title]": "Old",
        "form[a]": "Old",
        "form[b]": "x y",
    }
    assert with_texts(written, {}) == written

    data = with_texts(written, {"rows[0][title]": new, "form[a]": new})["data"]
    assert json.loads(data["rows"]) == [{"title": new, "count": 2}]
    assert parse_qsl(data["form"], keep_blank_values=True) == [("a", new), ("b", "x y")]


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.tuples(st.sampled_from(["tags[]", "rows[0][tags][]"]), TEXT), max_size=6))
def test_no_value_of_a_repeated_field_is_lost(pairs):
    assert [value for _, value in form_fields(as_data(pairs))] == [value for _, value in pairs]
