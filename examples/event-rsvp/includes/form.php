<?php
/**
 * The shortcode, and what happens when its form is sent.
 */

namespace EventRsvp;

defined( 'ABSPATH' ) || exit;

const MOST_SEATS = 4;

add_shortcode( 'event_rsvp', __NAMESPACE__ . '\render_form' );
add_action( 'admin_post_event_rsvp_reply', __NAMESPACE__ . '\handle_reply' );
add_action( 'admin_post_nopriv_event_rsvp_reply', __NAMESPACE__ . '\handle_reply' );

function render_form(): string {
	$notices = array(
		'saved'   => __( 'Thank you. Your seats are booked.', 'event-rsvp' ),
		'invalid' => __( 'Please give your name, your email address and a number of seats.', 'event-rsvp' ),
		'full'    => __( 'There are not enough seats left.', 'event-rsvp' ),
		'photo'   => __( 'The photo must be a PNG or JPEG image.', 'event-rsvp' ),
		'failed'  => __( 'Your reply could not be saved.', 'event-rsvp' ),
	);
	$notice  = $notices[ sanitize_key( $_GET['rsvp'] ?? '' ) ] ?? '';
	ob_start();
	require PLUGIN_DIR . '/templates/form.php';
	return ob_get_clean();
}

function handle_reply(): void {
	check_admin_referer( 'event_rsvp_reply' );
	wp_safe_redirect( add_query_arg( 'rsvp', save_reply(), wp_get_referer() ?: home_url( '/' ) ) );
	exit;
}

function posted( string $field ): string {
	return mb_substr( sanitize_text_field( wp_unslash( $_POST[ $field ] ?? '' ) ), 0, 100 );
}

/** Gives the key of the notice to show. */
function save_reply(): string {
	$name  = posted( 'guest_name' );
	$email = posted( 'guest_email' );
	$seats = (int) posted( 'seats' );
	if ( '' === $name || ! is_email( $email ) || $seats < 1 || $seats > MOST_SEATS ) {
		return 'invalid';
	}
	if ( seats_taken() + $seats > capacity() ) {
		return 'full';
	}
	$photo = save_photo();
	if ( null === $photo ) {
		return 'photo';
	}
	if ( ! add_reply( $name, $email, $seats, $photo ) ) {
		return 'failed';
	}
	send_confirmation( $name, $email, $seats );
	return 'saved';
}

/** Gives the photo's address: empty if none was sent, and null if it is refused. */
function save_photo(): ?string {
	$file = $_FILES['photo'] ?? array();
	if ( empty( $file['name'] ) || ! is_string( $file['name'] ) ) {
		return '';
	}
	$images = array( 'png' => 'image/png', 'jpg|jpeg' => 'image/jpeg' );
	$saved  = wp_handle_upload( $file, array( 'test_form' => false, 'mimes' => $images ) );
	return $saved['url'] ?? null;
}
