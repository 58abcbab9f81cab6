"""A plugin's files have passed only if no failure of theirs still stands."""

from functools import partial

import pytest

from plugincompass.builder.projects import Item
from plugincompass.builder.standing import standing_of
from plugincompass.mcp_server.feed import digest_with_spec
from plugincompass.mcp_server.tested import Tested
from tests.front_ends.test_reports import ENVIRONMENT, result


def card(status, *passing, failing=None, digest="files", audit=None, php="8.2", **request):
    steps = [{"name": name, "type": "custom", "status": "passed"} for name in passing]
    steps += [{"name": failing, "type": "custom", "status": "failed"}] * bool(failing and not audit)
    error = {"code": "php_fatal", "message": "It broke", "source": "plugin", "step": failing}
    errors = [error] * bool(failing)
    tests, site = {"cli_tests": {"results": steps}}, ENVIRONMENT | {"php": php}
    run = result(status, errors=errors, audit=audit, test_results=tests, environment=site)
    return Item(kind="test", result=run, **dict(Tested.of(request, digest)))


def booking(text):
    return [{"name": "Booking", "type": "endpoint", "url": "/", "expected_text": text}]


FAILS = partial(card, "failed", failing="Booking")
PASSES = partial(card, "passed", "Booking")
AUDIT_FAILS = card("failed", failing="Audit: shortcode [book]", audit={"complete": True})
SHOP = [{"plugin_slug": "woocommerce"}]


@pytest.mark.parametrize(
    ("cards", "verdict"),
    [
        ([card("passed")], "passed"),
        ([card("passed", digest="earlier files")], "untested"),
        ([card("passed", "List plugins", site_id="kept")], "untested"),
        ([FAILS(), card("passed", "List plugins", site_id="kept")], "failed"),
        ([FAILS(), card("passed", "Another", audit={})], "failed"),
        ([FAILS(), card("error", "Booking")], "failed"),
        ([FAILS(), PASSES()], "passed"),
        ([PASSES(), FAILS()], "failed"),
        ([PASSES(), FAILS(), PASSES(site_id="kept")], "failed"),
        ([PASSES(), FAILS(site_id="kept"), PASSES(site_id="kept")], "passed"),
        ([PASSES(), card("invalid", failing="Booking")], "untested"),
        ([FAILS(php_version="7.4"), PASSES()], "failed"),
        ([FAILS(php_version="7.4"), PASSES(php_version=["7.4"], setup=["true"])], "passed"),
        ([FAILS(required_plugins=SHOP), PASSES()], "failed"),
        ([FAILS(), PASSES(required_plugins=SHOP)], "failed"),
        ([FAILS(), PASSES(php_version="7.4", php="7.4")], "failed"),
        ([FAILS(), PASSES(site={"theme": "classic"})], "failed"),
        ([FAILS(), PASSES(use_spec_file=False)], "failed"),
        ([FAILS(test_scenarios=booking("Booked")), PASSES(test_scenarios=booking("o"))], "failed"),
        ([FAILS(test_scenarios=booking("Yes")), PASSES(test_scenarios=booking("Yes"))], "passed"),
        ([AUDIT_FAILS, card("passed")], "failed"),
        ([AUDIT_FAILS, card("passed", audit={"disabled": ["shortcodes"]})], "failed"),
        (
            [AUDIT_FAILS, card("passed", audit={"not_run": ["browser-buttons: no browser"]})],
            "failed",
        ),
    ],
)
def test_a_failure_stands_until_its_own_check_passes(cards, verdict):
    assert standing_of("files", cards).verdict == verdict


async def test_the_audit_s_error_is_cleared_when_its_step_passes(run, make_plugin):
    plugin = make_plugin("add_shortcode( 'note', fn() => get_option( 'ready' ) ?: missing() );")
    requests = [{"enable_checks": ["shortcodes"]}]
    requests += [requests[0] | {"setup": ["wp option add ready Yes"]}]
    cards = [
        Item(kind="test", result=await run(plugin, **one), **dict(Tested.of(one, "files")))
        for one in requests
    ]
    assert [standing_of("files", cards[:n]).verdict for n in (1, 2)] == ["failed", "passed"]


def test_a_change_to_the_spec_file_is_a_change(make_plugin):
    plugin, digests = make_plugin(files={".distignore": "*.yml"}), set()
    for spec in ("strict: true", "strict: false"):
        digests.add(digest_with_spec(plugin))
        (plugin / "plugincompass.yml").write_text(spec)
    assert len(digests | {digest_with_spec(plugin)}) == 3
