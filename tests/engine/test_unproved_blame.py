"""What looks like a fault, and is not one or is not proved to be, beside its twin that is."""

import pytest

from tests.support import codes, only

REFRESHES_WHILE_LOADING = """
add_action( 'init', function () {
    if ( wp_doing_ajax() ) {
        add_option( 'sample_config_lock', time() );
        delete_option( 'sample_config_lock' );
    }
} );
add_action( 'wp_ajax_sample_clear', function () {
    %s
    wp_send_json_success();
} );
"""
AUTHORS_REPORT = """
add_action( 'admin_menu', function () {
    add_menu_page( 'Report', 'Report', 'edit_published_posts', 'report', function () {
        $nonce = wp_create_nonce( 'sample' );
        echo "<div class='wrap'><h1>Report</h1><p data-action='sample_range' data-n='$nonce'></div>";
    } );
} );
add_action( 'wp_ajax_sample_range', function () {
    check_ajax_referer( 'sample', 'nonce' );
    $range = sanitize_text_field( $_POST['range'] ?? '' );
    update_option( 'sample_settings', array( 'range' => %s ) );
    wp_send_json_success();
} );
"""


async def test_what_any_request_stores_is_not_the_handlers_doing(run, make_plugin):
    assert (await run(make_plugin(REFRESHES_WHILE_LOADING % ""), audit=True)).errors == []
    resets = "add_option( 'sample_settings', 1 ); delete_option( 'sample_settings' );"
    unguarded = await run(make_plugin(REFRESHES_WHILE_LOADING % resets), audit=True)
    assert "sample_settings" in only(unguarded.errors, "capability_missing").message


@pytest.mark.parametrize(
    ("stored", "errors"),
    [("'day' === $range ? 'day' : 'week'", []), ("$range", ["capability_missing"])],
)
async def test_an_author_may_pick_among_the_choices_of_a_page_for_authors(
    run, make_plugin, stored, errors
):
    assert codes((await run(make_plugin(AUTHORS_REPORT % stored), audit=True)).errors) == errors


async def test_a_header_too_low_only_for_wordpress_4_gets_one_warning(run, make_plugin):
    code = "add_action( 'wp_head', function () { esc_url( wp_unslash( '' ) ); wp_date( 'Y' ); } );"
    plugin = make_plugin(code, headers={"Requires at least": "2.6"})
    result = await run(plugin, enable_checks=["requirements"])
    assert "wp_date()" in only(result.errors, "newer_than_declared").message
    assert "wp_unslash()" in only(result.warnings, "newer_than_declared").message


async def test_a_missing_name_in_a_method_that_nothing_calls_is_a_warning(run, make_plugin):
    code = """
    class Sample {
        function used() { $this->gone(); }
        function unused() { $this->lost(); }
    }
    add_action( 'delete_user', array( new Sample(), 'used' ) );
    """
    result = await run(make_plugin(code), enable_checks=["undefined-names"])
    assert "gone()" in only(result.errors, "undefined_name").message
    assert "lost()" in only(result.warnings, "undefined_name").message


async def test_a_system_table_that_sqlite_lacks_is_not_the_plugins(run, make_plugin):
    query = "SELECT SUPPORT FROM INFORMATION_SCHEMA.ENGINES WHERE ENGINE = 'InnoDB'"
    code = f"""add_action( 'wp_head', fn () => $GLOBALS['wpdb']->get_var( "{query}" ) );"""
    result = await run(make_plugin(code))
    assert result.ok and "sql_missing_table" not in codes(result.warnings)
