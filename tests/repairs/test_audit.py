"""Faults on each surface, found with no scenario; and sound code that a blind call must not blame."""

import pytest

from tests.support import EXAMPLE, codes, line_of

FAULTY = """
    add_action( 'admin_menu', fn() => add_options_page( 'A', 'A', 'manage_options', 'a', function () {
        in_admin_page();
    } ) );
    add_action( 'wp_ajax_save', function () {
        check_ajax_referer( 'save', 'token' );
        behind_a_nonce( $_POST['value'] ?? '' );
    } );
    add_action( 'admin_footer', fn() => wp_nonce_field( 'save', 'token' ) );
    add_action( 'wp_ajax_nopriv_count', function () {
        wp_send_json( $wpdb->get_var( 'SELECT 1' ) );
    } );
    register_activation_hook( __FILE__, fn() => wp_schedule_event( time() + 999, 'daily', 'nightly' ) );
    add_action( 'nightly', fn() => wp_delete_user( 5 ) );
    add_action( 'save_post_post', fn() => on_saving() );
    add_action( 'wp_logout', 'never_written' );
    add_action( 'admin_menu', fn() => add_menu_page( 'B', 'B', 'manage_options', 'b', 'no_page' ) );
    add_shortcode( 'gone', 'no_shortcode' );
    add_action( 'init', fn() => register_block_type( 'a/c', array( 'render_callback' => 'no_block' ) ) );
    add_filter( 'the_excerpt', function ( $forgets_to_give_back ) {} );
    add_filter( 'preprocess_comment', fn() => on_commenting() );
    add_action( 'show_user_profile', fn() => on_the_profile() );
    add_action( 'wp_login', fn() => on_logging_in() );
    add_action( 'user_register', fn() => on_a_new_user() );
    add_action( 'before_delete_post', fn() => on_deleting() );
    class Box extends WP_Widget {
        function __construct() { parent::__construct( 'box', 'Box' ); }
        function widget( $place, $settings ) { in_a_widget(); }
    }
    add_action( 'widgets_init', fn() => register_widget( 'Box' ) );
    add_action( 'init', function () {
        register_post_type( 'book', array( 'public' => true ) );
        register_block_type( 'a/b', array( 'render_callback' => function () { echo 'block'; } ) );
    } );
    add_action( 'rest_api_init', fn() => register_rest_route( 'a/v1', '/item/(?P<id>\\\\d+)', array(
        'permission_callback' => 'is_user_logged_in', 'callback' => fn( $r ) => new In_Route() ) ) );
    add_action( 'wp_enqueue_scripts', function () {
        wp_enqueue_style( 'gone', plugins_url( 'gone.css', __FILE__ ) );
        wp_enqueue_script( 'a', plugins_url( 'a.js', __FILE__ ), array( 'jqeury' ) );
    } );
""".replace("\\\\", "\\")

SOUND = """
    add_action( 'wp_ajax_rename', function () {
        echo get_post( (int) $_POST['id'] )->post_title;
        get_user_by( 'login', $_POST['user'] )->add_role( 'editor' );
    } );
    add_action( 'admin_post_divide', fn() => 1 / (int) filter_input( INPUT_POST, 'by' ) );
    add_action( 'rest_api_init', fn() => register_rest_route( 'a/v1', '/sum', array( 'methods' => 'POST',
        'permission_callback' => '__return_true', 'callback' => fn( $r ) => array_sum( $r['list'] ) ) ) );
    add_shortcode( 'card', fn( $atts ) => get_post( $atts['id'] ?? 999 )->post_date );
    add_action( 'admin_init', 'loaded_in_admin' );
    is_admin() && require __DIR__ . '/admin.php';
    add_action( 'init', fn() => register_post_type( 'internal', array( 'public' => false ) ) );
    add_action( 'woocommerce_thankyou', 'wc_print_notices' );
    add_action( 'wp', fn() => get_option( 'costs_a_query' ) );
    register_activation_hook( __FILE__, function () {
        add_option( 'kept_for_ever', 1 );
        add_option( 'tidied', 1 );
        add_role( 'lingerer', 'Lingerer' );
    } );
"""


async def test_each_surface_is_exercised(run_on_both, make_plugin):
    files = {
        "a.js": "",
        "uninstall.php": "<?php\nwhile_uninstalling();",
        "unused.php": "<?php\nif (",
    }
    plugin = make_plugin(FAULTY, files=files)
    result = await run_on_both(plugin, audit=True)
    expected = {
        "in_admin_page": "php_fatal",
        "behind_a_nonce": "php_fatal",
        "$wpdb": "php_fatal",
        "wp_delete_user": "php_fatal",
        "on_saving": "php_fatal",
        "In_Route": "php_fatal",
        **dict.fromkeys(("on_commenting", "on_the_profile", "on_logging_in"), "php_fatal"),
        **dict.fromkeys(("on_a_new_user", "on_deleting", "in_a_widget"), "php_fatal"),
        **dict.fromkeys(
            ("never_written", "no_page", "no_shortcode", "no_block"), "callback_missing"
        ),
        "forgets_to_give_back": "filter_returns_nothing",
        "register_post_type": "rewrite_not_flushed",
        "echo 'block'": "block_echoes",
        "gone.css": "asset_missing",
        "jqeury": "asset_missing",
    }
    places = [("sample.php", line_of(plugin, text), code) for text, code in expected.items()]
    assert sorted((found.file, found.line, found.code) for found in result.errors) == sorted(
        [*places, ("uninstall.php", 2, "php_fatal")]
    )
    assert all(found.hint for found in result.errors)
    assert ("php_parse_error", "unused.php") in [
        (found.code, found.file) for found in result.warnings
    ]


async def test_blind_calls_blame_nothing_and_leftovers_are_listed(run_on_both, make_plugin):
    files = {
        "admin.php": "<?php function loaded_in_admin() {}",
        "uninstall.php": "<?php delete_option( 'tidied' );",
    }
    result = await run_on_both(make_plugin(SOUND, files=files), audit=True, strict=True)
    assert (result.errors, codes(result.warnings)) == ([], [])
    assert any("WooCommerce" in note for note in result.audit.notes)
    assert result.audit.leftovers == ["option kept_for_ever", "role lingerer"]
    assert result.audit.overhead["queries"] == 1
    assert "ajax action rename as administrator" in result.audit.exercised


async def test_faults_that_no_user_meets_fail_nothing(run, make_plugin):
    code = """
        namespace Shop;
        add_action( 'fired_by_nobody', 'long_gone' );
        add_action( 'do_feed_rss2', fn() => wp_die( 'There is no feed.' ), 1 );
        add_action( 'wp_ajax_hide', function () {
            if ( empty( $_POST['id'] ) ) {
                throw new \\Exception( 'Which one?' );
            }
        } );
    """
    result = await run(make_plugin(code), audit=True)
    assert (result.errors, codes(result.warnings)) == ([], ["callback_missing"])


@pytest.mark.parametrize(
    ("code", "found"),
    [
        (
            "add_action( 'template_redirect', fn() => wp_redirect( home_url( '/' ) ) && exit );",
            "page_failed",
        ),
        ("current_user_can( 'read' );", "php_fatal"),
    ],
)
async def test_a_fault_on_every_page_is_one_finding(run, make_plugin, code, found):
    plugin = make_plugin(code)
    result = await run(plugin, audit=True)
    assert [(error.code, error.line) for error in result.errors] == [(found, line_of(plugin, code))]


async def test_the_example_is_clean_and_its_pages_are_photographed(run):
    result = await run(
        EXAMPLE, audit=True, strict=True, test_mode="both", using={"multisite": True}
    )
    assert (result.errors, result.warnings, result.audit.leftovers) == ([], [], [])
    assert any("/vendor-login" in s.url for s in result.test_results.visual_tests.screenshots)
