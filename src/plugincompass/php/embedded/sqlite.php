<?php
/**
 * Connects WordPress to the site's SQLite database, through WordPress's own drop-in.
 */

namespace PluginCompass;

require_once PLUGINCOMPASS_SQLITE . '/wp-includes/database/version.php';
require_once PLUGINCOMPASS_SQLITE . '/constants.php';
require_once PLUGINCOMPASS_SQLITE . '/wp-includes/database/load.php';
require_once PLUGINCOMPASS_SQLITE . '/wp-includes/sqlite/class-wp-sqlite-db.php';
require_once PLUGINCOMPASS_SQLITE . '/wp-includes/sqlite/install-functions.php';
require_once __DIR__ . '/sql-parser.php';

final class SqliteDatabase extends \WP_SQLite_DB {
	/** The first thing that is done with each new connection. */
	public function set_sql_mode( $modes = array() ) {
		CachingParser::give_to( $this->dbh );
		// Waiting for the disk would only protect a test site from a power cut.
		$this->dbh->get_sqlite_pdo()->exec( 'PRAGMA synchronous = OFF' );
		parent::set_sql_mode( $modes );
	}

	/** The drop-in reads a property that wpdb has had only since WordPress 6.2. */
	public function __get( $name ) {
		return 'allow_unsafe_unquoted_parameters' === $name && ! property_exists( 'wpdb', $name ) ? true : parent::__get( $name );
	}
}

CachingParser::prepare( FQDBDIR . 'parse-trees' );
$GLOBALS['wpdb'] = new SqliteDatabase( DB_NAME );
require_once PLUGINCOMPASS_SQLITE . '/integrations/query-monitor/boot.php';

// The drop-in answers `DESCRIBE table column` with every column, so a missing one seems to be there.
add_filter(
	'query',
	static function ( $sql ) {
		return is_string( $sql ) ? preg_replace( '/^\s*DESC(?:RIBE)?\s+(`?\w+`?)\s+[`\'"]?([\w%]+)[`\'"]?[\s;]*$/i', "SHOW COLUMNS FROM $1 LIKE '$2'", $sql ) : $sql;
	}
);

// MySQL's way of saying "no limit", which WooCommerce uses, is too large a number for SQLite.
add_filter(
	'query',
	static function ( $sql ) {
		return is_string( $sql ) ? preg_replace( '/(LIMIT\s+\d+\s*,\s*)18446744073709551615\s*$/', '${1}' . PHP_INT_MAX, $sql ) : $sql;
	}
);
