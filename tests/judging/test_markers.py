"""A marker counts only where it has become markup."""

import html

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugincompass.checks.rules.markers import Marker, became_markup
from plugincompass.checks.site.request import Page

PLACES = ["<p>{}</p>", '<a title="{}">', "<a title='{}'>", "<textarea>{}</textarea>"]


def found_in(text, marker, kind="text/html"):
    page = Page("/", 200, text, httpx.Headers({"content-type": kind}))
    return [what for _, what in became_markup(page, [marker])]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(key=st.text(min_size=1), place=st.sampled_from(PLACES))
def test_it_is_found_unescaped_and_never_escaped(key, place):
    marker = Marker(key)
    assert found_in(place.format(marker.text()), marker)
    assert not found_in(place.format(html.escape(marker.text())), marker)


@pytest.mark.parametrize(("place", "expected"), [(PLACES[0], []), (PLACES[1], ["an attribute"])])
def test_without_its_tag_it_still_leaves_an_attribute(place, expected):
    marker = Marker("colour")
    assert found_in(place.format(marker.text(with_tags=False)), marker) == expected


def test_json_is_no_page():
    marker = Marker("term")
    assert not found_in(marker.text(), marker, "application/json")
