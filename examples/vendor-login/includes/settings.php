<?php
/**
 * Settings > Vendor Login.
 */

namespace VendorLogin;

defined( 'ABSPATH' ) || exit;

const HEADING_OPTION = 'vendor_login_heading';

add_action( 'admin_init', __NAMESPACE__ . '\register_settings' );
add_action( 'admin_menu', __NAMESPACE__ . '\add_settings_page' );

function heading(): string {
	$heading = (string) get_option( HEADING_OPTION, '' );
	return '' === $heading ? __( 'Vendor login', 'vendor-login' ) : $heading;
}

function register_settings(): void {
	register_setting( 'vendor-login', HEADING_OPTION, array( 'sanitize_callback' => 'sanitize_text_field' ) );
	add_settings_section( 'form', '', '__return_null', 'vendor-login' );
	add_settings_field(
		HEADING_OPTION,
		__( 'Heading', 'vendor-login' ),
		__NAMESPACE__ . '\show_heading_field',
		'vendor-login',
		'form',
		array( 'label_for' => HEADING_OPTION )
	);
}

function add_settings_page(): void {
	$title = __( 'Vendor Login', 'vendor-login' );
	add_options_page( $title, $title, 'manage_options', 'vendor-login', __NAMESPACE__ . '\show_settings_page' );
}

function show_heading_field(): void {
	printf(
		'<input type="text" class="regular-text" id="%1$s" name="%1$s" value="%2$s">',
		esc_attr( HEADING_OPTION ),
		esc_attr( heading() )
	);
}

function show_settings_page(): void {
	require dirname( PLUGIN_FILE ) . '/templates/settings.php';
}
