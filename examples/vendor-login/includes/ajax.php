<?php
/**
 * The vendor_login_status action, which tells a script on a cached page who is logged in.
 */

namespace VendorLogin;

defined( 'ABSPATH' ) || exit;

add_action( 'wp_ajax_vendor_login_status', __NAMESPACE__ . '\send_status' );
add_action( 'wp_ajax_nopriv_vendor_login_status', __NAMESPACE__ . '\send_status' );

function send_status(): void {
	check_ajax_referer( 'vendor_login_status', 'nonce' );
	wp_send_json_success(
		array(
			'logged_in' => is_user_logged_in(),
			'name'      => is_user_logged_in() ? wp_get_current_user()->display_name : '',
		)
	);
}
