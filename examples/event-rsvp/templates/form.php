<?php
/**
 * The form. $notice says how the last reply went.
 */

namespace EventRsvp;

defined( 'ABSPATH' ) || exit;

?>
<form class="event-rsvp" method="post" enctype="multipart/form-data" action="<?php echo esc_url( admin_url( 'admin-post.php' ) ); ?>">
	<h2><?php echo esc_html( event_name() ); ?></h2>
	<?php if ( $notice ) : ?>
		<p class="event-rsvp-notice" role="status"><?php echo esc_html( $notice ); ?></p>
	<?php endif; ?>
	<input type="hidden" name="action" value="event_rsvp_reply">
	<?php wp_nonce_field( 'event_rsvp_reply' ); ?>
	<p><label><?php esc_html_e( 'Name', 'event-rsvp' ); ?> <input name="guest_name" maxlength="100" required></label></p>
	<p><label><?php esc_html_e( 'Email', 'event-rsvp' ); ?> <input type="email" name="guest_email" maxlength="100" required></label></p>
	<p><label><?php esc_html_e( 'Seats', 'event-rsvp' ); ?> <input type="number" name="seats" value="1" min="1" max="<?php echo (int) MOST_SEATS; ?>"></label></p>
	<p><label><?php esc_html_e( 'Photo for your badge', 'event-rsvp' ); ?> <input type="file" name="photo" accept=".png,.jpg,.jpeg"></label></p>
	<p><button><?php esc_html_e( 'Reply', 'event-rsvp' ); ?></button></p>
</form>
