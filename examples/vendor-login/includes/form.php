<?php
/**
 * The login form, which the page and the [vendor_login] shortcode share.
 */

namespace VendorLogin;

defined( 'ABSPATH' ) || exit;

add_action( 'init', __NAMESPACE__ . '\register_form' );

function register_form(): void {
	wp_register_style( 'vendor-login', plugins_url( 'assets/vendor-login.css', PLUGIN_FILE ), array(), VERSION );
	add_shortcode( 'vendor_login', __NAMESPACE__ . '\render_form' );
}

function render_form(): string {
	wp_enqueue_style( 'vendor-login' );
	ob_start();
	require dirname( PLUGIN_FILE ) . '/templates/form.php';
	return ob_get_clean();
}
