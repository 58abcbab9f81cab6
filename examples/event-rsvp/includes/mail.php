<?php
/**
 * A guest's confirmation, and the organiser's daily digest.
 */

namespace EventRsvp;

defined( 'ABSPATH' ) || exit;

const DIGEST_EVENT = 'event_rsvp_digest';

add_action( DIGEST_EVENT, __NAMESPACE__ . '\send_digest' );

function send_confirmation( string $name, string $email, int $seats ): void {
	/* translators: %s: the event's name. */
	$subject = sprintf( __( 'Confirmed: %s', 'event-rsvp' ), event_name() );
	/* translators: 1: the guest's name, 2: a number. */
	$body = sprintf( __( "Dear %1\$s,\n\nSeats booked for you: %2\$d.", 'event-rsvp' ), $name, $seats );
	wp_mail( $email, $subject, $body );
}

function send_digest(): void {
	/* translators: 1: seats that are taken, 2: all seats. */
	$body = sprintf( __( '%1$d of %2$d seats are taken.', 'event-rsvp' ), seats_taken(), capacity() );
	/* translators: %s: the event's name. */
	wp_mail( get_option( 'admin_email' ), sprintf( __( 'Replies to %s', 'event-rsvp' ), event_name() ), $body );
}
