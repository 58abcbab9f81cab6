<?php
/**
 * Removes the site's replies and settings. Photos stay among its uploads.
 */

defined( 'WP_UNINSTALL_PLUGIN' ) || exit;

global $wpdb;
$wpdb->query( "DROP TABLE IF EXISTS {$wpdb->prefix}event_rsvps" );
delete_option( 'event_rsvp_name' );
delete_option( 'event_rsvp_capacity' );
