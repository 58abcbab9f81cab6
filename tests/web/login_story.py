"""What the scripted model does when it is asked for a login plugin."""

from tests.web.model import TEST_TOOL, say

PLUGIN = """<?php
/**
 * Plugin Name: Member Login
 * Version: 1.0.0
 */

add_shortcode( 'member_login', 'member_login_form' );
register_activation_hook( __FILE__, 'member_login_add_page' );

function member_login_form() {
	if ( is_user_logged_in() ) {
		return '<p>You are logged in.</p>';
	}
	return wp_render_login_form( array( 'echo' => false ) );
}

function member_login_add_page() {
	$page = array( 'post_title' => 'Log in', 'post_content' => '[member_login]' );
	if ( ! get_page_by_path( 'log-in' ) ) {
		wp_insert_post( $page + array( 'post_type' => 'page', 'post_status' => 'publish' ) );
	}
}
"""
FILE = "member-login/member-login.php"
SCRIPT = [
    say("I'll add a shortcode and a page that shows it.", "write", filePath=FILE, content=PLUGIN),
    say("", TEST_TOOL, plugin_path="member-login"),
    say(
        "That function does not exist. WordPress calls it `wp_login_form()`.",
        "edit",
        filePath=FILE,
        oldString="wp_render_login_form",
        newString="wp_login_form",
    ),
    say(
        "",
        TEST_TOOL,
        plugin_path="member-login",
        test_mode="both",
        visual_tests=[
            {
                "name": "Visitors get the form",
                "url": "/log-in/",
                "viewport": {"width": 820, "height": 520},
                "actions": [{"action": "screenshot", "name": "Login page"}],
                "assertions": {"visible": ["#loginform"]},
            }
        ],
    ),
    say("**Member Login** passes on a real site. Visitors get the form at `/log-in/`."),
]
