<?php
/**
 * A site's MySQL tables, views, triggers, routines and events, as a dump that is compared table by table.
 *
 * The rows themselves are compared: CHECKSUM TABLE is a sum of CRCs, which can miss a change.
 */

namespace PluginCompass\Checkpoints;

require_once __DIR__ . '/connection.php';
require_once __DIR__ . '/schema.php';
require_once __DIR__ . '/rows.php';

final class Mysql {
	private $store;
	private $prefix;
	private $database;
	private $rows;
	/** A request often saves one checkpoint and restores another, and need not read the tables twice. */
	private $just_saved;

	public function __construct( Store $store, $prefix ) {
		$this->store    = $store;
		$this->prefix   = $prefix;
		$this->database = new Connection();
		$this->rows     = new Rows( $this->database );
	}

	public function save() {
		$saved = read_schema( $this->database, $this->prefix ) + array( 'digests' => array() );
		foreach ( $this->rows->read( $saved['tables'] ) as $table => $lines ) {
			$saved['digests'][ $table ] = $this->store->keep_lines( $lines );
		}
		$this->just_saved = $saved;
		return $saved;
	}

	/** Gives the tables and views that had changed. */
	public function restore( array $saved ) {
		$now      = $this->just_saved ?? read_schema( $this->database, $this->prefix );
		$views    = self::differing( $saved['views'], $now['views'] );
		$reshaped = self::differing( self::shapes( $saved['tables'] ), self::shapes( $now['tables'] ) );
		$digests  = $now['digests'] ?? $this->digests( array_diff_key( $saved['tables'], $reshaped ) );
		$refilled = array_intersect_key( $reshaped + self::differing( $saved['digests'], $digests ), $saved['tables'] );

		$recounted = array_diff_key( self::differing( $saved['tables'], $now['tables'] ), $reshaped );
		// No session can turn triggers off, so they are away while their table is filled.
		$disarmed = $reshaped + $refilled + self::differing( $saved['triggers'], $now['triggers'] );
		// A kept site's checkpoint may be from a version that saved none.
		$saved   += array( 'programs' => $now['programs'] );
		$programs = self::differing( $saved['programs'], $now['programs'] );

		foreach ( array_keys( array_intersect_key( $now['programs'], $programs ) ) as $program ) {
			$this->database->run( "DROP $program" );
		}
		foreach ( array_intersect_key( $now['triggers'], $disarmed ) as $triggers ) {
			$this->drop( 'TRIGGER', $triggers );
		}
		$this->drop( 'VIEW', array_intersect_key( $now['views'], $views ) );
		$this->drop( 'TABLE', array_intersect_key( $now['tables'], $reshaped ) );
		array_map( array( $this->database, 'run' ), array_intersect_key( $saved['tables'], $reshaped ) );
		$this->refill( array_intersect_key( $saved['tables'], $refilled ), $saved['digests'] );
		foreach ( array_intersect_key( $saved['tables'], $recounted ) as $table => $statement ) {
			$this->database->run( 'ALTER TABLE ' . Connection::name( $table ) . ' AUTO_INCREMENT = ' . split_counter( $statement )[1] );
		}
		$this->create_in_own_modes( array_intersect_key( $saved['programs'], $programs ) );
		$this->create_views( array_intersect_key( $saved['views'], $views ) );
		array_map( array( $this, 'create_in_own_modes' ), array_intersect_key( $saved['triggers'], $disarmed ) );
		return array_keys( $disarmed + $recounted + $views + $programs );
	}

	private function digests( array $tables ) {
		$digests = array();
		foreach ( $this->rows->read( $tables ) as $table => $lines ) {
			$digests[ $table ] = Store::digest_of_lines( $lines );
		}
		return $digests;
	}

	private static function shapes( array $tables ) {
		return array_map(
			static function ( $statement ) {
				return split_counter( $statement )[0];
			},
			$tables
		);
	}

	/** As keys, the names that only one side has, or that the sides define differently. */
	private static function differing( array $saved, array $now ) {
		$names = array();
		foreach ( array_keys( $saved + $now ) as $name ) {
			if ( ( $saved[ $name ] ?? null ) !== ( $now[ $name ] ?? null ) ) {
				$names[ $name ] = true;
			}
		}
		return $names;
	}

	private function drop( $kind, array $by_name ) {
		foreach ( array_keys( $by_name ) as $name ) {
			$this->database->run( "DROP $kind " . Connection::name( $name ) );
		}
	}

	/** One transaction waits for the disk once, which TRUNCATE would do for each table. */
	private function refill( array $tables, array $digests ) {
		$this->database->run( 'START TRANSACTION' );
		foreach ( $tables as $table => $statement ) {
			$this->database->run( 'DELETE FROM ' . Connection::name( $table ) );
			$this->rows->insert( $table, $statement, $this->store->lines( $digests[ $table ] ) );
		}
		$this->database->run( 'COMMIT' );
	}

	/** A view may need another, so those that fail are tried again while any succeeds. */
	private function create_views( array $views ) {
		while ( $count = count( $views ) ) {
			foreach ( $views as $name => $statement ) {
				try {
					$this->database->run( $statement );
					unset( $views[ $name ] );
				} catch ( \mysqli_sql_exception $error ) {
					$refusal = $error;
				}
			}
			if ( count( $views ) === $count ) {
				throw $refusal;
			}
		}
	}

	private function create_in_own_modes( array $definitions ) {
		foreach ( $definitions as list( $mode, $statement ) ) {
			$this->database->run( "SET SESSION sql_mode = '$mode'" );
			$this->database->run( $statement );
			$this->database->run( "SET SESSION sql_mode = '" . Connection::SQL_MODE . "'" );
		}
	}
}
