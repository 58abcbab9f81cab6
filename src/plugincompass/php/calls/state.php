<?php
/**
 * Lists what a plugin could leave behind. Of options, only those named.
 */

namespace PluginCompass;

return static function ( array $arguments ) {
	leave_out_plugins( 'all' );
	reply_when_loaded(
		static function () use ( $arguments ) {
			global $wpdb;
			$is_stored = static function ( $name ) {
				return null !== get_option( $name, null ) || null !== get_site_option( $name, null );
			};
			$names     = array(
				'option'     => array_values( array_filter( $arguments['options'], $is_stored ) ),
				'table'      => preg_replace( '/^' . preg_quote( $wpdb->base_prefix, '/' ) . '/', '', $wpdb->get_col( 'SHOW TABLES' ) ),
				'role'       => array_keys( wp_roles()->roles ),
				'capability' => array_keys( array_merge( ...array_column( wp_roles()->roles, 'capabilities' ) ) ),
				'cron event' => array_keys( array_merge( array(), ...array_values( _get_cron_array() ) ) ),
			);
			return compact( 'names' );
		}
	);
};
