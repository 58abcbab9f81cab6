<?php
/**
 * Lists the installed plugins. At the end of a run it also gives the PHP log and the files
 * that were written, which saves a request.
 */

namespace PluginCompass;

return static function ( array $arguments ) {
	leave_out_plugins( 'all' );
	add_action(
		'plugins_loaded',
		static function () use ( $arguments ) {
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
			$file = Site::$config['error_log'];
			$log  = empty( $arguments['with_log'] ) ? '' : (string) @file_get_contents( $file, false, null, max( 0, @filesize( $file ) - 1024 * 1024 ) );
			reply( compact( 'plugins', 'log' ) + array( 'written' => empty( $arguments['with_log'] ) ? array() : Root\Written::names() ) );
			exit;
		}
	);
};
