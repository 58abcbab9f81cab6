"""Neither a plugin's size, nor a guess of ours, nor a lack of time turns a failure into a pass."""

import asyncio

import pytest

from plugincompass.checks.explore import explorer
from tests.support import codes, line_of, only

CRASHES_FOR_EDITORS = """
    add_shortcode( 'greeting', fn() => wp_get_current_user()->roles === array( 'editor' ) ? boom() : 'Hello' );
"""  # noqa: E501


def page(url, **fields):
    return {"name": url, "type": "endpoint", "url": url, **fields}


async def test_the_last_of_many_is_tried(run, make_plugin):
    plugin = make_plugin("""
        foreach ( range( 1, 35 ) as $n ) {
            add_shortcode( "s$n", fn() => $n < 35 ? 'Fine' : in_shortcode() );
            add_action( "wp_ajax_a$n", fn() => $n < 35 ? wp_die() : in_action() );
            add_action( 'admin_menu', fn() => add_management_page( "P$n", "P$n", 'manage_options', "p$n", fn() => $n < 35 || in_page() ) );
            add_action( 'rest_api_init', fn() => register_rest_route( 'a/v1', "/r$n", array( 'permission_callback' => '__return_true', 'callback' => fn() => $n < 35 || in_route() ) ) );
        }
    """)  # noqa: E501
    result = await run(plugin, audit=True)
    names = ("in_shortcode", "in_action", "in_page", "in_route")
    assert sorted(error.line for error in result.errors) == [line_of(plugin, n) for n in names]
    assert (result.audit.complete, result.audit.skipped) == (True, [])


async def test_a_spent_budget_is_reported(run, make_plugin, monkeypatch):
    monkeypatch.setitem(explorer.BUDGETS, "once", 3)
    result = await run(make_plugin("add_shortcode( 'a', fn() => 'A' );"), audit=True)
    assert (result.status, result.audit.complete) == ("passed", False)
    assert result.audit.untried == len(result.audit.skipped) > 0


async def test_a_timeout_that_cuts_the_audit_is_no_pass(run, make_plugin):
    code = 'foreach ( range( 1, 500 ) as $n ) { add_action( "wp_ajax_a$n", fn() => sleep( 1 ) ); }'
    result = await run(make_plugin(code), audit=True, timeout=8)
    assert (result.status, codes(result.errors)) == ("error", ["timeout"])


@pytest.mark.alone
async def test_runs_at_once_find_what_one_finds_alone(run_on_both, make_plugin):
    def findings(result):
        return [(f.code, f.line, f.step) for f in result.errors], result.audit.exercised

    plugin = make_plugin(CRASHES_FOR_EDITORS)
    alone = await run_on_both(plugin, audit=True)
    assert codes(alone.errors) == ["php_fatal"]
    crowd = await asyncio.gather(*(run_on_both(plugin, audit=True) for _ in range(4)))
    assert list(map(findings, crowd)) == [findings(alone)] * 4


async def test_a_crash_on_a_row_from_the_plugins_own_form_comes_with_that_form(run, make_plugin):
    plugin = make_plugin("""
        add_shortcode( 'add', function () {
            isset( $_POST['dish'] ) && update_option( 'dish', array( 'votes' => 0, 'name' => sanitize_text_field( $_POST['dish'] ) ) );
            return '<form method="post"><input name="dish"><button>Add</button></form>';
        } );
        add_shortcode( 'mean', fn( $atts ) => ( $dish = get_option( 'dish' ) ) ? 10 / $dish['votes'] : '' );
    """)  # noqa: E501
    (error,) = (await run(plugin, audit=True)).errors
    assert (error.code, error.line) == ("php_fatal", line_of(plugin, "10 /"))
    assert [step["type"] for step in error.reproduce] == ["shortcode", "form", "shortcode"]
    assert only((await run(plugin, *error.reproduce)).errors, "php_fatal").line == error.line


async def test_a_scenario_is_judged_by_its_assertions(run, make_plugin):
    plugin = make_plugin("""
        add_action( 'template_redirect', function () {
            isset( $_GET['short'] ) && exit( '<!doctype html><title>Vendors</title><p>Welcome' );
            isset( $_GET['login'] ) && wp_safe_redirect( wp_login_url() ) && exit;
        } );
    """)
    result = await run(
        plugin,
        page("/?short", expected_text="Welcome"),
        page("/?login", expected_text="Username"),
        {"name": "heartbeat", "type": "ajax", "data": {"action": "heartbeat"}},
    )
    assert (result.status, result.errors) == ("passed", [])


async def test_a_button_that_empties_the_database_spoils_only_its_own_journey(run, make_plugin):
    plugin = make_plugin("""
        add_action( 'admin_menu', fn() => add_management_page( 'Wipe', 'Wipe', 'manage_options', 'wipe', function () {
            global $wpdb;
            isset( $_POST['sure'] ) && check_admin_referer( 'wipe' ) && $wpdb->query( "TRUNCATE $wpdb->options" );
            echo '<form method="post"><input name="sure">' . wp_nonce_field( 'wipe', '_wpnonce', true, false ) . '<button>Wipe</button></form>';
        } ) );
    """)  # noqa: E501
    result = await run(plugin, audit=True)
    assert (result.status, result.errors) == ("passed", [])
    assert any("WordPress's own tables" in line for line in result.audit.skipped)
