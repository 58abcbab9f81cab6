"""The audit with the plugin's own records: made twice, shown by id, mailed about, and guarded."""

import pytest

from tests.support import codes, line_of

NOTES = """
    register_activation_hook( __FILE__,
        fn() => $GLOBALS['wpdb']->query( "CREATE TABLE IF NOT EXISTS wp_notes (
        id int AUTO_INCREMENT PRIMARY KEY, user_id int, body text, status text, code varchar(20) NULL,
        UNIQUE KEY ( code ) ) DEFAULT CHARSET=utf8mb4" ) );
    function notes_form() {
        return '<form method="post" action="' . admin_url( 'admin-post.php' ) . '">' .
            wp_nonce_field( 'note', '_wpnonce', true, false ) . '<input type="hidden" name="action"
                value="note">
            <input name="body"><select name="status"><option>open<option>draft</select>
            <button>Add</button></form>';
    }
    add_action( 'admin_menu', fn() => add_management_page( 'Notes', 'Notes', 'manage_options', 'notes',
        fn() => print( notes_form() ) ) );
    add_shortcode( 'note', function ( $given ) {
        $note = $GLOBALS['wpdb']->get_row( 'SELECT * FROM wp_notes WHERE status = "open" AND id = ' .
            (int) shortcode_atts( [ 'id' => 0 ], $given )['id'] );
        return $note ? esc_html( $note->body ) : '';
    } );
    add_shortcode( 'my_notes', function () {
        $own = $GLOBALS['wpdb']->get_col( 'SELECT id FROM wp_notes WHERE user_id > 0 AND user_id = ' .
            get_current_user_id() );
        return notes_form() . implode( array_map( fn( $id ) => '<a href="' . wp_nonce_url(
            admin_url( "admin-post.php?action=drop&id=$id" ), 'drop' ) . '">Drop</a>', $own ) );
    } );
    function notes_add() {
        check_admin_referer( 'note' );
        $code = 'k7' . wp_generate_password( 14, false );
        $note = [ 'user_id' => get_current_user_id(), 'code' => $code,
            'status' => sanitize_key( $_POST['status'] ?? '' ),
            'body' => sanitize_text_field( wp_unslash( $_POST['body'] ?? '' ) ) ];
        if ( $GLOBALS['wpdb']->insert( 'wp_notes', $note ) ) {
            wp_mail( 'guest@example.com', 'Your note', 'Confirm it: ' . home_url( "/?note_code=$code" ) );
        }
        wp_safe_redirect( home_url( '/' ) );
        exit;
    }
    add_action( 'admin_post_note', 'notes_add' );
    add_action( 'admin_post_nopriv_note', 'notes_add' );
    add_action( 'template_redirect', function () {
        if ( isset( $_GET['note_code'] ) ) {
            $GLOBALS['wpdb']->update( 'wp_notes', [ 'code' => null ], [ 'code' => $_GET['note_code'] ] )
                || wp_die( 'This link has expired.', '', 403 );
        }
    } );
    add_action( 'admin_post_drop', function () {
        check_admin_referer( 'drop' );
        $GLOBALS['wpdb']->delete( 'wp_notes', [ 'id' => (int) ( $_GET['id'] ?? 0 ),
            'user_id' => get_current_user_id() ] );
        wp_safe_redirect( home_url( '/' ) );
        exit;
    } );
"""
ONE_EACH = """if ( ! $GLOBALS['wpdb']->get_var( 'SELECT id FROM wp_notes WHERE user_id = ' .
    get_current_user_id() )
    && $GLOBALS['wpdb']->insert("""
# Each changes one text, and names the checks that find it.
FAULTS = {
    "fatal with a real id": (
        "esc_html( $note->body )",
        "count( $note->body )",
        "php_fatal",
        "shortcodes",
    ),
    "draft is shown": ('status = "open" AND ', "", "private_content_shown", "privacy"),
    "second row is refused": (
        "UNIQUE KEY ( code )",
        "ref char(9) DEFAULT '', UNIQUE KEY ( ref )",
        "sql_error",
        "second-use",
    ),
    "all visitors are one": (
        "if ( $GLOBALS['wpdb']->insert(",
        ONE_EACH,
        "second_visitor_refused",
        "second-use",
    ),
    "another token is stored": (
        "'code' => $code,",
        "'code' => strrev( $code ),",
        "link_failed",
        "mail-links",
    ),
    "emoji is refused": ("utf8mb4", "utf8mb3", "sql_error", "typed-text"),
    "any member may delete": (
        "'user_id' => get_current_user_id() ] )",
        "] )",
        "capability_missing",
        "guards",
    ),
}


async def test_a_sound_plugin_is_taken_through_all_of_it(run, make_plugin):
    result = await run(make_plugin(NOTES), audit=True)
    assert (result.errors, result.warnings) == ([], [])
    steps = "\n".join(result.audit.exercised)
    for words in (
        "as anonymous-2",
        "as subscriber-2",
        "in the mail of",
        "with the id of its notes",
    ):
        assert words in steps


@pytest.mark.parametrize("name", FAULTS)
async def test_the_fault_is_found_and_reproduced(run, make_plugin, name):
    old, new, code, check = FAULTS[name]
    assert NOTES.count(old) == 1
    broken = make_plugin(NOTES.replace(old, new))
    result = await run(broken, enable_checks=[check, "forms", "shortcodes", "roles"])
    assert set(codes(result.errors)) == {code}
    assert (await run(broken, *result.errors[0].reproduce)).status == "failed"
    assert (await run(make_plugin(NOTES), *result.errors[0].reproduce)).errors == []


SEVERAL = """
    register_activation_hook( __FILE__, fn() => get_page_by_path( 'tours' ) ||
        wp_insert_post( [ 'post_type' => 'page',
        'post_status' => 'publish', 'post_title' => 'Tours', 'post_content' => '[tour_list]' ] ) );
    add_action( 'admin_init', fn() => wp_doing_ajax() && ! current_user_can( 'edit_posts' ) &&
        wp_die( 'No', '', 500 ) );
    add_action( 'wp_dashboard_setup', fn() => wp_add_dashboard_widget( 'tour_count', 'Tours', '__return_true',
        fn() => tour_settings() ) );
    add_action( 'rest_api_init', fn() => register_rest_route( 'tour/v1', '/day', [
        'permission_callback' => '__return_true',
        'args' => [ 'date' => [ 'type' => 'string', 'required' => true, 'pattern' => '^[0-9-]+$' ] ],
        'callback' => fn( $request ) => ( new DateTime( $request['date'] ) )->format( 'l' ) ] ) );
    add_action( 'admin_menu', fn() => add_options_page( 'Tours', 'Tours', 'manage_options', 'tours',
        function () {
        if ( isset( $_POST['size'] ) && check_admin_referer( 'tours' ) ) {
            update_option( 'tour_size', (int) $_POST['size'] );
        }
        printf( '<form method="post">%s<input type="number" name="size"
            value="%d"><button>Save</button></form>',
            wp_nonce_field( 'tours', '_wpnonce', true, false ), get_option( 'tour_size', 5 ) );
    } ) );
    add_shortcode( 'tour_groups', fn() => (string) intdiv( 20, (int) get_option( 'tour_size', 5 ) ) );
"""


async def test_limits_of_fields_and_what_else_it_registers(run, make_plugin):
    result = await run(make_plugin(SEVERAL), audit=True)
    told = "\n".join(error.message for error in result.errors)
    for words in (
        "[tour_list] as text",
        "heartbeat",
        "tour_settings",
        "2030-13-45",
        "Division by zero",
    ):
        assert words in told


LIST = """
    register_activation_hook( __FILE__, fn() => $GLOBALS['wpdb']->query( "CREATE TABLE IF NOT EXISTS wp_tips (
        id int AUTO_INCREMENT PRIMARY KEY, message text, user_id int )" ) );
    add_action( 'init', fn() => register_block_type( __DIR__ . '/blocks/tips' ) );
    add_action( 'wp_ajax_tip_add', function () {
        $GLOBALS['wpdb']->insert( 'wp_tips', [ 'user_id' => get_current_user_id(),
            'message' => sanitize_text_field( wp_unslash( $_POST['message'] ?? '' ) ) ] );
    } );
    add_action( 'wp_ajax_tip_drop', function () {
        $GLOBALS['wpdb']->delete( 'wp_tips', [ 'id' => absint( $_POST['id'] ?? 0 ) ] );
    } );
    add_shortcode( 'tips', function () {
        $all = $GLOBALS['wpdb']->get_col( 'SELECT message FROM wp_tips' );
        $from = count( $all ) > 10 && isset( $_GET['tips_page'] ) ? tips_offset() : 0;
        return esc_html( implode( array_slice( $all, $from, 10 ) ) ) . paginate_links( [
            'base' => '?tips_page=%#%', 'total' => ceil( count( $all ) / 10 ) ] );
    } );
"""


async def test_a_second_page_a_row_with_an_owner_and_a_block_that_is_not_there(run, make_plugin):
    result = await run(make_plugin(LIST), audit=True)
    found = {(error.code, error.step.removeprefix("Audit: ")[:20]) for error in result.errors}
    assert ("php_fatal", "second page of the s") in found
    assert ("capability_missing", "ajax action tip_drop") in found
    assert "block_not_registered" in codes(result.errors)


VOUCHERS = """
    register_activation_hook( __FILE__, fn() => $GLOBALS['wpdb']->query(
        "CREATE TABLE {$GLOBALS['wpdb']->prefix}vouchers (id serial, holder text, serial_no text)" ) );
    add_shortcode( 'voucher_issue', function () {
        global $wpdb;
        if ( isset( $_POST['holder'], $_POST['serial_no'] ) ) {
            $wpdb->insert( "{$wpdb->prefix}vouchers", array_map( 'sanitize_text_field',
                wp_unslash( array( 'holder' => $_POST['holder'], 'serial_no' => $_POST['serial_no'] ) ) ) );
        }
        return '<form method="post"><input name="holder"><input name="serial_no">
            <button>Issue</button></form>';
    } );
    add_shortcode( 'voucher_check', function () {
        global $wpdb;
        $row = $wpdb->get_row( $wpdb->prepare( "SELECT * FROM {$wpdb->prefix}vouchers WHERE serial_no = %s",
            wp_unslash( $_POST['code'] ?? 'none' ) ) );
        if ( $row ) {
            return esc_html( $row->holder ); // found
        }
        return '<form method="post"><input name="code"><button>Check</button></form>';
    } );
"""


async def test_a_form_that_looks_a_record_up_is_given_what_was_saved(run, make_plugin):
    sound = make_plugin(VOUCHERS)
    broken = make_plugin(VOUCHERS.replace("$row->holder", "$row['holder']"))
    (error,) = (await run(broken, audit=True)).errors
    assert (error.code, error.line) == ("php_fatal", line_of(broken, "// found"))
    assert (await run(broken, *error.reproduce)).status == "failed"
    assert (await run(sound, *error.reproduce)).status == "passed"
    assert (await run(sound, audit=True)).errors == []
