<?php
/**
 * Tools > Guests, and its CSV file.
 */

namespace EventRsvp;

defined( 'ABSPATH' ) || exit;

add_action( 'admin_menu', __NAMESPACE__ . '\add_guests_page' );
add_action( 'admin_post_event_rsvp_export', __NAMESPACE__ . '\export_guests' );

function add_guests_page(): void {
	$title = __( 'Guests', 'event-rsvp' );
	add_management_page( $title, $title, 'manage_options', 'event-rsvp-guests', __NAMESPACE__ . '\show_guests_page' );
}

function show_guests_page(): void {
	$export_url = wp_nonce_url( admin_url( 'admin-post.php?action=event_rsvp_export' ), 'event_rsvp_export' );
	require PLUGIN_DIR . '/templates/guests.php';
}

function export_guests(): void {
	if ( ! current_user_can( 'manage_options' ) ) {
		wp_die( esc_html__( 'You may not export the guests.', 'event-rsvp' ), 403 );
	}
	check_admin_referer( 'event_rsvp_export' );
	header( 'Content-Type: text/csv; charset=utf-8' );
	header( 'Content-Disposition: attachment; filename="guests.csv"' );
	$output = fopen( 'php://output', 'w' );
	fputcsv( $output, array( 'Name', 'Email', 'Seats' ), ',', '"', '' );
	foreach ( all_replies() as $reply ) {
		fputcsv( $output, array( as_cell( $reply->name ), as_cell( $reply->email ), $reply->seats ), ',', '"', '' );
	}
	exit;
}

/** A spreadsheet would run a cell that starts like a formula. */
function as_cell( string $text ): string {
	return preg_match( '/^[=+@-]/', $text ) ? "'$text" : $text;
}
