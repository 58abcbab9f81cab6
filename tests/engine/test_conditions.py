"""The faults that need a condition, each beside the change that mends it."""

from datetime import date

import pytest

from plugincompass.checks.variations import later
from tests.support import ROOT, line_of

SERVICE = """function rate() {
    $reply = wp_remote_get( 'https://rates.example.com/today' );
    if ( is_wp_error( $reply ) ) { return 0; }
    return count( json_decode( $reply['body'], true )['rates'] /* mend: ?? array() */ ); // here
}"""
# A check, the finding's code, words of its message, and the plugin. The twin has the mend's code.
FAULTS = {
    "a reply that is no success": (
        "failing-services", "php_fatal", "answers 500 with JSON",
        SERVICE + "\nadd_shortcode( 'rate', fn() => 'Rates: ' . rate() );",
    ),
    "such a reply on activation": (
        "failing-services", "php_fatal", "answers 500 with JSON",
        SERVICE + "\nregister_activation_hook( __FILE__, 'rate' );",
    ),
    "a fixed table prefix": (
        "unusual-site", "sql_error", "prefix",
        """add_shortcode( 'posts', function () {
            $query = 'SELECT COUNT(*) FROM wp_posts';
            /* mend: $query = 'SELECT COUNT(*) FROM ' . $GLOBALS['wpdb']->posts; */
            return 'Posts: ' . $GLOBALS['wpdb']->get_var( $query ); // here
        } );""",
    ),
    "a second query in a link": (
        "unusual-site", "address_misbuilt", "permalinks",
        """add_shortcode( 'more', function () {
            $link = get_permalink() . '?more=1'; // here
            /* mend: $link = add_query_arg( 'more', 1, get_permalink() ); */
            return '<a href="' . esc_url( $link ) . '">More</a>';
        } );""",
    ),
    "a zone that has no name": (
        "unusual-site", "php_fatal", "zone",
        """add_shortcode( 'zone', function () {
            $name = get_option( 'gmt_offset' ) ? get_option( 'timezone_string' ) : 'UTC';
            /* mend: $name = wp_timezone_string(); */
            return ( new DateTimeZone( $name ) )->getName(); // here
        } );""",
    ),
    "an event that ends itself": (
        "time", "cron_event_lost", "is not scheduled again",
        """register_activation_hook( __FILE__,
            fn() => wp_schedule_event( time() + 3600, 'daily', 'digest' ) );
        add_action( 'digest', function () {
            /* mend: return; */
            wp_clear_scheduled_hook( 'digest' ); // here
        } );""",
    ),
    "a page that outlives its transient": (
        "time", "php_fatal", "later",
        """register_activation_hook( __FILE__, fn() => set_transient( 'tips', array( 1 ), DAY_IN_SECONDS ) );
        add_shortcode( 'tips', fn() =>
            'Tips: ' . count( get_transient( 'tips' ) /* mend: ?: array() */ ) ); // here""",
    ),
    "an option for each search": (
        "growth", "grows_without_bound", "bytes, and three left",
        """add_action( 'template_redirect', function () {
            $name = 'seen_' . md5( get_search_query() );
            is_search() && update_option( $name, 1, true /* mend: && false */ ); // here
        } );""",
    ),
    "every post in memory": (
        "growth", "grows_without_bound", "MB with little data",
        """add_shortcode( 'sizes', function () {
            $posts = get_posts( array( 'numberposts' => -1 /* mend: + 11 */ ) ); // here
            return 'Sizes: ' . count( array_map( fn( $post ) => str_repeat( $post->ID, 4000 ), $posts ) );
        } );""",
    ),
}  # fmt: skip


def blamed(result):
    return [one for one in result.errors + result.warnings if one.source == "plugin"]


@pytest.mark.parametrize("name", FAULTS)
async def test_the_condition_shows_the_fault_and_spares_its_twin(run, make_plugin, name):
    check, code, words, text = FAULTS[name]
    plugin, twin = make_plugin(text), make_plugin(text.replace("/* mend:", "").replace("*/", ""))
    found = blamed(await run(plugin, enable_checks=[check]))
    assert [one.line for one in found if one.code == code and words in one.message] == [
        line_of(plugin, "// here")
    ], found
    assert blamed(await run(twin, enable_checks=[check])) == []


@pytest.mark.parametrize("month", [1, 7, 12])
async def test_the_turn_of_a_year_is_tried_in_any_month(run, monkeypatch, month):
    class Today(date):
        @classmethod
        def today(cls):
            return date.today().replace(month=month, day=15)

    monkeypatch.setattr(later, "date", Today)
    (plugin,) = (ROOT / "tests/fixtures/cases/time-and-load/month-zero-in-january/broken").iterdir()
    assert (await run(plugin, enable_checks=["time"])).status == "failed"


async def test_a_plugin_that_declines_to_start_is_not_blamed(run, make_plugin):
    code = """
        register_activation_hook( __FILE__, fn() => wp_is_block_theme() || wp_die( 'It needs blocks.' ) );
        add_action( 'wp_footer', fn() => wp_is_block_theme() || no_such_function() );
    """
    result = await run(make_plugin(code), enable_checks=["unusual-site"])
    assert (result.status, blamed(result)) == ("passed", [])
    assert any("classic" in line for line in result.audit.not_run)


async def test_no_condition_is_tried_that_the_code_cannot_feel(run, make_plugin):
    plugin = make_plugin("add_shortcode( 'hours', fn() => 'Open daily' );")
    checks = ["unusual-site", "failing-services", "time", "at-once", "growth"]
    without, whole = [await run(plugin, audit=True, disable_checks=off) for off in (checks, [])]
    assert sorted(whole.audit.exercised) == sorted(without.audit.exercised) != []


async def test_sqlite_lists_many_rows_as_not_tried_and_keeps_its_verdict(run, make_plugin):
    text = FAULTS["every post in memory"][-1]
    result = await run(make_plugin(text), enable_checks=["growth"], database="sqlite")
    assert (result.status, result.errors) == ("passed", [])
    assert any("many rows was not tried" in line for line in result.audit.not_run)


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("register_activation_hook( __FILE__, 'go_on' );", ["cron_event_lost"]),
        ("add_action( 'wp_ajax_import', fn() => wp_send_json_success( go_on() ) );", []),
    ],
    ids=["by activation", "by a person"],
)
async def test_only_a_job_that_nobody_started_must_go_on(run, make_plugin, start, expected):
    code = """
        function go_on() { wp_schedule_single_event( time() + 3600, 'import_rows' ); }
        add_action( 'import_rows', function () {
            if ( ! get_option( 'rows_left' ) ) { return; }
            go_on();
        } );
    """
    result = await run(make_plugin(code + start), enable_checks=["handlers", "time"])
    assert [one.code for one in (*result.errors, *result.warnings)] == expected
