<?php
/**
 * MySQL rows as lines of text, each one the VALUES of an INSERT.
 */

namespace PluginCompass\Checkpoints;

final class Rows {
	/** Well under any server's largest packet. */
	const LINE_BYTES = 256 * 1024;
	const BINARY     = '/blob|binary|geom|point|linestring|polygon|vector/';

	private $database;

	public function __construct( Connection $database ) {
		$this->database = $database;
	}

	/** Each table's lines by name, given the statements that make the tables. */
	public function read( array $tables ) {
		$columns = array_map( __NAMESPACE__ . '\stored_columns', $tables );
		$queries = array();
		foreach ( $columns as $table => $types ) {
			$values = array();
			foreach ( $types as $name => $type ) {
				// As text, a FLOAT is rounded to six digits, and a BIT is not a number.
				$values[] = $name . ( array( 'float' => ' + 0e0', 'bit' => ' + 0' )[ $type ] ?? '' );
			}
			$queries[ $table ] = 'SELECT ' . implode( ',', $values ) . ' FROM ' . Connection::name( $table );
		}
		foreach ( $this->database->results( $queries ) as $table => $rows ) {
			yield $table => $this->lines( $rows, array_values( $columns[ $table ] ) );
		}
	}

	public function insert( $table, $statement, iterable $lines ) {
		$columns = implode( ',', array_keys( stored_columns( $statement ) ) );
		foreach ( $lines as $line ) {
			$this->database->run( 'INSERT INTO ' . Connection::name( $table ) . " ($columns) VALUES $line" );
		}
	}

	private function lines( iterable $rows, array $types ) {
		$binary = preg_grep( self::BINARY, $types );
		$line   = '';
		foreach ( $rows as $row ) {
			foreach ( $row as $at => $value ) {
				if ( null === $value || 'bit' === $types[ $at ] ) {
					$row[ $at ] = $value ?? 'NULL';
				} else {
					$row[ $at ] = ( isset( $binary[ $at ] ) ? '_binary' : '' ) . $this->database->text( $value );
				}
			}
			$values = '(' . implode( ',', $row ) . ')';
			if ( $line && strlen( $line ) + strlen( $values ) > self::LINE_BYTES ) {
				yield $line;
				$line = '';
			}
			$line .= $line ? ",$values" : $values;
		}
		if ( $line ) {
			yield $line;
		}
	}
}
