<?php
/**
 * Records failed queries and writes, with the stack that sent them.
 *
 * WordPress fires nothing when a query ends, so each is judged when the next one starts.
 */

namespace PluginCompass;

require_once __DIR__ . '/writes.php';

final class Queries {
	const REFUSAL = '/^WordPress database error: (Processing the values? for|Could not perform query because)/';

	private static $refusal      = null;
	private static $backtrace    = array();
	private static $was_silenced = false;
	private static $errors_seen  = 0;
	private static $write        = null;
	private static $zeroed       = array();

	public static function on_query( $sql ) {
		$backtrace = Journal::backtrace();
		// Before $wpdb sends a query that is not ASCII, it asks for the table's character set.
		if ( in_array( 'strip_invalid_text_from_query', array_column( $backtrace, 'function' ), true ) ) {
			return $sql;
		}
		self::judge_last();
		self::$backtrace    = $backtrace;
		self::$was_silenced = $GLOBALS['wpdb']->suppress_errors;
		self::$write        = is_string( $sql ) && Writes::is_write( $sql ) ? $sql : null;
		self::$zeroed       = self::$write && ! empty( Site::$config['probe']['audit'] ) ? Writes::zeroed_columns() : array();
		return $sql;
	}

	/** $wpdb refuses a value that its column cannot hold, and fires nothing but this translation. */
	public static function on_translation( $translation, $text ) {
		if ( is_string( $text ) && 0 === strncmp( $text, 'WordPress database error: ', 26 ) && preg_match( self::REFUSAL, $text ) ) {
			self::record_refusal();
			$calls = array_column( debug_backtrace( 0, 8 ), 'args', 'function' );
			$verb  = isset( $calls['update'] ) ? 'UPDATE' : 'INSERT INTO';
			$query = isset( $calls['process_fields'] ) ? "$verb `{$calls['process_fields'][0]}`" : (string) $GLOBALS['wpdb']->last_query;
			if ( ! isset( $calls['process_fields'] ) ) {
				self::$write = null;
			}
			// A value that cannot be stored matches no row, so a refused search or deletion loses nothing.
			if ( Writes::is_write( $query ) && ! isset( $calls['delete'] ) ) {
				self::$refusal = array( $query, (bool) $GLOBALS['wpdb']->suppress_errors, Journal::stack() );
			}
		}
		return $translation;
	}

	/** Called later, since only then does $wpdb hold the message that names the field. */
	private static function record_refusal() {
		if ( ! self::$refusal ) {
			return;
		}
		list( $query, $silenced, $stack ) = self::$refusal;
		self::$refusal                    = null;
		if ( Journal::has_room_for( 'sql_error', md5( json_encode( $stack ) ) ) ) {
			$message = $GLOBALS['wpdb']->last_error ?: 'WordPress database error: A value is too long for its column, or contains invalid data.';
			// SQLite had no part in it, so MySQL would answer no differently.
			$data = array( 'query' => substr( $query, 0, 2000 ), 'silenced' => $silenced, 'sqlite' => false );
			Journal::write( 'sql_error', $data, (string) $message, $stack );
		}
	}

	/** The SQLite drop-in names an insert's unknown column only if it is the first. */
	private static function naming_column( $message, $sql ) {
		$wpdb = $GLOBALS['wpdb'];
		if ( ! $wpdb instanceof \WP_SQLite_DB || ! preg_match( '/^\s*(?:INSERT|REPLACE)\b[^(]*?(\w+)`?\s*\(([^)]*)\)/i', $sql, $part ) ) {
			return $message;
		}
		$known = $wpdb->dbh->get_sqlite_pdo()->query( "SELECT name FROM pragma_table_info('$part[1]')" )->fetchAll( \PDO::FETCH_COLUMN );
		$named = array_udiff( preg_split( '/[\s,`]+/', $part[2], -1, PREG_SPLIT_NO_EMPTY ), $known, 'strcasecmp' );
		$name  = reset( $named );
		return str_replace( array( "column ''", 'column &#039;&#039;' ), array( "column '$name'", "column &#039;$name&#039;" ), $message );
	}

	public static function judge_last() {
		self::record_refusal();
		$wpdb   = $GLOBALS['wpdb'];
		$errors = (array) ( $GLOBALS['EZSQL_ERROR'] ?? array() );
		foreach ( array_slice( $errors, self::$errors_seen ) as $error ) {
			$stack = Journal::stack( self::$backtrace );
			if ( Journal::has_room_for( 'sql_error', md5( json_encode( $stack ) ) ) ) {
				$data = array(
					'query'    => substr( (string) $error['query'], 0, 2000 ),
					'silenced' => (bool) self::$was_silenced,
					'sqlite'   => $wpdb instanceof \WP_SQLite_DB,
				);
				Journal::write( 'sql_error', $data, self::naming_column( (string) $error['error_str'], (string) $error['query'] ), $stack );
			}
		}
		if ( self::$write && count( $errors ) === self::$errors_seen ) {
			Writes::record( self::$write, self::$backtrace, self::$zeroed );
		}
		self::$write       = null;
		self::$errors_seen = count( $errors );
		return array( 'queries' => (int) $wpdb->num_queries );
	}
}

add_filter( 'query', array( Queries::class, 'on_query' ), PHP_INT_MAX );
add_filter( 'gettext_default', array( Queries::class, 'on_translation' ), PHP_INT_MAX, 2 );
Lifetime::$reporters[] = array( Queries::class, 'judge_last' );
