"""Faults that show only in a second row, in the answer to a save, or in what WordPress does later."""

import re

import pytest

from plugincompass.checks.variations.another_member import _is_about
from plugincompass.findings.records import Write
from tests.support import line_of

# [[code | broken | repaired]] is one fault, which is reported on its line.
FAULT = re.compile(r"\[\[(\w+) \| (.*?)\s+\| (.*?)\]\]")
TABLE = """
    register_activation_hook( __FILE__, fn() => $GLOBALS['wpdb']->query(
        "CREATE TABLE IF NOT EXISTS wp_items (
        id int AUTO_INCREMENT PRIMARY KEY, user_id int, title text, body text, due date,
        code varchar(40) DEFAULT '', status enum('published','draft') ) CHARSET utf8mb4" ) );
    function sent( $key ) { return sanitize_text_field( wp_unslash( $_POST[ $key ] ?? '' ) ); }
    function item( $id ) {
        return $GLOBALS['wpdb']->get_row( 'SELECT * FROM wp_items WHERE id = ' . (int) $id );
    }
    function items( $where = 1 ) {
        return $GLOBALS['wpdb']->get_results( "SELECT * FROM wp_items WHERE $where ORDER BY -id LIMIT 20" );
    }
    function item_form( $key, $more = '' ) {
        $item = item( $_GET[ $key ] ?? 0 );
        return '<form method="post">' . wp_nonce_field( 'item', 'nonce', false, false )
            . '<input type="hidden" name="item_id" value="' . (int) ( $item->id ?? 0 ) . '">'
            . '<input name="title" required value="' . esc_attr( $item->title ?? '' ) . '">'
            . $more . '<button>Save</button></form>';
    }
    function is_sent() { return isset( $_POST['item_id'] ) && check_admin_referer( 'item', 'nonce' ); }
"""
SHEETS = """
    add_action( 'admin_init', function () {
        global $wpdb;
        if ( current_user_can( 'manage_options' ) && is_sent() ) {
            $id = (int) $_POST['item_id'];
            $row = array( 'title' => sent( 'title' ) );
            if ( $id ) {
                [[link_failed | $wpdb->replace( 'wp_items', $row + compact( 'id' ) );
                    | $wpdb->update( 'wp_items', $row, compact( 'id' ) );]]
            } else {
                $wpdb->insert( 'wp_items', $row + array( 'code' => bin2hex( random_bytes( 12 ) ) . '1' ) );
            }
            $id = IS_BROKEN && $id ? 0 : ( $id ?: $wpdb->insert_id );
            wp_safe_redirect( admin_url( "tools.php?page=sheets&saved=$id" ) ); [[link_failed |  | ]]
            exit;
        }
    } );
    add_action( 'admin_menu', fn() => add_management_page( 'S', 'S', 'manage_options', 'sheets', function () {
        if ( isset( $_GET['saved'] ) ) {
            echo '<a href="' . home_url( '/?printed_sheet=' . (int) $_GET['saved'] ) . '">Print</a>';
        }
        echo item_form( 'edit' );
        foreach ( items() as $item ) {
            echo "<a href='?page=sheets&edit=$item->id'>Edit</a>";
            echo '<a href="' . home_url( "/?shared_sheet=$item->id&sheet_code=$item->code" ) . '">Share</a>';
        }
    } ) );
    add_action( 'template_redirect', function () {
        $item = item( $_GET['shared_sheet'] ?? $_GET['printed_sheet'] ?? 0 );
        $is_refused = $item && $item->code !== ( $_GET['sheet_code'] ?? 0 );
        if ( isset( $_GET['printed_sheet'] ) ? ! $item : $is_refused ) {
            wp_die( 'No such sheet.', 404 );
        }
    } );
"""
VACANCIES = """
    add_action( 'admin_menu', fn() => add_management_page( 'V', 'V', 'manage_options', 'jobs', function () {
        $day = explode( '-', sent( 'due_date' ) ) + array( 0, 0, 0 );
        if ( is_sent() && ( IS_BROKEN || checkdate( (int) $day[1], (int) $day[2], (int) $day[0] ) ) ) {
            $row = array( 'title' => sent( 'title' ), 'due' => sent( 'due_date' ) );
            $row['status'] = sent( 'status' );
            $GLOBALS['wpdb']->insert( 'wp_items', $row ); [[value_altered |  | ]]
        }
        echo item_form( 'edit', '<input name="due_date" placeholder="YYYY-MM-DD" pattern="[0-9-]{10}">
            <select name="status"><option>draft<option>published</select>' );
    } ) );
    add_shortcode( 'jobs', function () {
        global $wpdb;
        $like = '%' . $wpdb->esc_like( sanitize_text_field( $_GET['job_search'] ?? 'nothing' ) ) . '%';
        $where = $wpdb->prepare( 'body LIKE %s OR title LIKE %s', $like, $like );
        $where = "status = 'published' AND " . ( IS_BROKEN ? $where : "( $where )" );
        $found = $wpdb->get_results( "SELECT * FROM wp_items WHERE $where" ); [[private_content_shown |  | ]]
        return '<form><input name="job_search"><button>Search</button></form>'
            . esc_html( implode( ' ', array_column( $found, 'title' ) ) );
    } );
"""
NOTICES = """
    add_action( 'admin_menu', fn() => add_management_page( 'N', 'N', 'manage_options', 'notes', function () {
        $row = array( 'title' => sent( 'title' ), 'status' => sent( 'status' ) );
        is_sent() && $GLOBALS['wpdb']->insert( 'wp_items', $row );
        echo item_form( 'edit', '<select name="status"><option>draft<option>published</select>' );
        echo count( items() );
    } ) );
    add_shortcode( 'notices', function () {
        $shown = items( [[private_content_shown | 1 | "status = 'published'"]] );
        return esc_html( 'Notices: ' . implode( ' ', array_column( $shown, 'title' ) ) );
    } );
"""
TUTORS = """
    register_activation_hook( __FILE__, fn() => add_role( 'tutor', 'Tutor', array( 'read' => true ) ) );
    add_shortcode( 'lesson', function () {
        if ( ! is_user_logged_in() ) {
            return 'Log in.';
        }
        if ( is_sent() && current_user_can( 'tutor' ) ) {
            return esc_html( [[php_fatal | sent( 'title' )->name() | sent( 'title' )]] );
        }
        return item_form( 'none' );
    } );
"""
BOOKS = """
    add_shortcode( 'books', function () {
        global $wpdb;
        if ( ! $mine = array_filter( array( 'user_id' => get_current_user_id() ) ) ) {
            return 'Log in.';
        }
        $row = array( 'title' => sent( 'title' ) );
        if ( is_sent() && $id = (int) $_POST['item_id'] ) {
            $wpdb->update( 'wp_items', $row, compact( 'id' ) + [[capability_missing | array() | $mine]] );
        } elseif ( is_sent() ) {
            $wpdb->insert( 'wp_items', $row + $mine, array( [[value_lost | '%d', '%s' | '%s', '%d']] ) );
        }
        $html = item_form( 'book' );
        foreach ( $wpdb->get_results( "SELECT * FROM wp_items WHERE user_id = $mine[user_id]" ) as $item ) {
            $html .= '<a href="' . add_query_arg( 'book', $item->id, get_permalink() ) . '">Edit</a>';
        }
        return $html;
    } );
"""
RACES = """
    add_action( 'init', fn() => register_post_type( 'race', [ 'show_ui' => true, 'rewrite' => false ] ) );
    add_shortcode( 'entry', function ( $atts ) {
        $race = (int) shortcode_atts( array( 'race' => 0 ), $atts )['race'];
        if ( ! $race || 'race' !== get_post_type( $race ) ) {
            return '';
        }
        is_sent() && $GLOBALS['wpdb']->insert( 'wp_items', [ 'title' => sent( 'title' ), 'body' => $race ] );
        return item_form( 'none' );
    } );
    add_action( 'admin_menu', fn() => add_management_page( 'R', 'R', 'manage_options', 'races', function () {
        foreach ( get_posts( array( 'post_type' => 'race', 'orderby' => 'ID' ) ) as $race ) {
            echo "<a href='admin-post.php?action=start_list&race=$race->ID'>Export</a>";
        }
    } ) );
    add_action( 'admin_post_start_list', function () {
        current_user_can( 'manage_options' ) || wp_die( 'No.', 403 );
        foreach ( items( 'body = ' . (int) $_GET['race'] ) as $item ) {
            echo esc_html( [[php_fatal | $item->title->name() | $item->title]] );
        }
        echo '<p>End</p>';
    } );
"""
WORDPRESS = """
    add_action( 'comment_post', function ( $id ) {
        $user = get_userdata( get_comment( $id )->user_id );
        in_array( 'editor', [[php_fatal | $user->roles ?? null | $user->roles ?? array()]] );
    } );
    add_action( 'wp_login_failed', fn( $n ) => $GLOBALS['wpdb']->insert( 'wp_items', [ 'title' => $n ] ) );
    add_action( 'admin_menu', fn() => add_management_page( 'L', 'L', 'manage_options', 'log', function () {
        foreach ( items() as $item ) {
            echo esc_html( [[php_fatal | $item->title->text() | $item->title]] );
        }
        echo 'Log';
    } ) );
    add_filter( 'wp_generate_attachment_metadata', function ( $metadata ) {
        if ( empty( $metadata['image_meta']['credit'] ) ) {
            return[[filter_returns_nothing |  |  $metadata]];
        }
        return $metadata;
    } );
    add_filter( 'wp_handle_upload_prefilter', function ( $file ) {
        $size = wp_getimagesize( $file['tmp_name'] ) ?: array( 0, 0 );
        $file['ratio'] = $size[0] / [[php_fatal | $size[1] | max( 1, $size[1] )]];
        return $file;
    } );
    add_action( 'rest_api_init', fn() => register_rest_route( 'items/v1', '/bought', array(
        'methods' => 'POST', 'permission_callback' => fn() => current_user_can( 'manage_options' ),
        'args' => [ 'ids' => [ 'type' => 'array', 'default' => [ 1 ], 'items' => [ 'type' => 'integer' ] ] ],
        'callback' => function ( $request ) {
            $ids = implode( ',', IS_BROKEN ? $request['ids'] : array( 0, ...$request['ids'] ) );
            return $GLOBALS['wpdb']->query( "DELETE FROM wp_items WHERE id IN ( $ids )" ); [[sql_error |  | ]]
        },
    ) ) );
    add_action( 'wp_head', function () {
        if ( is_single() && ( IS_BROKEN || ! post_password_required() ) ) {
            echo esc_html( get_post()->post_content ); [[private_content_shown |  | ]]
        }
    } );
    add_filter( 'site_status_tests', function ( $tests ) { [[link_failed |  | ]]
        $tests['async']['tidy'] = [ 'label' => 'T', 'test' => IS_BROKEN ? 'tidy_old_rows' : 'tidy-old-rows' ];
        return $tests;
    } );
    add_action( 'wp_ajax_health-check-tidy-old-rows', 'wp_send_json_success' );
    add_action( 'wp_footer', function () {
        if ( is_search() ) {
            $GLOBALS['wpdb']->get_var( "SELECT [[sql_error | created_at | due]] FROM wp_items" );
            wp_remote_get( 'https://api.example.org/', array( 'blocking' => false ) );
        }
    } );
"""
SAVING = """
    add_action( 'load-post.php', fn() => add_action( 'add_meta_boxes_post', 'add_tip_box' ) );
    function add_tip_box() { add_meta_box( 'tip', 'Tip', function ( $post ) {
        $tip = json_decode( get_post_meta( $post->ID, '_tip', true ) )->tip ?? '';
        echo '<input name="tip_text" value="' . esc_attr( $tip ) . '">';
    } ); }
    add_action( 'save_post', function ( $id ) {
        $json = wp_json_encode( array( 'tip' => sent( 'tip_text' ) ) );
        isset( $_POST['tip_text'] )
            && update_post_meta( $id, '_tip', [[text_loses_slashes | $json | wp_slash( $json )]] );
    } );
    add_action( 'admin_init', function () {
        register_setting( 'general', 'drive', function ( $drive ) {
            return sanitize_text_field( [[text_loses_slashes | stripslashes( $drive ) | $drive]] );
        } );
        add_settings_field( 'drive', 'Drive', function () {
            echo '<input name="drive" value="' . esc_attr( get_option( 'drive' ) ) . '">';
        }, 'general' );
    } );
    add_action( 'wp_dashboard_setup', fn() => wp_add_dashboard_widget( 'note_a', 'N', fn()=>1, function () {
        if ( IS_BROKEN || isset( $_POST['team_text'] ) ) {
            update_option( 'note', sent( 'team_text' ) ); [[value_wiped |  | ]]
        }
        echo '<input name="team_text" value="' . esc_attr( get_option( 'note' ) ) . '">';
    } ) );
"""
REVOKING = """
    add_action( 'admin_menu', fn() => add_management_page( 'S', 'S', 'manage_options', 'shares', function () {
        global $wpdb;
        if ( isset( $_GET['revoke'] ) ) {
            if ( isset( $_POST['reason'] ) && check_admin_referer( 'revoke' ) ) {
                $row = array( 'status' => 'draft', 'body' => sent( 'reason' ) );
                $wpdb->update( 'wp_items', $row, array( 'id' => (int) $_GET['revoke'] ) );
            }
            echo '<form method="post">' . wp_nonce_field( 'revoke', '_wpnonce', false, false )
                . '<input name="reason"><button>Revoke</button></form>';
            return;
        }
        is_sent() && $wpdb->insert( 'wp_items', [ 'title' => sent( 'title' ), 'status' => 'published' ] );
        echo item_form( 'none' );
        foreach ( items( "status = 'published'" ) as $item ) {
            echo "<a href='?page=shares&revoke=$item->id'>Revoke</a>";
            echo '<a href="' . home_url( "/?shared_item=$item->id" ) . '">View</a>';
        }
    } ) );
    add_action( 'template_redirect', function () {
        'draft' === ( item( $_GET['shared_item'] ?? 0 )->status ?? '' ) && wp_die( 'Revoked.', 404 );
    } );
"""
PLUGINS = {
    "revoking": REVOKING,
    "links": SHEETS,
    "drafts": VACANCIES,
    "shared query": NOTICES,
    "own role": TUTORS,
    "members": BOOKS,
    "rows": RACES,
    "wordpress": WORDPRESS,
    "saving": SAVING,
}
CONDITIONS = ["unusual-site", "time", "at-once", "failing-services", "injection"]


@pytest.mark.parametrize("code", PLUGINS.values(), ids=PLUGINS)
@pytest.mark.parametrize("is_broken", [True, False], ids=["broken", "repaired"])
async def test_each_fault_is_found_on_its_line(run, make_plugin, code, is_broken):
    def written(fault):
        return f"{fault[2 if is_broken else 3]}/* {fault.start()} */"

    whole = FAULT.sub(written, code).replace("IS_BROKEN", str(is_broken))
    plugin = make_plugin(TABLE + whole)
    result = await run(plugin, audit=True, test_mode="cli", disable_checks=CONDITIONS)
    faults = FAULT.finditer(code) if is_broken else ()
    expected = {(fault[1], line_of(plugin, f"/* {fault.start()} */")) for fault in faults}
    findings = result.errors + result.warnings
    assert {(one.code, one.line) for one in findings} == expected, [f.message for f in findings]


async def test_a_dialog_s_form_is_sent_and_a_key_that_wordpress_ignores_is_lost(run, make_plugin):
    script = """
        document.querySelector( '#open-details' ).onclick = () => details.showModal();
        details.onclose = () => wp.apiFetch( { path: '/wp/v2/settings', method: 'POST',
            data: Object.fromEntries( new FormData( details.firstChild ) ) } );
    """
    code = """
        add_action( 'init', function () {
            register_setting( 'shop', 'shop_name', array( 'show_in_rest' => true ) );
            register_setting( 'shop', 'shop_motto', [ 'show_in_rest' => [ 'name' => 'motto' ] ] );
        } );
        add_action( 'admin_menu', fn() => add_options_page( 'S', 'S', 'manage_options', 'shop', function () {
            wp_enqueue_script( 'shop', plugins_url( 'shop.js', __FILE__ ), array( 'wp-api-fetch' ) );
            echo '<button id="open-details">Details</button><dialog id="details"><form method="dialog">
                <input name="shop_name"><input name="shop_motto"><button>Save</button></form></dialog>';
        } ) );
    """
    plugin = make_plugin(code, files={"shop.js": script})
    result = await run(plugin, enable_checks=["admin-pages", "browser-buttons"], test_mode="both")
    assert [(error.code, error.file) for error in result.errors] == [("value_lost", "shop.js")]
    assert "shop_motto" in result.errors[0].message


async def test_a_text_that_is_not_encoded_and_a_dialog_that_only_closes(run, make_plugin):
    script = """
        send.onclick = () => fetch( ajaxurl, { method: 'POST', body: 'action=note&text=' + note_text.value,
            headers: { 'Content-Type': 'application/x-www-form-urlencoded' } } );
        lend.onclick = () => loan.showModal();
    """
    code = """
        add_action( 'wp_ajax_note', 'wp_send_json_success' );
        add_action( 'admin_menu', fn() => add_options_page( 'S', 'S', 'manage_options', 'shop', function () {
            wp_enqueue_script( 'shop', plugins_url( 'shop.js', __FILE__ ) );
            echo '<input id="note_text"><button id="send">Send</button><button id="lend">Lend</button>
                <dialog id="loan"><form method="dialog"><input name="door">
                <button id="give-up">Cancel</button>
                <button id="keep-loan">Save</button></form></dialog>';
        } ) );
    """
    plugin = make_plugin(code, files={"shop.js": script})
    checks = ["admin-pages", "browser-buttons", "typed-text"]
    result = await run(plugin, enable_checks=checks, test_mode="both")
    assert {(error.code, error.line) for error in result.errors} == {
        ("value_lost", 2),
        ("form_failed", line_of(plugin, "keep-loan")),
    }


@pytest.mark.parametrize("database", ["mysql", "sqlite"])
async def test_a_row_whose_parts_are_added_after_it_is_shown_by_its_id(run, make_plugin, database):
    code = """
        register_activation_hook( __FILE__, function () {
            global $wpdb;
            $wpdb->query( 'CREATE TABLE wp_answers ( id int AUTO_INCREMENT PRIMARY KEY, item int )' );
            $wpdb->insert( 'wp_items', array( 'id' => 40 ) );
        } );
        add_action( 'admin_menu', fn() => add_options_page( 'P', 'P', 'manage_options', 'polls', function () {
            global $wpdb;
            if ( is_sent() && $wpdb->insert( 'wp_items', array( 'title' => sent( 'title' ) ) ) ) {
                $wpdb->insert( 'wp_answers', array( 'item' => $wpdb->insert_id ) );
            }
            echo item_form( 'edit' );
        } ) );
        add_shortcode( 'poll', fn( $atts ) => empty( item( $atts['id'] ?? 0 )->title ) ? '' : show_poll() );
    """
    plugin = make_plugin(TABLE + code)
    checks = ["admin-pages", "forms", "shortcodes"]
    result = await run(plugin, enable_checks=checks, database=database)
    assert [(e.code, e.line) for e in result.errors] == [
        ("php_fatal", line_of(plugin, "show_poll"))
    ]


@pytest.mark.parametrize(
    "adding",
    [
        "$row = array( READ );\n$row['body'] = wp_unslash( $_POST['body'] );\nadd_item( $row );",
        "add_item( array(\nREAD,\n'body' => wp_unslash( $_POST['body'] ),\n) );",
    ],
    ids=["before the call", "among its arguments"],
)
async def test_slashes_are_placed_where_the_field_is_read(run, make_plugin, adding):
    code = """
        function add_item( $row ) {
            $GLOBALS['wpdb']->insert( 'wp_items', $row );
        }
        add_action( 'admin_menu', fn() => add_options_page( 'P', 'P', 'manage_options', 'items', function () {
            if ( is_sent() && isset( $_POST['title'] ) ) {
                ADDING
            }
            echo item_form( 'edit', '<input name="body">' );
            echo esc_html( implode( ' ', array_column( items(), 'title' ) ) );
        } ) );
    """
    reading = "'title' => sanitize_text_field( $_POST['title'] )"
    code = code.replace("ADDING", adding.replace("READ", reading))
    plugin = make_plugin(TABLE + code)
    result = await run(plugin, enable_checks=["admin-pages", "forms", "typed-text"])
    assert [(e.code, e.line) for e in result.errors] == [
        ("text_gains_slashes", line_of(plugin, reading))
    ]


@pytest.mark.parametrize(
    ("erasing", "expected"),
    [
        ("$found && delete_user_meta( 1, 'phone' );", ["personal_data_failed"]),
        ("$found && delete_user_meta( 1, 'kin_name' );", []),
        ("$found = true;", []),
    ],
)
async def test_an_eraser_that_finds_data_must_remove_it(run, make_plugin, erasing, expected):
    code = """
        add_action( 'show_user_profile', fn() => printf( '<input name="kin_name" value="%s">',
            esc_attr( get_user_meta( 1, 'kin_name', true ) ) ) );
        add_action( 'personal_options_update',
            fn( $id ) => update_user_meta( $id, 'kin_name', sanitize_text_field( $_POST['kin_name'] ) ) );
        add_filter( 'wp_privacy_personal_data_erasers', fn() => array( array(
            'eraser_friendly_name' => 'Kin',
            'callback' => function () {
                $found = (bool) get_user_meta( 1, 'kin_name', true );
                ERASING
                return [ 'items_removed' => $found, 'items_retained' => false,
                    'messages' => [], 'done' => true ];
            },
        ) ) );
    """
    result = await run(make_plugin(code.replace("ERASING", erasing)), audit=True)
    assert [error.code for error in result.errors] == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("'dishScaler'", ["store_missing"]),
        ("'dish-scaler'", []),
        ("'dish' + '-scaler'", []),
        ("'other' ); e( 'dish-scaler'", []),
    ],
)
async def test_a_directive_needs_its_store(run, make_plugin, name, expected):
    script = (
        f"import {{ store }} from '@wordpress/interactivity'; store( {name}, {{ actions: {{}} }} );"
    )
    code = """
        add_shortcode( 'dish', fn() => '<div data-wp-interactive="dish-scaler">
            <button data-wp-on--click="actions.more">More</button></div>' );
    """
    result = await run(make_plugin(code, files={"view.js": script}), enable_checks=["shortcodes"])
    assert [error.code for error in result.errors] == expected


async def test_a_visitor_s_text_that_a_script_sends_under_another_name_is_lost(run, make_plugin):
    script = """
        send.onclick = () => fetch( '/wp-admin/admin-ajax.php', { method: 'POST', body: new URLSearchParams(
            { action: 'reply', title: guest_name.value, dietNotes: diet_text.value } ) } );
    """
    code = """
        add_action( 'wp_ajax_nopriv_reply', fn() => wp_send_json_success(
            $GLOBALS['wpdb']->insert( 'wp_items', array( 'title' => sent( 'title' ),
                'body' => sanitize_text_field( $_POST['diet_notes'] ?? '' ) ) ) ) );
        add_shortcode( 'reply', function () {
            wp_enqueue_script( 'reply', plugins_url( 'reply.js', __FILE__ ), array(), '1', true );
            return '<div><input id="guest_name"><input id="diet_text"><button id="send">Send</button></div>';
        } );
    """
    plugin = make_plugin(TABLE + code, files={"reply.js": script})
    result = await run(plugin, enable_checks=["shortcodes", "browser-buttons"], test_mode="both")
    assert [(error.code, "dietNotes" in error.message) for error in result.errors] == [
        ("value_lost", True)
    ]


async def test_a_button_that_only_the_plugin_s_own_role_has_is_pressed(run, make_plugin):
    script = """
        document.querySelector( '#clock-in' )?.addEventListener( 'click',
            () => fetch( '/wp-admin/admin-ajax.php?action=clock_in&shift=early' ) );
    """
    code = """
        register_activation_hook( __FILE__, fn() => add_role( 'porter', 'Porter', [ 'read' => true ] ) );
        add_action( 'wp_ajax_clock_in', function () {
            current_user_can( 'porter' ) && start_shift();
            wp_send_json_success();
        } );
        add_shortcode( 'clock', function () {
            wp_enqueue_script( 'clock', plugins_url( 'clock.js', __FILE__ ), array(), '1', true );
            return current_user_can( 'porter' ) ? '<button id="clock-in">Clock in</button>' : 'Staff only.';
        } );
    """
    plugin = make_plugin(code, files={"clock.js": script})
    checks = ["shortcodes", "roles", "browser-buttons"]
    result = await run(plugin, enable_checks=checks, test_mode="both")
    assert [(e.code, e.line) for e in result.errors] == [
        ("php_fatal", line_of(plugin, "start_shift"))
    ]


@pytest.mark.parametrize(
    ("table", "where", "expected"),
    [
        ("contest_entries", "`id` = 1", True),
        ("user_answers", "`entry_id` = '1'", True),
        ("user_answers", "entry_id IN (1)", True),
        ("user_answers", "entry_id = 12", False),
        ("contests", "`id` = 1", False),
        ("totals", "contest_id = 1", False),
    ],
)
def test_a_row_s_parts_are_told_from_other_rows_with_its_id(table, where, expected):
    write = Write(
        verb="delete", table=table, query=f"DELETE FROM wp_{table} WHERE {where}", sqlite=False
    )
    assert _is_about(write, "contest_entries", 1) is expected


@pytest.mark.parametrize(("key", "expected"), [("progress", []), ("title", ["value_lost"])])
async def test_a_zeroed_text_is_a_fault_only_where_a_text_is_meant(run, make_plugin, key, expected):
    code = """
        add_action( 'wp_ajax_keep', function () {
            $row = array( 'body' => sanitize_text_field( $_POST['KEY'] ?? '' ), 'code' => 'kept' );
            $row['user_id'] = (int) ( $_POST['owner_id'] ?? 0 );
            wp_send_json( $GLOBALS['wpdb']->insert( 'wp_items', $row, array( '%d', '%s', '%d' ) ) );
        } );
    """
    result = await run(make_plugin(TABLE + code.replace("KEY", key)), enable_checks=["handlers"])
    assert [error.code for error in result.errors] == expected
