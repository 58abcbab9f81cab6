<?php
/**
 * Uninstalls the inactive plugin from admin-ajax, as the Delete link does, but keeps its files.
 */

namespace PluginCompass;

return static function () {
	add_action(
		'admin_init',
		static function () {
			uninstall_plugin( Site::$config['probe']['plugin'] );
			reply( array() );
			exit;
		},
		PHP_INT_MAX
	);
};
