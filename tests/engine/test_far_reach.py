"""Code that only runs after an import, an approval, a deletion, an upload or the like."""

import re

import pytest

from tests.support import codes, line_of

# Each at_*() is a place to reach. A sound plugin defines them, and a broken one does not.
RECIPES = """
    register_activation_hook( __FILE__, function () {
        global $wpdb;
        $wpdb->query( "CREATE TABLE IF NOT EXISTS {$wpdb->prefix}tips ( id int AUTO_INCREMENT PRIMARY KEY,
            tip text, approved int DEFAULT 0 ) CHARSET utf8mb4" );
        add_role( 'cook', 'Cook', array( 'read' => true, 'cook' => true ) );
    } );
    add_action( 'init', function () {
        register_post_type( 'recipe', array( 'public' => true, 'rewrite' => false ) );
        register_taxonomy( 'course', 'recipe', array( 'public' => true, 'rewrite' => false ) );
    } );
    add_action( 'template_redirect', function () {
        if ( is_tax( 'course' ) && have_posts() ) { at_archive(); }
        if ( is_singular( 'recipe' ) && is_user_logged_in() ) { at_member(); }
    } );
    add_action( 'before_delete_post', function ( $id ) {
        if ( 'recipe' === get_post_type( $id ) ) { at_deletion(); }
    } );
    add_filter( 'the_content', function ( $text ) {
        if ( is_single() && substr_count( $text, '<h2' ) > 2 ) { at_long_post(); }
        return $text;
    } );
    add_shortcode( 'contents', function () {
        if ( strpos( get_post()->post_content, '<h3' ) ) { at_long_page(); }
        return 'Contents';
    } );
    add_action( 'delete_attachment', function () { at_image_deletion(); } );
    add_filter( 'pre_set_site_transient_update_plugins', function ( $updates ) {
        if ( ! empty( $updates->checked ) ) {
            $reply = wp_remote_get( 'https://api.github.com/repos/cooks/recipes/releases/latest' );
            if ( 500 === wp_remote_retrieve_response_code( $reply ) ) { at_update(); }
            if ( isset( json_decode( wp_remote_retrieve_body( $reply ) )->assets[0] ) ) { at_release(); }
        }
        return $updates;
    } );
    add_shortcode( 'tips', function () {
        global $wpdb;
        if ( isset( $_POST['tip'] ) ) {
            $wpdb->insert( "{$wpdb->prefix}tips", array( 'tip' => wp_unslash( $_POST['tip'] ) ) );
        }
        if ( $wpdb->get_var( "SELECT id FROM {$wpdb->prefix}tips WHERE approved" ) ) { at_approval(); }
        return '<form method="post"><input name="tip"><button>Send</button></form>';
    } );
    add_action( 'admin_menu', function () {
        if ( current_user_can( 'cook' ) && ! current_user_can( 'manage_options' ) ) {
            add_menu_page( 'Kitchen', 'Kitchen', 'cook', 'kitchen', function () { at_role(); echo 'Hi'; } );
        }
        add_options_page( 'Tips', 'Tips', 'manage_options', 'tips', function () {
            global $wpdb;
            if ( isset( $_GET['approve'] ) && check_admin_referer( 'tips' ) ) {
                $wpdb->update( "{$wpdb->prefix}tips", array( 'approved' => 1 ),
                    array( 'id' => (int) $_GET['approve'] ) );
            }
            foreach ( $wpdb->get_col( "SELECT id FROM {$wpdb->prefix}tips" ) as $id ) {
                echo '<a href="' . wp_nonce_url( "?page=tips&approve=$id", 'tips' ) . '">Approve</a>';
            }
            if ( ! empty( $_FILES['table']['tmp_name'] ) && check_admin_referer( 'tips' ) ) {
                $file = fopen( $_FILES['table']['tmp_name'], 'r' );
                $row  = array_combine( fgetcsv( $file ), fgetcsv( $file ) );
                if ( ! empty( $row['dish_name'] ) ) { at_import(); }
            }
            echo '<form method="post" enctype="multipart/form-data">';
            wp_nonce_field( 'tips' );
            echo '<input type="file" name="table" accept=".csv"><button>Import</button></form>';
        } );
    } );
"""
EDITORIAL = """
    add_action( 'init', fn() => register_post_meta( 'post', 'subtitle',
        array( 'show_in_rest' => true, 'single' => true, 'type' => 'string' ) ) );
    add_action( 'wp_head', function () {
        if ( is_single() && get_post_meta( get_the_ID(), 'subtitle', true ) ) { at_registered_meta(); }
    } );
    add_action( 'wp_mail_succeeded', function ( $mail ) {
        if ( is_email( $mail['to'][0] ) ) { at_mail_log(); }
    } );
    add_filter( 'post_row_actions', fn( $links, $post ) => $links + array( 'redo' =>
        '<a href="' . wp_nonce_url( "admin.php?action=redo&post=$post->ID", 'redo' ) . '">Redo</a>' ),
        10, 2 );
    add_action( 'admin_action_redo', function () {
        check_admin_referer( 'redo' );
        current_user_can( 'edit_others_posts' ) || wp_die( 'No', 403 );
        $id = wp_insert_post( array( 'post_title' => 'Again', 'meta_input' => array( '_redo' => 1 ) ) );
        wp_safe_redirect( admin_url( "post.php?action=edit&post=$id" ) );
        exit;
    } );
    add_action( 'add_meta_boxes_post', function ( $post ) {
        get_post_meta( $post->ID, '_redo', true ) && add_meta_box( 'redo', 'Redo', function () {
            echo '<input type="date" name="redo_on">';
        } );
    } );
    add_action( 'save_post', function () {
        if ( ! empty( $_POST['redo_on'] ) ) { at_copy_saved(); }
    } );
    add_filter( 'bulk_actions-upload', fn( $actions ) => $actions + array( 'stamp' => 'Stamp' ) );
    add_filter( 'handle_bulk_actions-upload', function ( $back, $action, $ids ) {
        if ( 'stamp' === $action && $ids ) { at_media_bulk_action(); }
        return $back;
    }, 10, 3 );
    add_action( 'wp_ajax_find_editor', function () {
        if ( get_users( array( 'search' => sanitize_key( $_GET['term'] ?? '' ) . '*' ) ) ) {
            empty( $_GET['term'] ) || at_search_hit();
        }
        wp_send_json_success();
    } );
"""
SCRIPTED = """
    add_action( 'init', fn() => register_post_type( 'dish',
        array( 'show_ui' => true, 'rewrite' => false ) ) );
    add_action( 'add_meta_boxes_dish', fn() => add_meta_box( 'steps', 'Steps', function () { ?>
        <input name="dish_note"><div id="dish-steps"></div>
        <button type="button" id="dish-add">Add a step</button>
        <script>document.getElementById( 'dish-add' ).onclick = () =>
            document.getElementById( 'dish-steps' ).insertAdjacentHTML(
                'beforeend', '<input name="dish_steps[]">' );</script>
    <?php } ) );
    add_action( 'save_post_dish', function () {
        if ( ! empty( $_POST['dish_steps'][0] ) ) { at_added_row(); }
    } );
    add_action( 'wp_ajax_dish_photo', function () {
        check_ajax_referer( 'dish', 'nonce' );
        if ( 'front' === ( $_POST['side'] ?? '' ) && getimagesize( $_FILES['photo']['tmp_name'] ) ) {
            at_upload();
        }
        wp_send_json_success();
    } );
    add_action( 'wp_ajax_dish_order', fn() =>
        wp_send_json_success( array( 'next' => admin_url( 'admin-post.php?action=dish_receipt&n=7' ) ) ) );
    add_action( 'admin_post_dish_receipt', function () {
        if ( 7 == ( $_GET['n'] ?? 0 ) ) { at_address_in_reply(); }
    } );
    add_action( 'wp_ajax_dish_motto', function () {
        check_ajax_referer( 'dish', 'nonce' );
        isset( $_POST['motto'] ) && update_option( 'dish_motto', UNSLASH( $_POST['motto'] ) );
        wp_send_json( get_option( 'dish_motto', '' ) );
    } );
    add_action( 'admin_menu', fn() => add_options_page( 'Dishes', 'Dishes', 'manage_options', 'dishes',
    function () { ?>
        <div id="dish-zone">Drop a photo <input type="file" id="dish-file" accept="image/*" hidden></div>
        <button id="dish-order">Order</button>
        <button id="dish-tab">Motto</button>
        <div id="dish-panel" hidden><input id="dish-motto"><button id="dish-save">Save</button></div>
        <script>
        const dishPart = ( name ) => document.getElementById( `dish-${ name }` );
        function dishSend( fields ) {
            const body = new FormData();
            Object.entries( { nonce: '<?php echo wp_create_nonce( 'dish' ); ?>', ...fields } )
                .forEach( ( pair ) => body.append( ...pair ) );
            return fetch( ajaxurl, { method: 'POST', body } ).then( ( reply ) => reply.json() );
        }
        dishPart( 'file' ).onchange = ( event ) =>
            dishSend( { action: 'dish_photo', side: 'front', photo: event.target.files[ 0 ] } );
        dishPart( 'order' ).onclick = () => dishSend( { action: 'dish_order' } );
        dishPart( 'tab' ).onclick = async () => {
            dishPart( 'motto' ).value = await dishSend( { action: 'dish_motto' } );
            dishPart( 'panel' ).hidden = false;
        };
        dishPart( 'save' ).onclick = () =>
            dishSend( { action: 'dish_motto', motto: dishPart( 'motto' ).value } );
        </script>
    <?php } ) );
"""
# A wizard that ends with a mailed code, a login, and a reset of the password by mail.
STEPS = """
    add_action( 'init', fn() => register_post_type( 'tour',
        array( 'public' => true, 'has_archive' => true, 'rewrite' => false ) ) );
    add_action( 'template_redirect', function () {
        if ( is_post_type_archive( 'tour' ) && current_user_can( 'edit_posts' ) ) { at_own_archive(); }
    } );
    add_shortcode( 'wizard', function () {
        $form = fn( $step, $fields ) => "<form method='post'>$fields
            <input type='hidden' name='step' value='$step'><button>Go to $step</button></form>";
        switch ( $_POST['step'] ?? '' ) {
            case 'address':
                return $form( 'code', '<input type="email" name="guest_email">' );
            case 'code':
                at_second_step();
                return '';
        }
        return $form( 'address', '<input name="guest_name">' );
    } );
    add_shortcode( 'verify', function () {
        if ( isset( $_POST['digits'] ) && get_transient( 'code' ) === $_POST['digits'] ) { at_code(); }
        if ( ! is_email( $_POST['to'] ?? '' ) ) {
            return '<form method="post"><input type="email" name="to"><button>Ask</button></form>';
        }
        set_transient( 'code', $code = (string) random_int( 100000, 999999 ), 600 );
        wp_mail( $_POST['to'], 'Your code', "<p style='color:#123456'>Enter $code.</p>" );
        return '<form method="post"><input name="digits"><button>Verify</button></form>';
    } );
    add_action( 'template_redirect', function () {
        if ( isset( $_POST['who'], $_POST['word'] ) ) {
            $user = wp_signon( array( 'user_login' => $_POST['who'], 'user_password' => $_POST['word'] ) );
            if ( ! is_wp_error( $user ) ) { at_login(); }
        }
        if ( isset( $_POST['lost'] ) && $user = get_user_by( 'email', $_POST['lost'] ) ) {
            $query = array( 'reset_key' => get_password_reset_key( $user ), 'for' => $user->user_login );
            wp_mail( $user->user_email, 'Reset', add_query_arg( $query, home_url( '/' ) ) );
        }
        if ( isset( $_GET['reset_key'], $_GET['for'] ) ) {
            if ( ! is_wp_error( check_password_reset_key( $_GET['reset_key'], $_GET['for'] ) ) ) {
                at_reset();
                wp_die( 'Choose a password.', '', 200 );
            }
        }
    } );
    add_shortcode( 'gate', fn() => '<form method="post"><input name="who">
        <input type="password" name="word"><button>Log in</button></form>
        <form method="post"><input type="email" name="lost"><button>Send a link</button></form>' );
"""
# Short links with an export and two imports, and hooks into more of WordPress's own features.
LINKS = """
    register_activation_hook( __FILE__, fn() => $GLOBALS['wpdb']->query( "CREATE TABLE IF NOT EXISTS
        {$GLOBALS['wpdb']->prefix}shorts ( id int AUTO_INCREMENT PRIMARY KEY, slug text )" ) );
    function shorts() {
        return $GLOBALS['wpdb']->get_col( "SELECT slug FROM {$GLOBALS['wpdb']->prefix}shorts" );
    }
    function is_export( $text ) { return ! empty( json_decode( $text, true )['short_links'] ); }
    add_action( 'template_redirect', function () {
        if ( is_404() && in_array( basename( $_SERVER['REQUEST_URI'] ), shorts(), true ) ) { at_address(); }
    } );
    add_action( 'admin_post_shorts_export', function () {
        check_admin_referer( 'shorts' );
        header( 'Content-Disposition: attachment; filename="shorts.json"' );
        wp_send_json( array( 'short_links' => shorts() ) );
    } );
    add_action( 'wp_ajax_shorts_merge', function () {
        check_ajax_referer( 'shorts', 'nonce' );
        if ( is_export( wp_unslash( $_POST['text'] ?? '' ) ) ) { at_scripted_import(); }
        wp_send_json_success();
    } );
    add_action( 'admin_menu', fn() => add_options_page( 'Shorts', 'Shorts', 'manage_options', 'shorts',
    function () {
        global $wpdb;
        if ( ! empty( $_POST['slug'] ) && check_admin_referer( 'shorts' ) ) {
            $wpdb->insert( "{$wpdb->prefix}shorts", array( 'slug' => sanitize_key( $_POST['slug'] ) ) );
        }
        if ( ! empty( $_FILES['backup']['tmp_name'] ) && check_admin_referer( 'shorts' ) ) {
            if ( is_export( file_get_contents( $_FILES['backup']['tmp_name'] ) ) ) { at_round_trip(); }
        }
        foreach ( shorts() as $slug ) { echo '<p>', esc_url( home_url( "/go/$slug" ) ), '</p>'; }
        $nonce = wp_nonce_field( 'shorts', '_wpnonce', false, false );
        echo "<form method='post'>$nonce<input name='slug'><button>Add</button></form>
            <form method='post' enctype='multipart/form-data'>$nonce
            <input type='file' name='backup' accept='.json'><button>Import</button></form>"; ?>
        <a href="<?php echo wp_nonce_url( 'admin-post.php?action=shorts_export', 'shorts' ); ?>">Export</a>
        <input type="file" id="shorts-merge" accept=".json">
        <script>document.getElementById( 'shorts-merge' ).onchange = async ( event ) => fetch( ajaxurl, {
            method: 'POST', body: new URLSearchParams( { action: 'shorts_merge',
                nonce: '<?php echo wp_create_nonce( 'shorts' ); ?>',
                text: await event.target.files[ 0 ].text() } ) } );</script>
    <?php } ) );
    add_filter( 'render_block_core/code', function ( $markup ) { at_core_block(); return $markup; } );
    add_action( 'add_meta_boxes_attachment', fn() => add_meta_box( 'credit', 'Credit', fn( $image ) =>
        printf( '<input name="photo_credit" value="%s">', esc_attr( $image->credit ) ) ) );
    add_action( 'edit_attachment', function ( $id ) {
        if ( isset( $_POST['photo_credit'] ) ) {
            at_image_editor();
            update_post_meta( $id, 'credit', $_POST['photo_credit'] );
        }
    } );
    add_action( 'template_redirect', function () { if ( is_page( 2 ) && shorts() ) { at_page(); } } );
    add_action( 'customize_register', function () { at_customizer(); } );
    add_action( 'register_form', function () { echo '<input name="nickname">'; } );
    add_action( 'register_new_user', function () {
        if ( ! empty( $_POST['nickname'] ) ) { at_registration(); }
    } );
    add_action( 'retrieve_password', function () {
        if ( 'lostpassword' === ( $_GET['action'] ?? '' ) ) { at_lost_password(); }
    } );
"""
# A talk is given a room, and the settings name a room, which only exist later.
LINKED = """
    add_action( 'init', function () {
        register_post_type( 'room', array( 'show_ui' => true, 'rewrite' => false ) );
        register_post_type( 'talk', array( 'show_ui' => true, 'rewrite' => false ) );
    } );
    function rooms( $name, $chosen ) {
        echo "<select name='$name'><option value=''>None</option>";
        foreach ( get_posts( array( 'post_type' => 'room' ) ) as $room ) {
            echo "<option value='$room->ID'", selected( $chosen, $room->ID, false ), '>',
                esc_html( $room->post_title ), '</option>';
        }
        echo '</select>';
    }
    add_action( 'add_meta_boxes_talk', fn() => add_meta_box( 'where', 'Where',
        fn( $talk ) => rooms( 'talk_room', get_post_meta( $talk->ID, 'room', true ) ) ) );
    add_action( 'add_meta_boxes_talk', fn() => add_meta_box( 'slides', 'Slides', function ( $talk ) {
        wp_enqueue_media(); ?>
        <input type="hidden" name="talk_slides" id="talk-slides" value="<?= (int) $talk->slides ?>">
        <script>const pickSlides = () => wp.media().on( 'select', () => jQuery( '#talk-slides' ) );</script>
    <?php } ) );
    add_action( 'save_post_talk', function ( $id ) {
        isset( $_POST['talk_slides'] ) && update_post_meta( $id, 'slides', (int) $_POST['talk_slides'] );
        isset( $_POST['talk_room'] ) && update_post_meta( $id, 'room', (int) $_POST['talk_room'] );
    } );
    add_action( 'admin_init', fn() => register_setting( 'talks', 'main_room' ) );
    add_action( 'admin_menu', fn() => add_options_page( 'Talks', 'Talks', 'manage_options', 'talks',
    function () {
        echo '<form method="post" action="options.php">';
        settings_fields( 'talks' );
        rooms( 'main_room', get_option( 'main_room' ) );
        echo '<button>Save</button></form>';
    } ) );
    add_shortcode( 'talks', function () {
        foreach ( get_posts( array( 'post_type' => 'talk' ) ) as $talk ) {
            if ( 'room' === get_post_type( (int) $talk->room ?: -1 ) ) { at_talk_in_a_room(); }
        }
        return 'Talks';
    } );
    add_shortcode( 'slides', function () {
        foreach ( get_posts( array( 'post_type' => 'talk' ) ) as $talk ) {
            if ( wp_get_attachment_url( (int) $talk->slides ?: -1 ) ) { at_chosen_media(); }
        }
        return 'Slides';
    } );
    add_shortcode( 'related', function () {
        $post = isset( $_POST['url'], $_POST['text'] ) ? url_to_postid( $_POST['url'] ) : 0;
        if ( $post && str_contains( get_post( $post )->post_content, $_POST['text'] ) ) { at_post(); }
        if ( strpos( get_post( 1 )->post_content, '<h3' ) ) { at_long_post_with_records(); }
        return '<form method="post"><input name="url"><input name="text"><button>Find</button></form>';
    } );
    add_shortcode( 'main', function () {
        if ( get_option( 'main_room' ) ) { at_main_room(); }
        return 'Main room';
    } );
"""
# Routes behind a key, and code that waits for a parameter, a header, a flag or a ticked box.
REQUESTS = """
    add_action( 'rest_api_init', fn() => register_rest_route( 'desk/v1', '/notes', array(
        'callback'            => function () { at_keyed_route(); return array(); },
        'permission_callback' => function ( $request ) {
            return get_option( 'desk_key' ) === $request->get_header( 'X-Desk-Key' );
        },
    ) ) );
    add_action( 'admin_menu', fn() => add_options_page( 'Desk', 'Desk', 'manage_options', 'desk',
    function () {
        $task = isset( $_POST['task'] ) && check_admin_referer( 'desk' ) ? $_POST['task'] : '';
        if ( 'issue' === $task ) {
            update_option( 'desk_key', $key = 'k1' . wp_generate_password( 30, false ) );
            echo "<p>Your new key is <code>$key</code></p>";
        }
        if ( 'revoke' === $task ) { at_other_row_form(); }
        if ( 'purge' === $task ) { update_option( 'desk_purge', isset( $_POST['purge_on_uninstall'] ) ); }
        if ( 'hours' === $task ) {
            if ( strtotime( $_POST['end_time'] ) > strtotime( $_POST['start_time'] ) ) { at_later_end(); }
        }
        if ( 'note' === $task && '' === $_POST['note'] ) { at_blank_form(); }
        if ( 'archived' === ( $_GET['view'] ?? '' ) && isset( $_GET['token'] ) ) { at_sorted_link(); }
        $form = fn( $task, $fields = '' ) => print "<form method='post'>$fields<button>Go</button>
            <input type='hidden' name='task' value='$task'>"
            . wp_nonce_field( 'desk', '_wpnonce', false, false ) . '</form>';
        $form( 'issue' );
        $form( 'revoke' );
        $form( 'note', '<input name="note">' );
        $form( 'hours', '<input type="time" name="start_time"><input type="time" name="end_time">' );
        $form( 'purge', '<input type="checkbox" name="purge_on_uninstall">' );
        echo '<a href="?page=desk&orderby=name">Name</a>
            <a href="?page=desk&orderby=name&view=archived&token=1">Archived</a>';
    } ) );
    function desk_uninstall() { if ( get_option( 'desk_purge' ) ) { at_thorough_removal(); } }
    register_uninstall_hook( __FILE__, 'desk_uninstall' );
    add_filter( 'query_vars', fn( $names ) => array_merge( $names, array( 'as_text', 'shape' ) ) );
    function desk_rules() {
        add_rewrite_rule( '([^/]+)-as-text$', 'index.php?pagename=$matches[1]&as_text=1', 'top' );
    }
    add_action( 'init', 'desk_rules' );
    register_activation_hook( __FILE__, function () { desk_rules(); flush_rewrite_rules(); } );
    add_action( 'template_redirect', function () {
        if ( get_query_var( 'as_text' ) && is_page() ) { at_named_page(); }
        if ( is_single() && 'plain' === get_query_var( 'shape' ) ) { at_parameter(); }
        if ( str_contains( $_SERVER['HTTP_ACCEPT'] ?? '', 'text/markdown' ) ) { at_header(); }
        if ( is_author() ) { at_author_archive(); }
    } );
    add_action( 'wp_ajax_desk_greet', function () {
        if ( '' === ( $_POST['title'] ?? null ) ) { at_blank_call(); }
        wp_send_json_success();
    } );
    add_action( 'wp_login_failed', function () { at_failed_login(); } );
    add_action( 'wp_logout', function () { at_logout(); } );
    add_filter( 'wp_sitemaps_post_types', function ( $types ) { at_sitemap(); return $types; } );
    add_action( 'add_meta_boxes_post', function ( $post ) {
        if ( 'draft' === $post->post_status ) { at_draft(); }
    } );
    if ( defined( 'WP_CLI' ) ) {
        WP_CLI::add_command( 'desk', function ( $words, $flags ) {
            if ( isset( $flags['dry-run'] ) ) { at_flag(); }
        }, array( 'synopsis' => '[--dry-run]' ) );
    }
"""
PLUGINS = {
    "editorial": EDITORIAL,
    "requests": REQUESTS,
    "records": RECIPES,
    "scripts": SCRIPTED,
    "steps": STEPS,
    "links": LINKS,
    "linked": LINKED,
}


def places_in(code):
    return re.findall(r"at_\w+(?=\(\))", code)


@pytest.mark.parametrize("code", PLUGINS.values(), ids=PLUGINS)
async def test_each_place_is_reached_and_its_crash_is_reproduced(run, make_plugin, code):
    plugin = make_plugin(code.replace("UNSLASH", "strval"))
    result = await run(plugin, audit=True, disable_checks=["undefined-names"])
    crashes = {error.line: error for error in result.errors if error.code == "php_fatal"}
    missed = [name for name in places_in(code) if line_of(plugin, f"{name}()") not in crashes]
    assert missed == [], (missed, result.audit.notes)
    assert ("text_gains_slashes" in codes(result.errors)) == ("UNSLASH" in code)
    for name in {*places_in(code)} & {
        "at_import",
        "at_added_row",
        "at_upload",
        "at_code",
        "at_login",
        "at_round_trip",
        "at_keyed_route",
    }:
        line = line_of(plugin, f"{name}()")
        again = await run(plugin, *crashes[line].reproduce)
        assert ("php_fatal", line) in [(error.code, error.line) for error in again.errors]


@pytest.mark.parametrize("code", PLUGINS.values(), ids=PLUGINS)
async def test_the_sound_plugin_passes(run, make_plugin, code):
    defined = "".join(f"function {name}() {{}}\n" for name in places_in(code))
    result = await run(make_plugin(defined + code.replace("UNSLASH", "wp_unslash")), audit=True)
    assert (result.errors, result.audit.complete) == ([], True)


async def test_files_need_a_post(run, make_plugin):
    sending = {"name": "a", "type": "endpoint", "url": "/", "files": {"f": {"name": "a.txt"}}}
    result = await run(make_plugin(), sending | {"method": "PUT"})
    assert result.status == "invalid" and "only from a POST" in result.errors[0].message


async def test_a_redirect_from_inside_an_admin_page_is_the_plugins(run, make_plugin):
    plugin = make_plugin("""
        add_action( 'admin_menu', fn() => add_options_page( 'A', 'A', 'read', 'late', function () {
            wp_safe_redirect( admin_url() );
            echo 'Done';
        } ) );
    """)
    url = "options-general.php?page=late"
    result = await run(plugin, {"name": "a", "type": "admin_page", "url": url})
    late = [(w.source, w.line) for w in result.warnings if w.code == "header_too_late"]
    assert late == [("plugin", line_of(plugin, "wp_safe_redirect"))]


@pytest.mark.parametrize(
    "registering",
    [
        "register_taxonomy( AREA, 'stop' );",
        "$args = ['rewrite' => ['slug' => 'zone']]; register_taxonomy( 'z', 'stop', $args );",
    ],
    ids=["by a constant", "in a variable"],
)
async def test_an_unflushed_rule_is_placed_at_the_call_that_names_it(run, make_plugin, registering):
    plugin = make_plugin(f"""
        const AREA = 'area';
        add_action( 'init', function () {{
            register_post_type( 'stop', array( 'rewrite' => false, 'label' => 'zones' ) );
            {registering}
        }} );
    """)
    result = await run(plugin, enable_checks=["rewrite-rules"])
    placed = [(error.code, error.line) for error in result.errors]
    assert placed == [("rewrite_not_flushed", line_of(plugin, "register_taxonomy"))]


async def test_a_wizard_that_outlasts_the_limit_leaves_the_audit_incomplete(run, make_plugin):
    plugin = make_plugin("""
        add_shortcode( 'endless', function () {
            $step = (int) ( $_POST['step'] ?? 0 ) + 1;
            $name = 'answer_' . chr( 96 + $step );
            return "<form method='post'><input type='hidden' name='step' value='$step'>
                <input name='$name'><button>Next</button></form>";
        } );
    """)
    audit = (await run(plugin, audit=True)).audit
    assert not audit.complete
    assert any("in step 9" in line and "limit of 8" in line for line in audit.skipped)


async def test_a_handler_whose_nonce_no_page_gives_out_runs_and_is_not_blamed(run, make_plugin):
    plugin = make_plugin("""
        add_action( 'wp_ajax_resume', function () {
            check_ajax_referer( 'resume', 'nonce' );
            if ( current_user_can( 'manage_options' ) ) { get_option( 'job' )->resume(); }
        } );
    """)
    result = await run(plugin, enable_checks=["handlers"])
    assert (result.status, result.warnings) == ("passed", [])
    assert any("resume() on bool" in note for note in result.audit.notes)
    assert any("gave out its nonce" in line for line in result.audit.skipped)


async def test_rows_that_are_named_by_words_are_acted_on_once(run, make_plugin):
    plugin = make_plugin("""
        add_action( 'admin_menu', fn() => add_options_page( 'A', 'A', 'read', 'rows', function () {
            foreach ( range( 'a', 'z' ) as $letter ) {
                foreach ( array( 'lock', 'hide' ) as $task ) {
                    echo "<a href='?page=rows&task=$task&view=all&row=row_$letter'>$task</a>";
                }
            }
        } ) );
    """)
    steps = (await run(plugin, enable_checks=["screens"])).audit.exercised
    assert [name.split("'")[1] for name in steps if name.startswith("link")] == ["lock", "hide"]


async def test_a_table_that_only_a_call_fills_is_listed_with_its_row(run, make_plugin):
    plugin = make_plugin("""
        register_activation_hook( __FILE__, fn() => $GLOBALS['wpdb']->query(
            'CREATE TABLE wp_trials ( id int AUTO_INCREMENT PRIMARY KEY, kind text, target text )' ) );
        function kinds() { return array( 'split' => 'Split' ); }
        add_action( 'wp_ajax_add_trial', function () {
            $row = array( 'kind' => $_POST['kind'] ?? '', 'target' => $_POST['target'] ?? '' );
            isset( kinds()[ $row['kind'] ] ) && $GLOBALS['wpdb']->insert( 'wp_trials', $row );
            wp_send_json_success();
        } );
        add_action( 'admin_menu', fn() => add_options_page( 'T', 'T', 'read', 'trials', function () {
            echo '<select name="kind"><option value="">Choose<option value="split">Split</select>';
            if ( $GLOBALS['wpdb']->get_var( 'SELECT id FROM wp_trials' ) ) { list_trials(); }
        } ) );
    """)
    result = await run(plugin, enable_checks=["handlers", "admin-pages"])
    assert [(e.code, e.line) for e in result.errors] == [
        ("php_fatal", line_of(plugin, "list_trials"))
    ]


async def test_a_php_function_that_is_given_as_a_callback_is_blamed_there(run, make_plugin):
    plugin = make_plugin("""
        $prices = array_map( 'floatval', array( '1' ) );
        add_action( 'rest_api_init', fn() => register_rest_route( 'a/v1', '/pay', array(
            'callback' => fn() => 1, 'permission_callback' => '__return_true',
            'args'     => array( 'sum' => array( 'sanitize_callback' => 'floatval' ) ),
        ) ) );
    """)
    (error,) = (await run(plugin, enable_checks=["rest-routes"])).errors
    assert (error.code, error.line) == ("php_fatal", line_of(plugin, "sanitize_callback"))
