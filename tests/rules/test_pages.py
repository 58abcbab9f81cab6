"""The rules that judge a single answer."""

from dataclasses import replace

from plugincompass.checks.rules.address_misbuilt import address_misbuilt
from plugincompass.checks.rules.asset_missing import asset_missing
from plugincompass.checks.rules.broken_inline_script import broken_inline_script
from plugincompass.checks.rules.broken_page import broken_page
from plugincompass.checks.rules.core_page_failed import core_page_failed
from plugincompass.checks.rules.cron_without_callback import cron_without_callback
from plugincompass.checks.rules.json_broken import json_broken
from plugincompass.findings.blame import Blame
from plugincompass.findings.records import CronEvent, Exit
from tests.judging.support import SITE, own, source_of
from tests.rules.support import action, trace, verdicts

FAILED = [("page_failed", "error")]


async def test_a_page_that_breaks_off_fails_and_a_page_without_closing_tags_does_not():
    def ended_in(hook):
        stop = Exit(stack=[own()], hooks=[hook])
        return trace(action("own page"), stop, text="<!doctype html><title>A</title><p>B")

    assert await verdicts(broken_page, ended_in("the_content")) == FAILED
    assert await verdicts(broken_page, ended_in("template_redirect")) == []


async def test_a_refused_page_counts_only_while_the_menu_links_to_it():
    opening = action("own page", "/wp-admin/admin.php?page=a", check="admin-pages")
    seen = trace(opening, status=403, after=trace(action("form")))
    assert await verdicts(broken_page, seen, lambda j: trace(j[-1], text="?page=a'")) == FAILED
    assert await verdicts(broken_page, seen, lambda j: trace(j[-1], text="?page=ab'")) == []


async def test_a_core_page_that_fails_without_the_plugin_too_is_not_its_fault():
    seen = trace(action("core page"), status=500)
    assert await verdicts(core_page_failed, seen, lambda j: trace(j[-1])) == FAILED
    assert await verdicts(core_page_failed, seen, lambda j: trace(j[-1], status=500)) == []


async def test_a_page_that_is_only_closed_to_visitors_is_a_note():
    def site(journey):
        last = journey[-1]
        is_open = last.without_plugin or last.user == "administrator"
        return trace(last, status=200 if is_open else 503)

    seen = trace(action("core page"), status=503)
    assert await verdicts(core_page_failed, seen, site) == [("page_closed", "note")]


async def test_a_missing_file_counts_only_if_the_plugin_named_it():
    seen = trace(action("asset", "/gone.css"), status=404, after=trace(action()))
    assert await verdicts(asset_missing, seen, lambda j: trace(j[-1])) == [
        ("asset_missing", "error")
    ]
    assert await verdicts(asset_missing, seen, lambda j: trace(j[-1], text="gone.css")) == []


async def test_a_broken_script_counts_only_if_the_plugin_holds_it():
    script = "<script>alert( 'a' ;</script>"
    page = {"text": f"<!doctype html>{script}"}
    held = trace(action(), code=f"?>{script}", **page)
    assert await verdicts(broken_inline_script, held) == [("js_exception", "error")]
    assert await verdicts(broken_inline_script, trace(action(), **page)) == []


async def test_json_with_a_stray_zero_is_broken_and_plain_text_is_not():
    assert await verdicts(json_broken, trace(action("call"), text='{"a":1}0')) == [
        ("json_broken", "error")
    ]
    assert await verdicts(json_broken, trace(action("call"), text="Saved")) == []


async def test_a_refusal_in_plain_words_only_has_the_wrong_content_type():
    def answering(status):
        return trace(action("call"), text="No rows", status=status, content_type="application/json")

    assert await verdicts(json_broken, answering(404)) == [("json_broken", "warning")]
    assert await verdicts(json_broken, answering(200)) == [("json_broken", "error")]


async def test_an_event_needs_a_callback():
    def running(has_callback):
        event = CronEvent(hook="night", has_callback=has_callback)
        return trace(action(), event, code="wp_schedule_event( 1, 'daily', 'night' );")

    found = await verdicts(cron_without_callback, running(False))
    assert found == [("cron_without_callback", "warning")]
    assert await verdicts(cron_without_callback, running(True)) == []


async def test_a_dead_link_of_wordpress_is_not_blamed_when_the_control_runs_in_another_folder():
    def linking(done, folder, *, has_link=True):
        site = replace(SITE, url=f"http://s/{folder}")
        text = f'<a href="{site.url}/{folder}/lost/">Lost</a>' * has_link
        status = 404 if done.scenario["url"].startswith("{site_url}") else 200
        seen = trace(done, text=text, status=status)
        return replace(seen, blame=Blame(site, source_of("function a() { home_url($to); }")))

    seen = linking(action("core page"), "one")
    assert await verdicts(address_misbuilt, seen, lambda j: linking(j[-1], "two")) == []
    only_with_plugin = await verdicts(
        address_misbuilt, seen, lambda j: linking(j[-1], "two", has_link=False)
    )
    assert only_with_plugin == [("address_misbuilt", "error")]
