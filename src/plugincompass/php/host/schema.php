<?php
/**
 * Copying and dropping all that a site has in a database: tables, views, triggers, routines and events.
 */

namespace PluginCompass\Host;

use PluginCompass\Checkpoints;

/** What CREATE TABLE LIKE would lose. The template's events are dropped, or they would change it. */
function seal_schema( array $site ) {
	require_once $site['code_dir'] . '/checkpoints/connection.php';
	require_once $site['code_dir'] . '/checkpoints/schema.php';
	$database = new Checkpoints\Connection();
	$schema   = Checkpoints\read_schema( $database, $site['table_prefix'] );
	foreach ( preg_grep( '/^EVENT /', array_keys( $schema['programs'] ) ) as $event ) {
		$database->run( "DROP $event" );
	}
	$others = array_values( $schema['programs'] );
	foreach ( $schema['views'] as $statement ) {
		$others[] = array( '', $statement );
	}
	foreach ( $schema['triggers'] as $triggers ) {
		$others = array_merge( $others, array_values( $triggers ) );
	}
	return array( 'constrained' => preg_grep( '/^  CONSTRAINT /m', $schema['tables'] ), 'others' => $others );
}

function copy_schema_in_steps( array $template, array $site ) {
	$old      = $template['table_prefix'];
	$database = database_of( $site );
	$own      = static function ( $text ) use ( $old, $site ) {
		$text = preg_replace( '/(?<![\w`])`?' . preg_quote( DB_NAME, '/' ) . "`?\\.(?=`?$old)/", '', $text );
		return str_replace( $old, $site['table_prefix'], $text );
	};
	foreach ( $template['tables'] as $table ) {
		$source = quoted_name( DB_NAME ) . '.' . quoted_name( $table );
		$copy   = quoted_name( $database ) . '.' . quoted_name( $own( $table ) );
		if ( isset( $template['schema']['constrained'][ $table ] ) ) {
			define_in( $database, '', $own( $template['schema']['constrained'][ $table ] ) );
		} else {
			sql( "CREATE TABLE $copy LIKE $source" );
		}
		sql( "INSERT INTO $copy SELECT * FROM $source" );
		yield BUSY;
	}
	// WordPress puts the prefix in the names of roles and capabilities.
	foreach ( array( 'options' => 'option_name', 'usermeta' => 'meta_key' ) as $table => $column ) {
		$copy = quoted_name( $database ) . '.' . quoted_name( $site['table_prefix'] . $table );
		sql( "UPDATE $copy SET $column = REPLACE( $column, ?, ? ) WHERE INSTR( $column, ? )", $old, $site['table_prefix'], $old );
	}
	// Last, so that no trigger fires for the copy. A view may need another, so failures are tried again.
	$waiting = $template['schema']['others'] ?? array();
	while ( $count = count( $waiting ) ) {
		foreach ( $waiting as $number => list( $mode, $statement ) ) {
			try {
				define_in( $database, $mode, $own( $statement ) );
				unset( $waiting[ $number ] );
			} catch ( \mysqli_sql_exception $error ) {
				$refusal = $error;
			}
		}
		if ( count( $waiting ) === $count ) {
			throw $refusal;
		}
	}
}

/** Runs a statement that the server has shown, and leaves the shared connection as it was. */
function define_in( $database, $mode, $statement ) {
	Home::database()->select_db( $database );
	try {
		sql( "SET SESSION time_zone = '+00:00', sql_mode = ?", $mode );
		sql( $statement );
	} finally {
		sql( "SET SESSION time_zone = DEFAULT, sql_mode = ''" );
		Home::database()->select_db( DB_NAME );
	}
}

/** The statements that drop everything under a prefix. Triggers and constraints go with their tables. */
function drops_under( $database, $prefix ) {
	$listings = array(
		// First, since one may be writing to the tables.
		'event'   => "'EVENT'",
		'routine' => 'routine_type',
		'table'   => "IF( table_type = 'VIEW', 'VIEW', 'TABLE' )",
	);
	$drops    = array();
	foreach ( $listings as $what => $kind ) {
		$query = "SELECT CONCAT( $kind, ':', {$what}_name ) FROM information_schema.{$what}s WHERE {$what}_schema = ? AND {$what}_name LIKE ?";
		try {
			$found = sql( $query, $database, addcslashes( $prefix, '_%\\' ) . '%' );
		} catch ( \mysqli_sql_exception $error ) {
			// A server whose system tables are out of date can neither list nor make routines and events.
			if ( 'table' === $what ) {
				throw $error;
			}
			continue;
		}
		foreach ( $found as $entry ) {
			list( $kind, $name ) = explode( ':', $entry, 2 );
			$drops[]             = "DROP $kind IF EXISTS " . quoted_name( $database ) . '.' . quoted_name( $name );
		}
	}
	return $drops;
}

function sql_in_steps( array $statements ) {
	foreach ( $statements as $statement ) {
		sql( $statement );
		yield BUSY;
	}
}
