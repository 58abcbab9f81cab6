<?php
/**
 * The settings page.
 */

namespace EventRsvp;

defined( 'ABSPATH' ) || exit;

?>
<div class="wrap">
	<h1><?php echo esc_html( get_admin_page_title() ); ?></h1>
	<form method="post" action="options.php">
		<?php settings_fields( 'event-rsvp' ); ?>
		<p><label><?php esc_html_e( 'Event', 'event-rsvp' ); ?> <input type="text" name="event_rsvp_name" value="<?php echo esc_attr( event_name() ); ?>"></label></p>
		<p><label><?php esc_html_e( 'Seats in all', 'event-rsvp' ); ?> <input type="number" min="0" name="event_rsvp_capacity" value="<?php echo (int) capacity(); ?>"></label></p>
		<?php submit_button(); ?>
	</form>
</div>
