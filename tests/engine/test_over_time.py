import pytest

from tests.support import codes, custom, line_of, only

TABLES = """
    register_activation_hook( __FILE__, function () {
        global $wpdb;
        foreach ( array( 'sizes', 'notes', 'scratch', 'views' ) as $name ) {
            $wpdb->query( "CREATE TABLE IF NOT EXISTS {$wpdb->prefix}$name (
                id int NOT NULL AUTO_INCREMENT PRIMARY KEY, name varchar(20), made datetime
            ) DEFAULT CHARSET=utf8" );
        }
        $made = array( 'made' => gmdate( 'Y-m-d H:i:s', time() - wp_rand( 0, 9999 ) ) );
        $wpdb->insert( $wpdb->prefix . 'notes', array( 'name' => 'Plugin activated' ) + $made );
        $wpdb->insert( $wpdb->prefix . 'scratch', array( 'name' => 'Draft' ) );
        $wpdb->insert( $wpdb->prefix . 'sizes', array( 'name' => 'Small' ) );
        update_option( 'sample_flush', 1 );
    } );
"""
SOUND_HABITS = """
    register_deactivation_hook( __FILE__, function () {
        $GLOBALS['wpdb']->query( "DELETE FROM {$GLOBALS['wpdb']->prefix}scratch" );
    } );
    add_action( 'wp_footer', function () {
        $GLOBALS['wpdb']->insert( $GLOBALS['wpdb']->prefix . 'views', array( 'name' => 'Home' ) );
        wp_schedule_event( 2000000000, 'daily', 'sample_fixed_time' );
        wp_clear_scheduled_hook( 'sample_replaced' );
        wp_schedule_event( time(), 'daily', 'sample_replaced' );
    } );
    add_action( 'init', fn() => delete_option( 'sample_flush' ) && flush_rewrite_rules() );
"""


async def test_only_the_seeded_row_counts_as_doubled(run_on_both, make_plugin):
    plugin = make_plugin(TABLES + SOUND_HABITS)
    result = await run_on_both(plugin, enable_checks=["reactivation", "repeated-work"])
    assert (result.errors, codes(result.warnings)) == ([], ["reactivation_duplicates"])
    assert result.warnings[0].line == line_of(plugin, "'Small'")
    assert "(Small) to the table sizes" in result.warnings[0].message


@pytest.mark.parametrize("value", ["str_repeat( 'x', 21 )", '"\\xff"'])
async def test_a_write_that_wpdb_refuses_is_an_error(run_on_both, make_plugin, value):
    code = f"""
    function refused() {{
        global $wpdb;
        $wpdb->delete( $wpdb->prefix . 'sizes', array( 'name' => {value} ) );
        $wpdb->insert( $wpdb->prefix . 'sizes', array( 'name' => {value} ) ); // lost
    }}
    """
    plugin = make_plugin(TABLES + code)
    result = await run_on_both(plugin, custom("Save", "wp eval 'refused();'"))
    error = only(result.errors, "sql_error")
    assert (error.source, error.line) == ("plugin", line_of(plugin, "// lost"))
    assert "failed: name" in error.message and "sizes" in error.message
