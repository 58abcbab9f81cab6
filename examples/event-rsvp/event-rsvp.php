<?php
/**
 * Plugin Name:       Event RSVP
 * Description:       Collects replies to an invitation with the shortcode [event_rsvp].
 * Version:           1.0.0
 * Requires at least: 6.1
 * Requires PHP:      7.4
 * Author:            The PluginCompass authors
 * License:           MIT
 * Text Domain:       event-rsvp
 */

namespace EventRsvp;

defined( 'ABSPATH' ) || exit;

const PLUGIN_DIR = __DIR__;

require_once __DIR__ . '/includes/replies.php';
require_once __DIR__ . '/includes/settings.php';
require_once __DIR__ . '/includes/form.php';
require_once __DIR__ . '/includes/mail.php';
require_once __DIR__ . '/includes/guests.php';
require_once __DIR__ . '/includes/rest.php';

register_activation_hook( __FILE__, __NAMESPACE__ . '\activate' );
register_deactivation_hook( __FILE__, __NAMESPACE__ . '\deactivate' );

function activate(): void {
	create_table();
	if ( ! wp_next_scheduled( DIGEST_EVENT ) ) {
		wp_schedule_event( time() + DAY_IN_SECONDS, 'daily', DIGEST_EVENT );
	}
}

function deactivate(): void {
	wp_clear_scheduled_hook( DIGEST_EVENT );
}
