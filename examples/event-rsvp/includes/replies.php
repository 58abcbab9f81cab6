<?php
/**
 * The table of replies.
 */

namespace EventRsvp;

defined( 'ABSPATH' ) || exit;

function table(): string {
	global $wpdb;
	return $wpdb->prefix . 'event_rsvps';
}

function create_table(): void {
	global $wpdb;
	require_once ABSPATH . 'wp-admin/includes/upgrade.php';
	dbDelta(
		'CREATE TABLE ' . table() . " (
			id bigint(20) unsigned NOT NULL AUTO_INCREMENT,
			user_id bigint(20) unsigned NOT NULL DEFAULT 0,
			name varchar(100) NOT NULL,
			email varchar(100) NOT NULL,
			seats tinyint(3) unsigned NOT NULL,
			photo varchar(255) NOT NULL DEFAULT '',
			PRIMARY KEY  (id),
			KEY user_id (user_id)
		) {$wpdb->get_charset_collate()};"
	);
}

function add_reply( string $name, string $email, int $seats, string $photo ): bool {
	global $wpdb;
	return (bool) $wpdb->insert(
		table(),
		array(
			'user_id' => get_current_user_id(),
			'name'    => $name,
			'email'   => $email,
			'seats'   => $seats,
			'photo'   => $photo,
		)
	);
}

function all_replies(): array {
	global $wpdb;
	return $wpdb->get_results( 'SELECT * FROM ' . table() . ' ORDER BY id' );
}

function replies_of( int $user_id ): array {
	global $wpdb;
	return $wpdb->get_results( $wpdb->prepare( 'SELECT * FROM ' . table() . ' WHERE user_id = %d ORDER BY id', $user_id ) );
}

function seats_taken(): int {
	global $wpdb;
	return (int) $wpdb->get_var( 'SELECT SUM(seats) FROM ' . table() );
}
