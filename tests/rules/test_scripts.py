"""The rules for what a script sends, and for a second use."""

import httpx
import pytest

from plugincompass.checks.actions.browsing import Browsing, Exchange, Use
from plugincompass.checks.actions.output import Output
from plugincompass.checks.rules.anothers_row_changed import AsAnotherMember, anothers_row_changed
from plugincompass.checks.rules.mail_link_failed import mail_link_failed
from plugincompass.checks.rules.script_failed import script_failed
from plugincompass.checks.rules.second_use_failed import Again, second_use_failed
from plugincompass.checks.rules.text_changed import TYPED, Typing, text_changed
from plugincompass.checks.site.request import Page, Request
from plugincompass.findings.fault import Origin
from plugincompass.findings.records import AjaxHandlers, NonceUse, Records, SqlError
from tests.judging.support import own
from tests.rules.support import action, trace, verdicts, write

REFUSED = [("script_request_refused", "error")]
CLICK = [{"action": "click", "selector": "button"}]
MADE = NonceUse(use="made", action="read", value="abc", is_valid=True)


def browsed(status, text, *records, actions=CLICK, sender=Origin("plugin", "a.js", 3)):  # noqa: B008
    request = Request("http://s/wp-admin/admin-ajax.php").with_form({"action": "save_it"})
    answer = Page(request.url, status, text, httpx.Headers(), records=Records(records))
    use = Use(actions, exchanges=[Exchange(request, answer, sender)])
    return trace(action("browser"), MADE, output=Output("", browsing=Browsing([use])))


def checked(name, is_valid=False):
    return NonceUse(use="checked", action=name, value="abc", is_valid=is_valid, stack=[own()])


@pytest.mark.parametrize(
    ("seen", "expected"),
    [
        (browsed(400, "0", AjaxHandlers(users=False, visitors=False)), REFUSED),
        (browsed(400, "0", AjaxHandlers(users=False, visitors=False), sender=None), []),
        (browsed(400, "0", AjaxHandlers(users=True, visitors=False)), REFUSED),
        (
            browsed(400, "0", AjaxHandlers(users=True, visitors=False), actions=[]),
            [("script_request_refused", "warning")],
        ),
        (browsed(403, "-1", checked("write")), REFUSED),
        # The handler tried a second nonce, or the script had logged somebody in.
        (browsed(403, "No.", checked("write"), checked("read", is_valid=True)), []),
        (browsed(403, "-1", checked("read")), []),
        (browsed(200, '{"success":true}', checked("write")), []),
        (browsed(403, '{"success":false}', AjaxHandlers(users=True, visitors=True)), []),
    ],
)
async def test_only_a_refusal_that_no_entry_explains_is_a_fault(seen, expected):
    assert await verdicts(script_failed, seen) == expected


ROW = write("", "one", "insert", "votes")


def second_visit(*records):
    sending = {"keys": {"fields": {"seat": "7"}}}
    first = trace(action("form", **sending), ROW)
    way = (action("form", user="anonymous-2", **sending),)
    again = action("form", user="anonymous-2", change=Again(first, way), **sending)
    return trace(again, *records, after=first)


def duplicate(entry):
    message = f"Duplicate entry '{entry}' for key 'one'"
    return SqlError(message=message, query="INSERT", silenced=False, sqlite=False, stack=[own()])


async def test_a_second_visitor_may_be_refused_only_as_a_second_member_is():
    def members(*records):
        return lambda journey: trace(journey[-1], *records)

    refused = [("second_visitor_refused", "error")]
    assert await verdicts(second_use_failed, second_visit(), members(ROW)) == refused
    assert await verdicts(second_use_failed, second_visit(), members()) == []
    assert await verdicts(second_use_failed, second_visit(ROW)) == []
    assert await verdicts(second_use_failed, second_visit(duplicate("7")), members()) == []
    assert await verdicts(second_use_failed, second_visit(duplicate("0"))) == [
        ("sql_error", "error")
    ]


async def test_anothers_row_may_be_changed_where_the_plugin_offers_that():
    change = write("5", "liked", table="notes")
    sent = trace(action("other", change=AsAnotherMember([change], (action(),))), change)
    found = await verdicts(anothers_row_changed, sent, lambda journey: trace(journey[-1]))
    assert found == [("capability_missing", "error")]
    assert await verdicts(anothers_row_changed, sent, lambda j: trace(j[-1], change)) == []


async def test_a_link_in_mail_must_do_more_than_a_wrong_one():
    link = action("link", "/?confirm=k7Gp1fkrKMhF", takes={"mail_link": {}})
    seen = trace(link, text="<p>Expired", status=403, after=trace(action("form")))

    def wrong(text):
        return lambda journey: trace(journey[-1], text=text, status=403)

    assert await verdicts(mail_link_failed, seen, wrong("<p>Expired")) == [("link_failed", "error")]
    assert await verdicts(mail_link_failed, seen, wrong("<p>Unknown")) == []


@pytest.mark.parametrize(
    ("shown", "table", "expected"),
    [
        (TYPED, "options", []),
        (TYPED.replace("'", "\\'"), "options", [("text_gains_slashes", "error")]),
        (TYPED.replace("\\", ""), "options", [("text_loses_slashes", "error")]),
        (TYPED.replace("\\", ""), "postmeta", [("text_loses_slashes", "warning")]),
        (TYPED.replace("é", "u00e9"), "postmeta", [("text_loses_slashes", "error")]),
    ],
)
async def test_text_comes_back_as_typed(shown, table, expected):
    seen = trace(
        action("form", change=Typing()), write("a", shown, table=table), text=f"<p>{shown}"
    )
    assert await verdicts(text_changed, seen) == expected
