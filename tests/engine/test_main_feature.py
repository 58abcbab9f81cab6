"""The audit on its way through what a plugin is for. Each plugin is tried broken, then repaired."""

import pytest

from tests.support import codes, line_of

NOTICE = """
    add_action( 'admin_menu', fn() => add_options_page( 'Notice', 'Notice', 'manage_options',
        'notice', function () {
        if ( isset( $_POST['heading'] ) && check_admin_referer( 'notice' ) ) {
            update_option( 'notice_heading', sanitize_text_field( CHOICE ) ); // here
        }
        echo '<form method="post">' . wp_nonce_field( 'notice', '_wpnonce', true, false );
        echo '<input name="heading" value="' . esc_attr( get_option( 'notice_heading' ) ) .
            '"><button>Save</button></form>';
    } ) );
"""
BOOKING = """
    add_action( 'init', fn() => register_post_type( 'tour', array( 'show_ui' => true,
        'rewrite' => false ) ) );
    add_shortcode( 'book', function ( $given ) {
        $tour = get_post( shortcode_atts( array( 'id' => 0 ), $given )['id'] ?: -1 );
        return $tour && 'tour' === $tour->post_type ? '<form method="post" action="' .
            admin_url( 'admin-post.php' ) . '">
            <input type="hidden" name="action" value="book">
                <input type="hidden" name="tour" value="' . $tour->ID . '">
            <input type="email" name="email" required><button>Book</button></form>' : '';
    } );
    function book_confirm( WP_Post $tour ) { wp_mail( 'a@example.com', 'Booked', 'Yes' ); }
    add_action( 'admin_post_nopriv_book', function () {
        $id = absint( $_POST['tour'] ?? 0 );
        'tour' === get_post_type( $id ) && book_confirm( CHOICE ); // here
        wp_die( 'Thanks', '', 200 );
    } );
"""
ADDRESS = """
    function board_rule() { add_rewrite_rule( '^' . get_option( 'board_slug', 'board' ) . '/?$',
        'index.php?p=1', 'top' ); }
    add_action( 'init', 'board_rule' );
    register_activation_hook( __FILE__, function () { board_rule(); delete_option( 'rewrite_rules' ); } );
    add_action( 'admin_menu', fn() => add_options_page( 'Board', 'Board', 'manage_options',
        'board', function () {
        if ( isset( $_POST['path'] ) && check_admin_referer( 'board' ) ) {
            update_option( 'board_slug', sanitize_title( $_POST['path'] ) );
            CHOICE; // here
        }
        $slug = esc_attr( get_option( 'board_slug', 'board' ) );
        echo '<a href="' . home_url( "/$slug/" ) . '">View</a><form method="post">';
        echo wp_nonce_field( 'board', '_wpnonce', true, false ) .
            "<input name='path' value='$slug'><button>Save</button></form>";
    } ) );
"""
CLOSING = """
    add_action( 'admin_init', function () {
        if ( ! current_user_can( 'manage_options' ) && ! wp_doing_ajax() ) {
            CHOICE; // here
        }
    } );
"""
TRAP = """
    register_activation_hook( __FILE__,
        fn() => $GLOBALS['wpdb']->query( 'CREATE TABLE wp_calls ( phone text )' ) );
    add_shortcode( 'call', fn() => '<form><input name="company" style="display:none">
        <input type="tel" name="phone"></form>' );
    add_action( 'wp_ajax_nopriv_call', function () {
        if ( empty( $_POST['company'] ) ) {
            $GLOBALS['wpdb']->insert( 'wp_calls',
                array( CHOICE => sanitize_text_field( $_POST['phone'] ?? '' ) ) ); // here
        }
        wp_send_json_success();
    } );
"""
CASES = {
    "text_gains_slashes": (NOTICE, "$_POST['heading']", "wp_unslash( $_POST['heading'] )"),
    "php_fatal": (BOOKING, "$id", "get_post( $id )"),
    "link_failed": (ADDRESS, "flush_rewrite_rules()", "delete_option( 'rewrite_rules' )"),
    "page_failed": (CLOSING, "wp_die( 'No.' )", "wp_die( 'No.', '', 403 )"),
    "sql_error": (TRAP, "'phone_no'", "'phone'"),
}


@pytest.mark.parametrize("code", CASES)
async def test_the_fault_is_found_and_reproduced_and_its_repair_passes(run, make_plugin, code):
    broken, repaired = (
        make_plugin(CASES[code][0].replace("CHOICE", way)) for way in CASES[code][1:]
    )
    result = await run(broken, audit=True)
    assert codes(result.errors) == [code]
    assert line_of(broken, "// here") - result.errors[0].line in (0, 1)
    assert (await run(broken, *result.errors[0].reproduce)).status == "failed"
    assert (await run(repaired, audit=True)).errors == []


async def test_text_with_accents_counts_as_stored(run, make_plugin):
    saving = {"name": "save", "type": "form", "url": "/wp-admin/options-general.php?page=notice"}
    saving |= {"fields": {"heading": "Café"}, "assertions": {"stores": True}}
    plugin = make_plugin(NOTICE.replace("CHOICE", "wp_unslash( $_POST['heading'] )"))
    assert (await run(plugin, saving)).errors == []


SCRIPTS = {
    "broken.js": "var a = 1;\nconsole.log( 'a',\n} );",
    "modern.js": "class A { static #b = /[}]/s; static { A.c ??= `${1}`; } }",
    "module.js": "import a from './a.js'; await a();",
    "view.jsx.js": "const a = <p>Not for the browser</p>;",
    "unused.js": "}",
}
LOADS = """add_action( 'wp_footer', function () {
    foreach ( array( 'broken' => '', 'modern' => '', 'module' => 'module', 'view.jsx' =>
        'text/babel' ) as $name => $type ) {
        printf( '<script type="%s" src="%s"></script>', $type, plugins_url( "$name.js", __FILE__ ) );
    }
} );"""


@pytest.mark.parametrize("mode", ["cli", "both"])
async def test_a_script_that_does_not_parse_is_one_error(run, make_plugin, mode):
    result = await run(
        make_plugin(LOADS, files=SCRIPTS | {"a.js": "export default () => 1;"}),
        audit=True,
        test_mode=mode,
    )
    assert [(e.code, e.file, e.line) for e in result.errors] == [("js_exception", "broken.js", 3)]
