<?php
/**
 * Tells the old release that it is being updated. The updater fires this with the old code loaded.
 */

namespace PluginCompass;

return static function ( array $arguments ) {
	reply_when_loaded(
		static function () use ( $arguments ) {
			require_once ABSPATH . 'wp-admin/includes/admin.php';
			require_once ABSPATH . 'wp-admin/includes/class-wp-upgrader.php';
			// WordPress's own callbacks would only ask wordpress.org for news.
			foreach ( array( 'wp_version_check', 'wp_update_plugins', 'wp_update_themes' ) as $check ) {
				remove_action( 'upgrader_process_complete', $check );
			}
			remove_action( 'upgrader_process_complete', array( 'Language_Pack_Upgrader', 'async_upgrade' ), 20 );
			$details = array( 'action' => 'update', 'type' => 'plugin', 'bulk' => true, 'plugins' => array( $arguments['plugin'] ) );
			do_action( 'upgrader_process_complete', new \Plugin_Upgrader( new \Automatic_Upgrader_Skin() ), $details );
			return array();
		}
	);
};
