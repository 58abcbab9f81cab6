"""The rules that judge a form, and what it shows after a save."""

import base64
import json

import pytest

from plugincompass.checks.forms.parsing import forms_in
from plugincompass.checks.forms.sample_values import token_for
from plugincompass.checks.rules.refused import refused
from plugincompass.checks.rules.saved_values import Reopening, SavingElsewhere
from plugincompass.checks.rules.unhandled_form import unhandled_form
from plugincompass.checks.rules.value_lost import value_lost
from plugincompass.checks.rules.value_wiped import value_wiped
from plugincompass.checks.rules.widget_value_lost import WidgetSaving, widget_value_lost
from plugincompass.findings.records import End, WpDie
from tests.judging.support import CORE, own
from tests.rules.support import action, sending, trace, verdicts, write

WORD = token_for("headline")
FORM_FAILED = [("form_failed", "error")]


def form(name="headline", value=""):
    return f'<form method="post"><input name="{name}" value="{value}"></form>'


async def test_a_form_that_its_nonce_check_refuses_fails():
    check = own()._replace(function="check_admin_referer")
    seen = sending(form(), {"headline": WORD}, WpDie(stack=[check]), url="/", status=403)
    assert await verdicts(refused, seen) == FORM_FAILED
    turned_away = sending(form(), {"headline": WORD}, WpDie(stack=[own()]), url="/", status=403)
    assert await verdicts(refused, turned_away) == []


@pytest.mark.parametrize(("slug", "found"), [("users", []), ("usres", FORM_FAILED)])
async def test_whoever_gives_up_a_role_is_rightly_kept_out_of_its_page(slug, found):
    page = trace(action("own page", "/wp-admin/tools.php?page=users"))
    sent = action("form", f"/wp-admin/tools.php?page={slug}", continues=True)
    records = (write("wp_capabilities", "x", table="usermeta"), WpDie(stack=[CORE]))
    assert await verdicts(refused, trace(sent, *records, after=page, status=403)) == found


async def test_a_form_whose_action_has_no_handler_fails():
    stop, url = WpDie(stack=[CORE]), "/wp-admin/admin-post.php"
    seen = sending(form(), {"action": "add"}, stop, url=url, status=400)
    assert await verdicts(refused, seen) == FORM_FAILED


async def test_a_form_that_runs_no_code_of_its_own_fails():
    def sent(*blocks):
        ended = End(seconds=0, cpu_seconds=0, memory=0, blocks=list(blocks))
        seen = sending(form(), {"headline": WORD}, ended, url="/", text=form())
        seen.start.records.append(End(seconds=0, cpu_seconds=0, memory=0, blocks=[1]))
        return seen

    assert await verdicts(unhandled_form, sent(1)) == FORM_FAILED
    assert await verdicts(unhandled_form, sent(1, 2)) == []


@pytest.mark.parametrize("name", ["headline", "latest_headline", "api_secret"])
async def test_a_value_is_lost_whatever_its_name_unless_another_kind_comes_back(name):
    code = f'?><input name="{name}" value="<?= get_option( \'shown\' ) ?>">'

    def reopened(value, shown):
        saving = sending(form(name), {name: value}, write("stored", value), code=code)
        saving.writes[0].key = "shown"
        again = action("own page", change=Reopening(saving.action, others_kept=True))
        return trace(again, text=form(name, shown), after=saving, code=code)

    def only_numbers_come_back(journey):
        value = journey[1].scenario["fields"][name]
        return reopened(value, value * value.isdigit())

    seen = reopened(WORD, "")
    assert await verdicts(value_lost, seen, lambda _: seen) == [("value_lost", "error")]
    assert await verdicts(value_lost, seen, only_numbers_come_back) == []
    assert await verdicts(value_lost, reopened(WORD, WORD)) == []


async def test_a_value_is_wiped_only_if_it_stays_without_the_other_save():
    first = sending(form(), {"headline": WORD}, write("tabs", WORD))
    other = sending(form("size"), {"size": "3"}, write("tabs", "3"), after=first)
    change = SavingElsewhere({"headline": [WORD]}, other.action)
    seen = trace(action("own page", change=change), text=form(), after=other)
    kept = await verdicts(value_wiped, seen, lambda j: trace(j[-1], text=form(value=WORD)))
    assert kept == [("value_wiped", "error")]
    assert await verdicts(value_wiped, seen, lambda j: trace(j[-1], text=form())) == []


async def test_a_widget_that_stores_nothing_loses_its_value():
    name = "widget-a[-1][title]"

    def saved(shown, stored):
        change = WidgetSaving("a", forms_in(form(name), "http://s/")[0], {name: [WORD]})
        instance = {"encoded": base64.b64encode(stored).decode()}
        text = json.dumps({"form": f'<input name="{name}" value="{shown}">', "instance": instance})
        return trace(action("other", change=change), text=text)

    assert await verdicts(widget_value_lost, saved("", b"N;")) == [("widget_value_lost", "error")]
    assert await verdicts(widget_value_lost, saved(WORD, b"a:1:{}")) == []


def test_of_text_fields_that_share_a_name_only_the_last_counts():
    inputs = "".join(f'<input name="{n}" value="{v}">' for n in ("a", "b[]") for v in "12")
    (twice,) = forms_in(f"<form>{inputs}</form>", "http://s/")
    assert (twice.shown("a"), twice.shown("b[]")) == (["2"], ["1", "2"])
