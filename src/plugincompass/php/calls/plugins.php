<?php
/**
 * Lists the installed plugins.
 */

namespace PluginCompass;

return static function () {
	leave_out_plugins( 'all' );
	add_action(
		'plugins_loaded',
		static function () {
			require_once ABSPATH . 'wp-admin/includes/plugin.php';
			$plugins = array();
			foreach ( get_plugins() as $file => $headers ) {
				$plugins[] = array(
					'file'           => $file,
					'slug'           => strtok( $file, '/' ),
					'version'        => $headers['Version'],
					'status'         => is_plugin_active( $file ) ? 'active' : 'inactive',
					'network_only'   => $headers['Network'],
					'network_active' => is_plugin_active_for_network( $file ),
				);
			}
			reply( compact( 'plugins' ) );
			exit;
		}
	);
};
