<?php
/**
 * A MySQL connection on which what is read can be written back unchanged.
 */

namespace PluginCompass\Checkpoints;

final class Connection {
	const SQL_MODE = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES';

	private $link;

	public function __construct() {
		// WordPress sets its own mode when it connects.
		mysqli_report( MYSQLI_REPORT_ERROR | MYSQLI_REPORT_STRICT );
		preg_match( '~^(\[.*\]|[^:]*)(?::(\d+))?(?::(/.*))?$~', DB_HOST, $at );
		$this->link = mysqli_init();
		$flags      = defined( 'MYSQL_CLIENT_FLAGS' ) ? MYSQL_CLIENT_FLAGS : 0;
		@$this->link->real_connect( $at[1], DB_USER, DB_PASSWORD, DB_NAME, (int) ( $at[2] ?? 0 ) ?: null, $at[3] ?? null, $flags );
		$this->link->set_charset( 'utf8mb4' );
		$this->run(
			"SET SESSION sql_mode = '" . self::SQL_MODE . "', time_zone = '+00:00', foreign_key_checks = 0, autocommit = 1,
			sql_quote_show_create = 1, sql_safe_updates = 0, lock_wait_timeout = 10, innodb_lock_wait_timeout = 10"
		);
	}

	public static function name( $name ) {
		return '`' . str_replace( '`', '``', $name ) . '`';
	}

	public function text( $value ) {
		return "'" . $this->link->real_escape_string( $value ) . "'";
	}

	public function run( $statement ) {
		$this->link->query( $statement );
	}

	public function rows( $statement ) {
		return iterator_to_array( self::rows_of( $this->link->query( $statement ) ), false );
	}

	/** Each statement's rows under its key, in one round trip, and never all in memory. */
	public function results( array $statements ) {
		$statements && $this->link->multi_query( implode( ';', $statements ) );
		foreach ( array_keys( $statements ) as $number => $key ) {
			$result = 0 === $number || $this->link->next_result() ? $this->link->use_result() : null;
			if ( $result ) {
				yield $key => self::rows_of( $result );
			}
			// An error among the rows looks like their end.
			if ( ! $result || $this->link->errno ) {
				throw new \RuntimeException( "Could not read $key: {$this->link->error}" );
			}
			$result->free();
		}
	}

	private static function rows_of( \mysqli_result $result ) {
		while ( $row = $result->fetch_row() ) {
			yield $row;
		}
	}
}
