<?php
/**
 * The list of guests. $export_url gives it as a file.
 */

namespace EventRsvp;

defined( 'ABSPATH' ) || exit;

?>
<div class="wrap">
	<h1><?php echo esc_html( get_admin_page_title() ); ?></h1>
	<p><a class="button event-rsvp-export" href="<?php echo esc_url( $export_url ); ?>"><?php esc_html_e( 'Export as CSV', 'event-rsvp' ); ?></a></p>
	<table class="widefat striped">
		<tr>
			<th><?php esc_html_e( 'Name', 'event-rsvp' ); ?></th>
			<th><?php esc_html_e( 'Email', 'event-rsvp' ); ?></th>
			<th><?php esc_html_e( 'Seats', 'event-rsvp' ); ?></th>
			<th><?php esc_html_e( 'Photo', 'event-rsvp' ); ?></th>
		</tr>
		<?php foreach ( all_replies() as $reply ) : ?>
			<tr class="event-rsvp-guest">
				<td><?php echo esc_html( $reply->name ); ?></td>
				<td><?php echo esc_html( $reply->email ); ?></td>
				<td><?php echo (int) $reply->seats; ?></td>
				<td>
					<?php if ( $reply->photo ) : ?>
						<a class="event-rsvp-photo" href="<?php echo esc_url( $reply->photo ); ?>"><?php echo esc_html( wp_basename( $reply->photo ) ); ?></a>
					<?php endif; ?>
				</td>
			</tr>
		<?php endforeach; ?>
	</table>
</div>
