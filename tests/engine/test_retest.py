"""After a failure, the next run first explores what led to it."""

import pytest

from plugincompass import run_test
from plugincompass.models.events import PhaseStarted, StepStarted
from tests.support import codes, line_of

pytestmark = pytest.mark.server

STOCK = """
    add_action( 'admin_menu', function () {
        add_menu_page( 'Stock', 'Stock', 'manage_options', 'stock', function () {
            echo '<a href="?page=stock&tab=history">History</a>';
            if ( 'history' === ( $_GET['tab'] ?? '' ) ) {
                echo intdiv( 12, (int) get_option( 'stock_months' ) );
            }
        } );
    } );
"""


@pytest.fixture
def audit(settings):
    async def audit(plugin, **keys):
        """The result, and what was told before the first error."""
        events = []
        request = {"plugin_path": plugin, "auto_fix": False, **keys}
        result = await run_test(request, settings=settings, on_event=events.append)
        steps = []
        for event in events:
            if isinstance(event, PhaseStarted) and event.error:
                break
            steps += [event.name] if isinstance(event, StepStarted) else []
        return result, [name for name in steps if name.startswith("Audit: ")]

    return audit


def findings(result):
    found = (*result.errors, *result.warnings)
    return [(f.code, f.file, f.line, f.step, f.reproduce) for f in found], result.audit.exercised


async def test_an_error_that_remains_is_told_first_and_the_result_is_the_same(audit, make_plugin):
    plugin = make_plugin(STOCK)
    first, before_first = await audit(plugin)
    again, before_again = await audit(plugin)
    assert codes(first.errors) == ["php_fatal"]
    assert findings(again) == findings(first)
    assert any("posts list" in name for name in before_first)
    assert not any("posts list" in name for name in before_again)

    stopped, _ = await audit(plugin, fail_fast=True)
    assert [(e.code, e.line) for e in stopped.errors] == [("php_fatal", line_of(plugin, "intdiv"))]
    assert stopped.errors[0].reproduce == first.errors[0].reproduce


async def test_a_journey_that_is_no_longer_offered_blames_nothing(audit, make_plugin, settings):
    failed, _ = await audit(make_plugin(STOCK), fail_fast=True)
    assert codes(failed.errors) == ["php_fatal"]
    assert (settings.state_dir / "failures/sample.json").exists()
    without_link = make_plugin(STOCK.replace('<a href="?page=stock&tab=history">', "<a>"))
    result, _ = await audit(without_link, fail_fast=True)
    assert (result.status, result.audit.complete) == ("passed", True)
    assert not any((settings.state_dir / "failures").iterdir())


async def test_a_damaged_memory_costs_no_verdict(audit, make_plugin, settings):
    (settings.state_dir / "failures").mkdir(parents=True)
    (settings.state_dir / "failures/sample.json").write_text('{"labels": 7')
    result, _ = await audit(make_plugin(STOCK), fail_fast=True)
    assert codes(result.errors) == ["php_fatal"]
