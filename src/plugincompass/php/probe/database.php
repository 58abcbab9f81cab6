<?php
/**
 * Records failed queries with the stack that sent them, and the tables that get created.
 *
 * WordPress fires nothing when a query fails, so each query is judged when the next one starts.
 */

namespace PluginCompass;

final class Queries {
	private static $backtrace    = array();
	private static $was_silenced = false;
	private static $errors_seen  = 0;

	public static function on_query( $sql ) {
		self::record_failure();
		self::$backtrace    = Journal::backtrace();
		self::$was_silenced = $GLOBALS['wpdb']->suppress_errors;
		if ( preg_match( '/^\s*CREATE\s+TABLE\s+(?:IF\s+NOT\s+EXISTS\s+)?`?(\w+)/i', (string) $sql, $table ) ) {
			Journal::write( 'table', array( 'name' => $table[1], 'sqlite' => $GLOBALS['wpdb'] instanceof \WP_SQLite_DB ), '', Journal::stack( self::$backtrace ) );
		}
		return $sql;
	}

	public static function record_failure() {
		$errors = (array) ( $GLOBALS['EZSQL_ERROR'] ?? array() );
		foreach ( array_slice( $errors, self::$errors_seen ) as $error ) {
			$stack = Journal::stack( self::$backtrace );
			if ( Journal::has_room_for( md5( json_encode( $stack ) ) ) ) {
				$data = array(
					'query'    => substr( (string) $error['query'], 0, 2000 ),
					'silenced' => self::$was_silenced,
					'sqlite'   => $GLOBALS['wpdb'] instanceof \WP_SQLite_DB,
				);
				Journal::write( 'sql_error', $data, (string) $error['error_str'], $stack );
			}
		}
		self::$errors_seen = count( $errors );
		return array( 'queries' => $GLOBALS['wpdb']->num_queries );
	}
}

add_filter( 'query', array( Queries::class, 'on_query' ), PHP_INT_MAX );
Lifetime::$reporters[] = array( Queries::class, 'record_failure' );
