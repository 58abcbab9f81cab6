<?php
/**
 * Plugin Name: SQLite database
 */

require_once PLUGINCOMPASS_SQLITE . '/wp-includes/sqlite/db.php';

// The drop-in reads a property that wpdb has had only since WordPress 6.2.
if ( ! property_exists( 'wpdb', 'allow_unsafe_unquoted_parameters' ) ) {
	$GLOBALS['wpdb'] = new class( DB_NAME ) extends WP_SQLite_DB {
		public function __get( $name ) {
			return 'allow_unsafe_unquoted_parameters' === $name ? true : parent::__get( $name );
		}
	};
}

// Waiting for the disk would only protect a test site from a power cut.
$GLOBALS['wpdb']->dbh && $GLOBALS['wpdb']->dbh->get_sqlite_pdo()->exec( 'PRAGMA synchronous = OFF' );

// MySQL's way of saying "no limit", which WooCommerce uses, is too large a number for SQLite.
add_filter(
	'query',
	static function ( $sql ) {
		return is_string( $sql ) ? preg_replace( '/(LIMIT\s+\d+\s*,\s*)18446744073709551615\s*$/', '${1}' . PHP_INT_MAX, $sql ) : $sql;
	}
);
