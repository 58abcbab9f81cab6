<?php
/**
 * Lets the holder of a login link in as administrator, however broken the plugin is.
 */

namespace PluginCompass;

return static function () {
	leave_out_plugins( 'all' );
	add_action(
		'init',
		static function () {
			wp_set_auth_cookie( get_user_by( 'login', 'admin' )->ID );
			wp_safe_redirect( admin_url() );
			exit;
		}
	);
};
