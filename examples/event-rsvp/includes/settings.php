<?php
/**
 * Settings > RSVP.
 */

namespace EventRsvp;

defined( 'ABSPATH' ) || exit;

add_action( 'admin_init', __NAMESPACE__ . '\register_settings' );
add_action( 'admin_menu', __NAMESPACE__ . '\add_settings_page' );

function event_name(): string {
	$name = (string) get_option( 'event_rsvp_name', '' );
	return '' === $name ? __( 'Our event', 'event-rsvp' ) : $name;
}

function capacity(): int {
	return (int) get_option( 'event_rsvp_capacity', 100 );
}

function register_settings(): void {
	register_setting( 'event-rsvp', 'event_rsvp_name', array( 'sanitize_callback' => 'sanitize_text_field' ) );
	register_setting( 'event-rsvp', 'event_rsvp_capacity', array( 'sanitize_callback' => 'absint' ) );
}

function add_settings_page(): void {
	$title = __( 'RSVP', 'event-rsvp' );
	add_options_page( $title, $title, 'manage_options', 'event-rsvp', __NAMESPACE__ . '\show_settings_page' );
}

function show_settings_page(): void {
	require PLUGIN_DIR . '/templates/settings.php';
}
