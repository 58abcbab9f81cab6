"""Code behind an outside reply, a JSON document, a refusal or an account that the plugin made."""

import re

import pytest

from tests.support import line_of, with_short_limit

# Each at_*() is a place to reach. It becomes a method, which only the sound plugin's class has.
SERVICE = """
    function forecast_call( $path ) {
        $reply = wp_remote_post( "https://weather.example/$path", array(
            'timeout' => 5,
        ) );
        if ( is_wp_error( $reply ) ) { return array( 'ok' => false ); }
        $body = json_decode( wp_remote_retrieve_body( $reply ), true );
        return array( 'ok' => is_array( $body ) && ! isset( $body['error'] ), 'data' => $body );
    }
    add_action( 'wp_ajax_forecast', function () {
        $login = forecast_call( 'token' );
        if ( ! $login['ok'] || empty( $login['data']['access_token'] ) ) { wp_send_json_error(); }
        $days = forecast_call( 'days' );
        foreach ( $days['ok'] ? $days['data'] : array() as $day ) {
            if ( 'sunny' === ( $day['sky']['word'] ?? '' ) ) { update_option( 'sky', 'sunny' ); }
        }
        wp_send_json_success();
    } );
    add_shortcode( 'sky', function () {
        if ( get_option( 'sky' ) ) { at_stored_reply(); }
        return 'Sky';
    } );
"""
BRANCHES = """
    function shelf_books( $shelf ) {
        foreach ( $shelf['books'] ?? array() as $book ) {
            if ( ! empty( $book['title'] ) ) { return true; }
        }
    }
    add_action( 'admin_menu', fn() => add_options_page( 'S', 'S', 'manage_options', 'shelf', function () {
        if ( isset( $_GET['saved'] ) && $_GET['saved'] > 40 ) { at_parameter(); }
        if ( isset( $_POST['pasted'] ) && check_admin_referer( 'shelf' ) ) {
            if ( shelf_books( json_decode( wp_unslash( $_POST['pasted'] ), true ) ) ) { at_pasted(); }
        }
        if ( ! empty( $_FILES['backup']['tmp_name'] ) && check_admin_referer( 'shelf' ) ) {
            $backup = json_decode( file_get_contents( $_FILES['backup']['tmp_name'] ) );
            if ( isset( $backup->shelves[0]->name ) ) { at_uploaded(); }
        }
        $nonce = wp_nonce_field( 'shelf', '_wpnonce', true, false );
        echo "<form method='post'>$nonce<textarea name='pasted'></textarea><button>Paste</button></form>";
        echo "<form method='post' enctype='multipart/form-data'>$nonce
            <input type='file' name='backup' accept='.json'><button>Restore</button></form>";
        echo '<span data-nonce="' . wp_create_nonce( 'shelf_sort' ) . '"></span>';
    } ) );
    add_action( 'wp_ajax_shelf_sort', function () {
        check_ajax_referer( 'shelf_sort', 'nonce' );
        if ( ! current_user_can( 'manage_options' ) ) { at_refusal(); wp_send_json_error(); }
        foreach ( (array) ( $_POST['rows'] ?? array() ) as $row ) {
            if ( isset( $row['position'] ) ) { return; }
        }
        wp_send_json_success();
    } );
    add_shortcode( 'shelf', function ( $given ) {
        $given = shortcode_atts( array( 'genre' => '' ), $given );
        if ( '' !== $given['genre'] ) { at_attribute(); }
        if ( isset( $_POST['reader'] ) ) {
            $reader = sanitize_email( $_POST['reader'] );
            if ( ! is_email( $reader ) ) { at_invalid_entry(); }
        }
        return '<form method="post"><input type="email" name="reader" required><button>Go</button></form>';
    } );
"""
STORED = """
    add_action( 'admin_init', fn() => register_setting( 'sign', 'sign_text' ) );
    add_action( 'admin_menu', fn() => add_options_page( 'S', 'S', 'manage_options', 'sign', function () {
        echo '<form method="post" action="options.php">';
        settings_fields( 'sign' );
        echo '<input name="sign_text" value="' . esc_attr( get_option( 'sign_text' ) ) . '">';
        echo '<button>Save</button></form>';
    } ) );
    add_action( 'wp_ajax_sign', function () {
        $text = get_option( 'sign_text' );
        if ( strlen( $text ) > 200 ) { at_long_setting(); }
        wp_send_json( $text );
    } );
"""
CLIENTS = """
    const CLUB_LETTERS = 40;
    add_action( 'admin_menu', fn() => add_options_page( 'C', 'C', 'manage_options', 'club', function () {
        if ( isset( $_POST['login'] ) && check_admin_referer( 'club' ) ) {
            $motive = sanitize_text_field( wp_unslash( $_POST['motive'] ) );
            if ( strlen( $motive ) < CLUB_LETTERS ) {
                echo 'Say more.';
            } elseif ( ! preg_match( '/^[A-Z]{2}-\\d{3}$/', $_POST['badge'] ) ) {
                echo 'No such badge.';
            } elseif ( is_int( $id = wp_create_user( sanitize_user( $_POST['login'] ), 'password' ) ) ) {
                update_user_meta( $id, 'club_badge', $_POST['badge'] );
            }
        }
        echo '<form method="post">' . wp_nonce_field( 'club', '_wpnonce', true, false );
        echo '<input name="login"><input name="badge"><textarea name="motive"></textarea>';
        echo '<button>Add</button></form>';
    } ) );
    add_shortcode( 'club', function () {
        if ( get_user_meta( get_current_user_id(), 'club_badge', true ) ) { at_own_member(); }
        return 'Club';
    } );
"""
FEEDS = """
    add_shortcode( 'news', function () {
        $feed = fetch_feed( 'https://news.example/feed' );
        if ( ! is_wp_error( $feed ) && $feed->get_item_quantity() ) { at_news(); }
        return 'News';
    } );
    add_shortcode( 'dates', function () {
        $text = wp_remote_retrieve_body( wp_remote_get( 'https://club.example/dates.ics' ) );
        if ( preg_match( '/BEGIN:VEVENT.+DTSTART/s', $text ) ) { at_calendar(); }
        return 'Dates';
    } );
"""
BLOCKS = """
    add_action( 'init', function () {
        register_block_type( 'sample/tabs', array(
            'attributes'       => array( 'side' => array( 'type' => 'string', 'default' => 'top' ) ),
            'provides_context' => array( 'sample/side' => 'side' ),
            'render_callback'  => fn( $attributes, $content ) => $content,
        ) );
        register_block_type( 'sample/tab', array(
            'parent'          => array( 'sample/tabs' ),
            'uses_context'    => array( 'sample/side' ),
            'attributes'      => array( 'depth' => array( 'type' => 'number', 'default' => 1 ) ),
            'render_callback' => 'sample_tab',
        ) );
    } );
    function sample_tab( $attributes, $content, $block ) {
        if ( $attributes['depth'] > 700 ) { at_block_attribute(); }
        if ( isset( $_GET['tab'] ) && 'top' === $block->context['sample/side'] ) { at_inner_block(); }
        return 'Tab';
    }
"""
AVATARS = """
    add_filter( 'get_avatar', function ( $image, $who ) {
        if ( $who instanceof WP_Comment ) { at_commenter(); }
        return $image;
    }, 10, 2 );
"""
PLUGINS = {"service": SERVICE, "branches": BRANCHES, "stored": STORED, "clients": CLIENTS}
PLUGINS |= {"feeds": FEEDS, "blocks": BLOCKS, "avatars": AVATARS}


def places_in(code):
    return re.findall(r"\b(at_\w+)\(\)", code)


def with_class(code, members=""):
    return re.sub(r"\bat_", "Places::at_", code) + f"class Places {{ {members} }}"


@pytest.mark.parametrize("code", PLUGINS.values(), ids=PLUGINS)
async def test_each_place_is_reached_and_its_crash_is_reproduced(run, make_plugin, code):
    plugin = make_plugin(with_class(code))
    result = await run(plugin, audit=True, disable_checks=["undefined-names"])
    crashes = {error.line: error for error in result.errors if error.code == "php_fatal"}
    missed = [name for name in places_in(code) if line_of(plugin, f"{name}()") not in crashes]
    assert missed == [], (missed, result.audit.notes, result.audit.exercised)
    line = line_of(plugin, f"{places_in(code)[0]}()")
    again = await run(plugin, *crashes[line].reproduce)
    assert ("php_fatal", line) in [(error.code, error.line) for error in again.errors]


async def test_the_sound_plugin_passes(run, make_plugin):
    code = "".join(PLUGINS.values())
    defined = "".join(f"static function {name}() {{}}\n" for name in places_in(code))
    result = await run(make_plugin(with_class(code, defined)), audit=True)
    assert (result.errors, result.audit.complete) == ([], True)


async def test_a_crash_that_other_input_would_prevent_is_a_note(run, make_plugin):
    plugin = make_plugin("""
        function view_list() { return 'List'; }
        add_shortcode( 'views', function () {
            if ( isset( $_GET['view'] ) ) { return ( "view_{$_GET['view']}" )(); }
            if ( isset( $_GET['chart'] ) ) { return views_pro_chart(); }
            return view_list();
        } );
        add_shortcode( 'rate', function () {
            $reply = wp_remote_get( 'https://rates.example/today' );
            if ( 200 !== wp_remote_retrieve_response_code( $reply ) ) { return 'No rate'; }
            $rate = json_decode( wp_remote_retrieve_body( $reply ), true );
            return is_array( $rate ) ? 100 / $rate['eur'] : 'No rate';
        } );
    """)
    result = await run(plugin, audit=True)
    assert result.errors == []
    for sign in ("view_1", "views_pro_chart", "Unsupported operand"):
        assert any(sign in note for note in result.audit.notes), result.audit.notes


async def test_a_plugin_that_waits_for_a_real_reply_is_not_blamed(run, make_plugin):
    plugin = make_plugin("""
        add_action( 'wp_ajax_render', function () {
            do {
                $reply = wp_remote_get( 'https://films.example/job' );
                if ( 200 !== wp_remote_retrieve_response_code( $reply ) ) { wp_send_json_error(); }
                $job = json_decode( wp_remote_retrieve_body( $reply ), true );
            } while ( is_array( $job ) && ! is_file( $job['film'] ) && ! usleep( 50000 ) );
        } );
    """)
    result = await with_short_limit(
        3, lambda seconds: run(plugin, audit=True, using={"step_timeout": seconds})
    )
    assert (result.status, result.audit.complete) == ("passed", True)
    assert any(line.startswith("further made-up input") for line in result.audit.skipped)


async def test_a_function_of_wp_admin_is_missed_after_a_reply(run, make_plugin):
    plugin = make_plugin("""
        add_shortcode( 'cover', function () {
            $book = json_decode( wp_remote_retrieve_body( wp_remote_get( 'https://books.example/1' ) ) );
            return empty( $book->cover ) ? 'None' : media_sideload_image( $book->cover );
        } );
    """)
    errors = (await run(plugin, audit=True)).errors
    assert [(e.code, e.line) for e in errors] == [("php_fatal", line_of(plugin, "sideload"))]


async def test_what_an_inner_block_prints_is_not_laid_to_its_parent(run, make_plugin):
    code = re.sub(r"at_\w+\(\);", "", BLOCKS).replace("return 'Tab';", "echo 'Tab';")
    plugin = make_plugin(code)
    (error,) = (await run(plugin, audit=True)).errors
    assert (error.code, "sample/tabs" in error.message) == ("block_echoes", False)
