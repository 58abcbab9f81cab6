<?php
namespace VendorLogin;

defined( 'ABSPATH' ) || exit;
?>
<section class="vendor-login">
	<h2><?php echo esc_html( heading() ); ?></h2>
	<?php if ( is_user_logged_in() ) : ?>
		<p>
			<?php
			/* translators: %s: the user's display name. */
			echo esc_html( sprintf( __( 'You are logged in as %s.', 'vendor-login' ), wp_get_current_user()->display_name ) );
			?>
		</p>
	<?php endif; ?>
	<?php
	wp_login_form(
		array(
			'form_id'  => 'vendor-login-form',
			'redirect' => admin_url(),
		)
	);
	?>
	<a href="<?php echo esc_url( wp_lostpassword_url( page_url() ) ); ?>"><?php esc_html_e( 'Lost your password?', 'vendor-login' ); ?></a>
</section>
