"""What looks like a fault, and is not one or is not proved to be, beside its twin that is."""

import pytest

from tests.support import codes, line_of, only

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
    resets = "register_setting( 'sample', 'sample_settings' );"
    resets += "add_option( 'sample_settings', 1 ); delete_option( 'sample_settings' );"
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


async def test_a_column_that_is_asked_for_and_missing_is_not_described(run, make_plugin):
    code = """
    register_activation_hook( __FILE__, function () {
        global $wpdb;
        foreach ( array( 'added', 'not added again' ) as $_ ) {
            $wpdb->query( "DESCRIBE $wpdb->terms `place`" )
                || $wpdb->query( "ALTER TABLE $wpdb->terms ADD `place` INT" );
        }
    } );
    add_action( 'wp_head', fn () => $GLOBALS['wpdb']->get_var( 'SELECT place FROM wp_terms' ) );
    """
    result = await run(make_plugin(code), database="sqlite")
    assert result.ok and result.warnings == []


async def test_a_function_that_an_add_on_may_bring_is_a_warning(run, make_plugin):
    code = """
    function sample_list_entries() {}
    add_action( 'delete_user', function ( $id ) {
        function_exists( 'sample_pro_start' ) && sample_pro_start();
        if ( 7 === $id ) {
            sample_export_invoices();
            sample_list_entris();
        }
    } );
    """
    result = await run(make_plugin(code), enable_checks=["undefined-names"])
    assert "sample_export_invoices()" in only(result.warnings, "undefined_name").message
    assert "sample_list_entris()" in only(result.errors, "undefined_name").message


async def test_a_busy_settings_page_is_blamed_for_nothing(run, make_plugin):
    """It stamps each visit, exports with a second button, and has a choice that only a script reads."""
    code = """
    add_action( 'admin_init', function () {
        if ( isset( $_POST['export'] ) && current_user_can( 'manage_options' ) ) {
            header( 'Content-Disposition: attachment; filename=sample.txt' );
            exit( 'Nothing yet.' );
        }
    } );
    add_action( 'admin_menu', function () {
        add_options_page( 'Sample', 'Sample', 'manage_options', 'sample', 'sample_page' );
    } );
    function sample_page() {
        $kept = get_option( 'sample_settings', array( 'loud' => false ) );
        if ( isset( $_POST['_wpnonce'] ) && check_admin_referer( 'sample' ) ) {
            $kept['loud'] = isset( $_POST['loud'] );
        }
        update_option( 'sample_settings', array( 'seen' => microtime() ) + $kept );
        ?>
        <div class="wrap"><h1>Sample</h1><form method="post"><?php wp_nonce_field( 'sample' ); ?>
        <input type="checkbox" name="loud" value="1" <?php checked( $kept['loud'] ); ?>>
        <?php foreach ( array( 1, 2 ) as $revision ) : ?>
            <input type="radio" name="revision" value="<?php echo $revision; ?>">
        <?php endforeach; ?>
        <button>Save</button> <button name="export" value="1">Export</button></form></div>
        <?php
    }
    """
    assert (await run(make_plugin(code), audit=True)).errors == []


@pytest.mark.parametrize(("public", "errors"), [("false", []), ("true", ["private_content_shown"])])
async def test_a_password_counts_only_for_a_post_type_with_pages(run, make_plugin, public, errors):
    code = f"""
    add_action( 'init', function () {{
        $always = array( 'show_ui' => true, 'rewrite' => false );
        register_post_type( 'snippet', array( 'public' => {public} ) + $always );
    }} );
    add_shortcode( 'snippets', function () {{
        $posts = get_posts( array( 'post_type' => 'snippet' ) );
        return wp_kses_post( implode( ' ', wp_list_pluck( $posts, 'post_content' ) ) );
    }} );
    """
    assert codes((await run(make_plugin(code), audit=True)).errors) == errors


async def test_a_librarys_missing_callback_is_a_warning_until_it_is_called(run, make_plugin):
    library = {"vendor/kit/kit.php": "<?php add_action( 'delete_user', 'kit_forget' );"}
    plugin = make_plugin("require __DIR__ . '/vendor/kit/kit.php';", files=library)
    result = await run(plugin, enable_checks=["callbacks"])
    assert result.ok and only(result.warnings, "callback_missing").file == "vendor/kit/kit.php"


ICON_SETS = """
add_action( 'admin_init', function () {
    register_setting( 'sample', 'sample_set', 'sanitize_key' );
    register_setting( 'sample', 'sample_size', 'sanitize_key' );
} );
add_action( 'admin_menu', function () {
    add_options_page( 'Icons', 'Icons', 'manage_options', 'icons', function () {
        echo '<script>%s</script><form method="post" action="options.php">';
        settings_fields( 'sample' );
        foreach ( array( 'stars' => 'small', 'hearts' => 'large' ) as $set => $size ) {
            $checked = checked( get_option( 'sample_set', 'stars' ), $set, false );
            echo "<input type='radio' name='sample_set' value='$set' onclick='pick(\\"$size\\")' $checked>";
        }
        $size = esc_attr( get_option( 'sample_size', 'small' ) );
        echo "<input type='hidden' id='size' name='sample_size' value='$size'>";
        submit_button();
        echo '</form>';
    } );
} );
add_action( 'wp_footer', function () {
    $icon = get_option( 'sample_set', 'stars' ) . '-' . get_option( 'sample_size', 'small' );
    echo '<img alt="" src="' . esc_url( plugins_url( "$icon.svg", __FILE__ ) ) . '">';
} );
"""


@pytest.mark.parametrize(
    ("script", "is_missing"),
    [
        ('function pick(size) { document.getElementById("size").value = size; }', False),
        ('function pick(size) { document.getElementById("size").title = size; }', True),
    ],
)
async def test_a_choice_is_not_made_without_the_script_that_goes_with_it(
    run, make_plugin, script, is_missing
):
    icons = dict.fromkeys(("stars-small.svg", "hearts-large.svg"), "<svg/>")
    result = await run(make_plugin(ICON_SETS % script, files=icons), audit=True)
    assert codes([*result.errors, *result.warnings]) == ["asset_missing"] * is_missing


SPLITS_AFTER_A_CLOSURE = """
add_action( 'wp_ajax_sample_lists', function () {
    $ids = array_map( function ( $id ) {
        return trim( $id );
    }, (array) explode( ',', %s ) );
    wp_send_json( array( $ids, $_GET['view'] ) );
} );
"""


@pytest.mark.parametrize(("text", "errors"), [("$_GET['ids']", []), ("array()", ["php_fatal"])])
async def test_a_line_that_closes_a_closure_is_judged_by_what_follows(
    run, make_plugin, text, errors
):
    result = await run(make_plugin(SPLITS_AFTER_A_CLOSURE % text), enable_checks=["handlers"])
    assert codes(result.errors) == errors


async def test_a_crash_that_the_first_visit_to_wp_admin_ends_is_a_warning(run, make_plugin):
    plugin = make_plugin("""
        add_action( 'admin_init', fn() => add_option( 'menu', array() ) );
        add_action( 'wp_footer', fn() => count( get_option( 'menu' ) ) );
    """)
    result = await run(plugin)
    assert result.status == "passed"
    assert only(result.warnings, "php_fatal").line == line_of(plugin, "count(")


async def test_a_visitor_may_add_a_post_and_not_change_anothers(run, make_plugin):
    plugin = make_plugin("""
        add_action( 'wp_ajax_nopriv_enter', function () {
            $id = wp_insert_post( array( 'post_title' => 'Entry', 'post_status' => 'private' ) );
            wp_send_json( wp_update_post( array( 'ID' => $id, 'post_title' => "Entry $id" ) ) );
        } );
        add_action( 'wp_ajax_nopriv_rename', function () {
            wp_send_json( wp_update_post( array( 'ID' => 1, 'post_title' => 'Mine' ) ) );
        } );
    """)
    (error,) = (await run(plugin, audit=True)).errors
    assert (error.code, error.line) == ("capability_missing", line_of(plugin, "Mine"))


@pytest.mark.parametrize(
    ("handler", "status"),
    [("e.preventDefault()", "passed"), ("confirm( 1 ) || e.preventDefault()", "failed")],
)
async def test_a_link_is_blamed_unless_a_script_takes_its_click(run, make_plugin, handler, status):
    plugin = make_plugin("""
        add_action( 'admin_menu', fn() => add_management_page( 'T', 'T', 'read', 'tabs', function () {
            isset( $_GET['tab'] ) && intdiv( 1, 0 );
            echo '<a class="pro-tab" href="?page=tabs&tab=pro">Pro</a>';
            echo '<script>jQuery( ".pro-tab" ).on( "click", e => HANDLER );</script>';
        } ) );
    """.replace("HANDLER", handler))  # fmt: skip
    result = await run(plugin, enable_checks=["screens"])
    assert result.status == status
    assert only(result.errors + result.warnings, "php_fatal").line == line_of(plugin, "intdiv")


@pytest.mark.parametrize(
    ("condition", "errors"), [("$view['print'] ?? 1", []), ("", ["early_output"])]
)
async def test_a_helper_may_print_for_input_that_no_caller_sends(
    run, make_plugin, condition, errors
):
    printing = (
        f"if ( {condition} ) {{ echo $view['html']; }}" if condition else "echo $view['html'];"
    )
    plugin = make_plugin(f"""
        function show( $view ) {{
            {printing}
        }}
        add_action( 'rest_api_init', fn() => register_rest_route( 'a/v1', '/button', array(
            'permission_callback' => '__return_true',
            'callback' => fn( $request ) => show( $request->get_params() + array( 'html' => 'Hi' ) ),
        ) ) );
    """)
    assert codes((await run(plugin, enable_checks=["rest-routes"])).errors) == errors


@pytest.mark.parametrize(("declaring", "errors"), [("global $wpdb;", []), ("", ["php_fatal"])])
async def test_a_crash_for_two_equal_numbers_is_not_proved(run, make_plugin, declaring, errors):
    plugin = make_plugin(f"""
        add_action( 'wp_ajax_resize', function () {{
            if ( $_POST['new_count'] !== $_POST['old_count'] ) {{ {declaring} }}
            wp_send_json( $wpdb->get_var( 'SELECT 1' ) );
        }} );
    """)
    assert codes((await run(plugin, enable_checks=["handlers"])).errors) == errors


@pytest.mark.parametrize(("style", "errors"), [("display: none", []), ("", ["value_lost"])])
async def test_a_lost_field_that_only_a_script_could_show_is_not_proved(
    run, make_plugin, style, errors
):
    plugin = make_plugin("""
        add_action( 'admin_init', fn() => register_setting( 'look', 'heading' ) );
        add_action( 'admin_menu', fn() => add_options_page( 'L', 'L', 'manage_options', 'look', function () { ?>
            <form method="post" action="options.php"><?php settings_fields( 'look' ); ?>
            <input name="heading" value="<?= esc_attr( get_option( 'heading' ) ) ?>">
            <div style="STYLE"><table><tr><td><p>
            <input name="caption" value="<?= esc_attr( get_option( 'caption' ) ) ?>"></table></div>
            <button>Save</button></form>
        <?php } ) );
    """.replace("STYLE", style))  # fmt: skip  # noqa: E501
    result = await run(plugin, enable_checks=["settings"])
    assert codes(result.errors) == errors
    assert "value_lost" in codes(result.errors + result.warnings)


@pytest.mark.parametrize(
    ("handler", "errors"),
    [("jQuery.post( ajaxurl, { on: this.checked } )", []), ("this.blur()", ["value_lost"])],
)
async def test_a_field_whose_handler_sends_may_save_itself(run, make_plugin, handler, errors):
    plugin = make_plugin(
        """
        add_action( 'admin_init', fn() => register_setting( 'look', 'heading' ) );
        add_action( 'admin_menu', fn() => add_options_page( 'L', 'L', 'manage_options', 'look',
            function () { ?>
            <form method="post" action="options.php"><?php settings_fields( 'look' ); ?>
            <input name="heading" value="<?= esc_attr( get_option( 'heading' ) ) ?>">
            <input type="checkbox" name="logging" value="1" <?php checked( get_option( 'logging' ) ); ?>
                onchange="HANDLER">
            <button>Save</button></form>
        <?php } ) );
    """.replace("HANDLER", handler)
    )
    result = await run(plugin, enable_checks=["settings"])
    assert codes(result.errors) == errors
    assert codes(result.errors + result.warnings) == ["value_lost"]


@pytest.mark.parametrize("arguments", ["", "'many'"], ids=["too few", "of another type"])
async def test_wrong_arguments_are_placed_at_the_call(run, make_plugin, arguments):
    plugin = make_plugin(f"""
        function seats( int $count ) {{ return $count; }}
        add_shortcode( 'seats', function () {{
            return seats( {arguments} );
        }} );
    """)
    (error,) = (await run(plugin, enable_checks=["shortcodes"])).errors
    assert (error.code, error.line) == ("php_fatal", line_of(plugin, "return seats("))
    assert f"{error.file} on line {error.line}" in error.message


async def test_what_a_browser_once_sent_is_no_save_of_an_unchanged_form(run, make_plugin):
    plugin = make_plugin("""
        add_action( 'admin_init', fn() => register_setting( 'look', 'heading' ) );
        add_action( 'admin_menu', fn() => add_options_page( 'L', 'L', 'manage_options', 'look',
            function () { ?>
            <form method="post" action="options.php"><?php settings_fields( 'look' ); ?>
            <input type="hidden" name="look_tab" id="look-tab" value="first">
            <input name="heading" value="<?= esc_attr( get_option( 'heading' ) ) ?>">
            <button>Save</button></form>
            <script>document.getElementById( 'look-tab' ).value = 'the tab that is open';</script>
        <?php } ) );
    """)
    result = await run(plugin, audit=True)
    assert any(
        name.startswith("form 'Save'") and "browser" in name for name in result.audit.exercised
    )
    assert not any("browser, unchanged" in name for name in result.audit.exercised)
    assert result.errors == []


async def test_a_row_whose_list_a_script_must_fill_may_be_dropped(run, make_plugin):
    plugin = make_plugin("""
        add_action( 'admin_init', fn() => register_setting( 'look', 'rows', array( 'sanitize_callback' =>
            fn( $rows ) => array_filter( (array) $rows, fn( $row ) => ! empty( $row['column'] ) ) ) ) );
        add_action( 'admin_menu', fn() => add_options_page( 'L', 'L', 'manage_options', 'look',
            function () { ?>
            <form method="post" action="options.php"><?php settings_fields( 'look' ); ?>
            <select name="rows[0][column]"><option value="">Choose</option></select>
            <input name="rows[0][title]" value="<?= esc_attr( get_option( 'rows' )[0]['title'] ?? '' ) ?>">
            <button>Save</button></form>
        <?php } ) );
    """)
    result = await run(plugin, enable_checks=["settings"])
    assert (result.errors, codes(result.warnings)) == ([], ["value_lost"])


async def test_a_hook_that_passes_too_few_arguments_is_mended_where_it_is_added(run, make_plugin):
    plugin = make_plugin("""
        function seats( $row, $count ) { return $count; }
        add_filter( 'seats', 'seats' );
        add_shortcode( 'seats', fn() => apply_filters( 'seats', 1, 2 ) );
    """)
    error = only((await run(plugin, enable_checks=["shortcodes"])).errors, "php_fatal")
    assert error.line == line_of(plugin, "function seats")
    assert "add_filter()" in error.hint


async def test_a_crash_on_what_a_made_up_call_stored_is_not_proved(run, make_plugin):
    plugin = make_plugin("""
        add_action( 'admin_post_add_stop', function () {
            update_option( 'stop', (array) ( $_POST['stop'] ?? array() ) );
            wp_safe_redirect( admin_url( 'tools.php' ) );
            exit;
        } );
        add_action( 'tool_box', function () {
            $stop = get_option( 'stop', array( 'times' => array() ) );
            echo count( $stop['times'] );
        } );
    """)
    result = await run(plugin, enable_checks=["handlers"])
    assert result.errors == []
    assert any("count()" in note for note in result.audit.notes)
