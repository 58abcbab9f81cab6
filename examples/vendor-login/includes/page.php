<?php
/**
 * The page at /vendor-login.
 */

namespace VendorLogin;

defined( 'ABSPATH' ) || exit;

const QUERY_VAR = 'vendor_login';

add_action( 'init', __NAMESPACE__ . '\add_page_rule' );
add_filter( 'query_vars', __NAMESPACE__ . '\add_query_var' );
add_action( 'template_redirect', __NAMESPACE__ . '\show_page' );

function add_page_rule(): void {
	add_rewrite_rule( '^vendor-login/?$', 'index.php?' . QUERY_VAR . '=1', 'top' );
}

function add_query_var( array $names ): array {
	$names[] = QUERY_VAR;
	return $names;
}

function page_url(): string {
	if ( get_option( 'permalink_structure' ) ) {
		return home_url( user_trailingslashit( '/vendor-login' ) );
	}
	return add_query_arg( QUERY_VAR, '1', home_url( '/' ) );
}

function show_page(): void {
	if ( ! get_query_var( QUERY_VAR ) ) {
		return;
	}
	nocache_headers();
	send_frame_options_header();
	require dirname( PLUGIN_FILE ) . '/templates/page.php';
	exit;
}
