<?php
namespace VendorLogin;

defined( 'ABSPATH' ) || exit;
?>
<div class="wrap">
	<h1><?php echo esc_html( get_admin_page_title() ); ?></h1>
	<p><a href="<?php echo esc_url( page_url() ); ?>"><?php esc_html_e( 'View the login page', 'vendor-login' ); ?></a></p>
	<form method="post" action="options.php">
		<?php
		settings_fields( 'vendor-login' );
		do_settings_sections( 'vendor-login' );
		submit_button();
		?>
	</form>
</div>
