<?php
/**
 * Where the database is shared, keeps a site's queries to its own tables.
 *
 * It catches accidents, such as a hard-coded `wp_posts`. A second connection goes around it.
 */

namespace PluginCompass;

require_once __DIR__ . '/tables/confinement.php';

final class Tables {
	/** The tables and functions that this site created without a prefix, as keys. */
	private static $unprefixed = array();
	private static $bytes_read = 0;

	public static function on_query( $sql ) {
		if ( ! is_string( $sql ) ) {
			return $sql;
		}
		$site = Site::$config;
		// In the content folder, so that a template hands its dependencies' names on.
		$file = $site['content_dir'] . '/.unprefixed-tables';
		self::recall( $file );
		$confinement           = new Confinement( $site['table_prefix'], $site['host_prefix'], DB_NAME, array( self::class, 'exists' ) );
		list( $sql, $created ) = $confinement->apply( $sql, self::$unprefixed );
		if ( $created ) {
			self::remember( $file, $created );
		}
		return $sql;
	}

	/** Asks past $wpdb, which is in the middle of the plugin's query. */
	public static function exists( $kind, $name ) {
		$link  = $GLOBALS['wpdb']->dbh;
		$table = 'index' === $kind ? 'statistics' : 'table_constraints';
		$name  = mysqli_real_escape_string( $link, $name );
		$found = mysqli_query( $link, "SELECT 1 FROM information_schema.$table WHERE table_schema = DATABASE() AND {$kind}_name = '$name'" );
		return $found && $found->num_rows > 0;
	}

	/** Another request may have created a table since the last query. */
	private static function recall( $file ) {
		clearstatcache();
		if ( is_file( $file ) && filesize( $file ) !== self::$bytes_read ) {
			$text             = (string) file_get_contents( $file );
			self::$bytes_read = strlen( $text );
			self::$unprefixed = array_fill_keys( preg_split( '/\n/', $text, -1, PREG_SPLIT_NO_EMPTY ), true );
		}
	}

	private static function remember( $file, array $names ) {
		$is_new = ! is_file( $file );
		file_put_contents( $file, implode( "\n", $names ) . "\n", FILE_APPEND | LOCK_EX );
		if ( $is_new ) {
			// The web server and WP-CLI may be different users.
			chmod( $file, 0666 );
		}
	}
}

if ( isset( Site::$config['host_prefix'] ) ) {
	// Just before the recorder, which must see the query that really runs.
	add_filter( 'query', array( Tables::class, 'on_query' ), PHP_INT_MAX - 1 );
}
