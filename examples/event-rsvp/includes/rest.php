<?php
/**
 * The REST routes under event-rsvp/v1.
 */

namespace EventRsvp;

defined( 'ABSPATH' ) || exit;

add_action( 'rest_api_init', __NAMESPACE__ . '\register_routes' );

function register_routes(): void {
	register_rest_route(
		'event-rsvp/v1',
		'/replies',
		array(
			'callback'            => fn() => as_json( all_replies() ),
			'permission_callback' => fn() => current_user_can( 'manage_options' ),
		)
	);
	register_rest_route(
		'event-rsvp/v1',
		'/mine',
		array(
			'callback'            => fn() => as_json( replies_of( get_current_user_id() ) ),
			'permission_callback' => 'is_user_logged_in',
		)
	);
}

function as_json( array $replies ): array {
	$describe = fn( $reply ) => array(
		'name'  => $reply->name,
		'email' => $reply->email,
		'seats' => (int) $reply->seats,
	);
	return array( 'replies' => array_map( $describe, $replies ) );
}
