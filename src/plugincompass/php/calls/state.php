<?php
/**
 * Lists what a plugin could leave behind.
 */

namespace PluginCompass;

return static function () {
	leave_out_plugins( 'all' );
	reply_when_loaded(
		static function () {
			global $wpdb;
			$of_network = is_multisite() ? $wpdb->get_col( "SELECT meta_key FROM $wpdb->sitemeta" ) : array();
			$names      = array(
				'option'     => array_merge( $wpdb->get_col( "SELECT option_name FROM $wpdb->options" ), $of_network ),
				'table'      => preg_replace( '/^' . preg_quote( $wpdb->base_prefix, '/' ) . '/', '', $wpdb->get_col( 'SHOW TABLES' ) ),
				'role'       => array_keys( wp_roles()->roles ),
				'capability' => array_keys( array_merge( ...array_column( wp_roles()->roles, 'capabilities' ) ) ),
				'cron event' => array_keys( array_merge( array(), ...array_values( _get_cron_array() ) ) ),
			);
			return compact( 'names' );
		}
	);
};
