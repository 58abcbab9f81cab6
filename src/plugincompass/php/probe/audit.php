<?php
/**
 * What the probe adds for the audit's requests, and for no others.
 */

namespace PluginCompass {

	function is_called_by_plugin() {
		return (bool) array_filter( array_column( Journal::backtrace(), 'file' ), __NAMESPACE__ . '\is_plugin_file' );
	}

	/** Makes wp-cron.php find one event due, and nothing else. */
	function run_only_cron_event( $wanted ) {
		delete_transient( 'doing_cron' );
		add_filter( 'pre_unschedule_event', '__return_true' );
		add_filter( 'pre_reschedule_event', '__return_true' );
		add_filter(
			'pre_get_ready_cron_jobs',
			static function () use ( $wanted ) {
				foreach ( _get_cron_array() as $hooks ) {
					foreach ( $hooks as $hook => $events ) {
						if ( md5( $hook ) === $wanted ) {
							return array( time() - 60 => array( $hook => array_slice( $events, 0, 1, true ) ) );
						}
					}
				}
				return array();
			}
		);
	}

	foreach ( array( 'added_option', 'add_site_option' ) as $plugincompass_hook ) {
		add_action(
			$plugincompass_hook,
			static function ( $name ) {
				is_called_by_plugin() && Journal::has_room_for( 'option', $name ) && Journal::write( 'option', array( 'name' => (string) $name ) );
			}
		);
	}
	unset( $plugincompass_hook );

	if ( Site::instruction( 'cron' ) ) {
		run_only_cron_event( Site::instruction( 'cron' ) );
	}
}

namespace {

	// A blind call has no nonce, and would never reach the code behind the check.
	if ( PluginCompass\Site::instruction( 'blind' ) && ! function_exists( 'wp_verify_nonce' ) ) {
		function wp_verify_nonce() {
			return 1;
		}
	}
}
