<?php
/**
 * Records what a request wrote to the database, and the stack that wrote it.
 */

namespace PluginCompass;

final class Writes {
	const MOST_RECORDS = 300;
	const STATEMENT    = '/^\s*(INSERT|REPLACE|UPDATE|DELETE|TRUNCATE|CREATE|ALTER|RENAME|DROP)\b'
		. '(?:\s+(?:LOW_PRIORITY|IGNORE|INTO|FROM|TEMPORARY|TABLE|IF|NOT|EXISTS)\b)*\s*`?(\w*)/i';
	const VERBS        = array( 'replace' => 'insert', 'truncate' => 'delete', 'rename' => 'alter' );

	private static $count = 0;

	public static function is_write( $sql ) {
		return (bool) preg_match( self::STATEMENT, $sql );
	}

	public static function record( $sql, array $backtrace, array $zeroed ) {
		preg_match( self::STATEMENT, $sql, $part );
		$verb = self::VERBS[ strtolower( $part[1] ) ] ?? strtolower( $part[1] );
		if ( ++self::$count > self::MOST_RECORDS ) {
			return;
		}
		$table = preg_replace( '/^(' . preg_quote( $GLOBALS['wpdb']->prefix, '/' ) . '|' . preg_quote( Site::$config['table_prefix'], '/' ) . ')/', '', $part[2] );
		$data  = array(
			'verb'   => $verb,
			'table'  => $table,
			'key'    => self::key( $sql ),
			'query'  => substr( $sql, 0, self::longest_query() ),
			'rows'   => preg_match( '/^(insert|update|delete)$/i', $part[1] ) ? (int) $GLOBALS['wpdb']->rows_affected : 1,
			'id'     => 'insert' === $verb ? self::last_id() : 0,
			'sqlite' => $GLOBALS['wpdb'] instanceof \WP_SQLite_DB,
			'ours'   => in_array( dirname( __DIR__ ) . '/calls/page.php', array_column( $backtrace, 'file' ), true ),
		);
		if ( ! empty( Site::$config['probe']['audit'] ) ) {
			$data += array( 'altered' => self::altered_columns(), 'zeroed' => $zeroed );
		}
		Journal::write( 'write', $data, '', array_slice( Journal::stack( $backtrace ), 0, 16 ) );
	}

	/** The text columns whose words $wpdb is about to make into a number. */
	public static function zeroed_columns() {
		$calls   = array_column( wp_list_filter( debug_backtrace( 0, 8 ), array( 'class' => 'wpdb' ) ), 'args', 'function' );
		$columns = array();
		// By now it has paired each value with its format.
		list( $table, $fields ) = $calls['_insert_replace_helper'] ?? $calls['update'] ?? array( '', array() );
		foreach ( $fields as $column => $field ) {
			$type     = $GLOBALS['wpdb']->col_meta[ strtolower( $table ) ][ strtolower( $column ) ]->Type ?? '';
			$is_words = is_string( $field['value'] ?? null ) && preg_match( '/^[A-Za-z]/', $field['value'] );
			if ( $is_words && in_array( $field['format'], array( '%d', '%f' ), true ) && preg_match( '/char|text|enum/', $type ) ) {
				$columns[] = (string) $column;
			}
		}
		return $columns;
	}

	/** $wpdb forgets it as soon as it prepares the next insert, such as that of the row's first part. */
	private static function last_id() {
		$link = $GLOBALS['wpdb']->dbh;
		try {
			return (int) ( $GLOBALS['wpdb']->insert_id ?: ( $link instanceof \mysqli ? @$link->insert_id : $link->lastInsertId() ) );
		} catch ( \Error $closed ) {
			return 0;
		}
	}

	/** WordPress turns strict mode off, so MySQL changes a value that does not fit, and only warns. */
	private static function altered_columns() {
		$link    = $GLOBALS['wpdb']->dbh;
		$columns = array();
		try {
			$warning = $link instanceof \mysqli && @$link->warning_count ? $link->get_warnings() : false;
		} catch ( \Error $closed ) {
			return $columns;
		}
		for ( ; $warning; $warning = $warning->next() ? $warning : false ) {
			if ( preg_match( "/^(?:Data truncated|Out of range value) for column '(\w+)'/", $warning->message, $found ) ) {
				$columns[] = $found[1];
			}
		}
		return $columns;
	}

	/** The audit looks for what it typed in what a form stored. */
	private static function longest_query() {
		return empty( Site::$config['probe']['audit'] ) || self::$count > 40 ? 2000 : 30000;
	}

	/** The option's name or the meta key, from the statements that WordPress itself writes. */
	private static function key( $sql ) {
		$name = "'((?:[^'\\\\]|\\\\.){0,255})'";
		if ( preg_match( "/.*`?(?:option_name|meta_key)`? = $name/s", substr( $sql, -600 ), $found )
			|| preg_match( "/\\(`option_name`,[^)]*\\) VALUES \\($name/", substr( $sql, 0, 600 ), $found )
			|| preg_match( "/\\(`\\w+_id`, `meta_key`,[^)]*\\) VALUES \\('?\\d+'?, $name/", substr( $sql, 0, 600 ), $found ) ) {
			return stripslashes( $found[1] );
		}
		return '';
	}
}
