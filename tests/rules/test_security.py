"""The rules that judge a forged request, a marker and a hidden post."""

import pytest

from plugincompass.checks.forms.sample_values import token_for
from plugincompass.checks.rules.guard_missing import Forgery, guard_missing
from plugincompass.checks.rules.markers import Marker, Marking
from plugincompass.checks.rules.output_unescaped import output_unescaped
from plugincompass.checks.rules.private_content_shown import HiddenPosts, private_content_shown
from plugincompass.checks.rules.sql_injection import sql_injection
from plugincompass.findings.records import NonceUse, SqlMarker
from tests.judging.support import OTHER, own
from tests.rules.support import action, trace, verdicts, write

MARKER = Marker("title")


def forged(value, stored, *records, nonce=""):
    keys = {"data": {"hours": value}}
    original = trace(action("call", user="administrator", keys=keys), stored)
    user = "administrator" if nonce else "anonymous"
    forgery = action("call", user=user, keys=keys, change=Forgery(original, nonce))
    return trace(forgery, stored, *records)


def last_value(journey):
    return journey[-1].scenario["data"]["hours"]


@pytest.mark.parametrize("value", [token_for("hours"), "3"])
async def test_a_visitor_may_add_to_an_option_but_not_replace_it(value):
    def replacing(journey):
        return trace(journey[-1], write("hours", last_value(journey)))

    def adding(journey):
        return trace(journey[-1], write("hours", f"{value}', '{last_value(journey)}"))

    seen = forged(value, write("hours", value))
    assert await verdicts(guard_missing, seen, replacing) == [("capability_missing", "error")]
    assert await verdicts(guard_missing, seen, adding) == [("capability_missing", "note")]


async def test_what_any_request_writes_is_no_missing_guard():
    usual = write("last_seen", "today")
    seen = forged(token_for("hours"), usual, nonce="no")
    assert await verdicts(guard_missing, seen, lambda j: trace(j[-1], usual)) == []


async def test_a_request_whose_nonce_was_valid_lacks_none():
    value, checked = token_for("a"), NonceUse(use="checked", action="", value="a", is_valid=True)
    seen = forged(value, write("hours", value), checked, nonce="no")
    assert await verdicts(guard_missing, seen) == []


@pytest.mark.parametrize(
    ("text", "must_be_escaped", "found"),
    [
        (f"<{MARKER.word}>", True, [("output_unescaped", "error")]),
        (f"<p {MARKER.word}=''>", True, [("output_unescaped", "error")]),
        (f"&lt;{MARKER.word}&gt;", True, []),
        (f"<{MARKER.word}>", False, []),
    ],
)
async def test_a_marker_must_stay_text(text, must_be_escaped, found):
    marking = Marking([MARKER], "{}", "A visitor", must_be_escaped)
    assert await verdicts(output_unescaped, trace(action(change=marking), text=text)) == found


@pytest.mark.parametrize(("frame", "found"), [(own(), [("sql_injection", "error")]), (OTHER, [])])
async def test_a_marker_outside_quotes_counts_in_the_plugins_own_query(frame, found):
    record = SqlMarker(word=MARKER.word, query=f"SELECT {MARKER.word}", stack=[frame])
    seen = trace(action(change=Marking([MARKER], "{}", "A visitor")), record)
    assert await verdicts(sql_injection, seen) == found


async def test_a_drafts_text_must_not_be_shown():
    looking = action(change=HiddenPosts({"zqdraft": "a draft"}))
    found = await verdicts(private_content_shown, trace(looking, text="zqdraft"))
    assert found == [("private_content_shown", "error")]
    assert await verdicts(private_content_shown, trace(looking)) == []
