<?php
/**
 * Records failed queries and writes, with the stack that sent them.
 *
 * WordPress fires nothing when a query ends, so each is judged when the next one starts.
 */

namespace PluginCompass;

require_once __DIR__ . '/writes.php';

final class Queries {
	private static $backtrace    = array();
	private static $was_silenced = false;
	private static $errors_seen  = 0;
	private static $write        = null;

	public static function on_query( $sql ) {
		self::judge_last();
		self::$backtrace    = Journal::backtrace();
		self::$was_silenced = $GLOBALS['wpdb']->suppress_errors;
		self::$write        = is_string( $sql ) && Writes::is_write( $sql ) ? $sql : null;
		return $sql;
	}

	public static function judge_last() {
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
				Journal::write( 'sql_error', $data, (string) $error['error_str'], $stack );
			}
		}
		if ( self::$write && count( $errors ) === self::$errors_seen ) {
			Writes::record( self::$write, self::$backtrace );
		}
		self::$write       = null;
		self::$errors_seen = count( $errors );
		return array( 'queries' => (int) $wpdb->num_queries );
	}
}

add_filter( 'query', array( Queries::class, 'on_query' ), PHP_INT_MAX );
Lifetime::$reporters[] = array( Queries::class, 'judge_last' );
