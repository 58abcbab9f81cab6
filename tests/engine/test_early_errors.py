"""Errors as progress, and fail_fast."""

import pytest

from plugincompass import run_test
from plugincompass.cli.flags import Flags, build_request
from plugincompass.models.events import PhaseStarted
from tests.support import codes, custom, line_of, step

CRASH_IN_AUDIT = """
    add_action( 'admin_menu', function () {
        add_menu_page( 'Stock', 'Stock', 'manage_options', 'stock', function () {
            count_stock();
        } );
    } );
"""


@pytest.mark.server
async def test_an_error_is_told_once_before_the_run_ends(settings, make_plugin):
    plugin, events = make_plugin(CRASH_IN_AUDIT), []
    request = {"plugin_path": plugin, "auto_fix": False, "disable_checks": ["undefined-names"]}
    result = await run_test(request, settings=settings, on_event=events.append)
    (told,) = [event for event in events if isinstance(event, PhaseStarted) and event.error]
    line = line_of(plugin, "count_stock")
    assert (told.error.code, told.error.line) == ("php_fatal", line)
    assert told.message.startswith(f"Error at sample.php:{line}: ")
    assert len(events[events.index(told) :]) > 10
    assert codes(result.errors) == ["php_fatal"]
    assert not any("fail_fast" in entry for entry in result.audit.not_run)


async def test_fail_fast_stops_the_audit_and_says_what_did_not_run(
    run_on_both, make_plugin, settings
):
    plugin = make_plugin(CRASH_IN_AUDIT)
    result = await run_on_both(plugin, audit=True, fail_fast=True)
    assert (result.status, codes(result.errors)) == ("failed", ["php_fatal"])
    assert result.errors[0].line == line_of(plugin, "count_stock")
    assert "guards: fail_fast stopped the run at its first error" in result.audit.not_run
    assert {site.name for site in settings.state_dir.glob("sites/*")} <= {result.site_id}


async def test_fail_fast_passes_an_ignored_error_by_and_stops_at_the_next(run, make_plugin):
    plugin = make_plugin("isset( $_GET['old'] ) && old_fault();")
    result = await run(
        plugin,
        {"name": "old", "type": "endpoint", "url": "/?old", "assertions": {"any_status": True}},
        custom("sound", "wp option get home"),
        custom("wrong", "wp option get home", contains=["elsewhere"]),
        custom("never", "wp option get blogname"),
        fail_fast=True,
        ignore=[{"code": "php_fatal", "reason": "Known."}],
    )
    statuses = [step(result, name).status for name in ("sound", "wrong", "never")]
    assert statuses == ["passed", "failed", "skipped"]
    assert (codes(result.errors), codes(result.ignored)) == (["scenario_failed"], ["php_fatal"])


async def test_fail_fast_with_a_fix_is_refused(settings, make_plugin):
    request = build_request(Flags(str(make_plugin()), fix=True, fail_fast=True))
    result = await run_test(request, settings=settings)
    assert result.status == "invalid"
    assert "auto_fix needs a whole run" in result.errors[0].message
