<?php
/**
 * The statements that would make a site's stored routines and events again.
 */

namespace PluginCompass\Checkpoints;

/** Gives each one's SQL mode and statement, under its kind and quoted name. */
function read_programs( Connection $database, $prefix ) {
	$programs = array();
	$listings = array(
		'SELECT routine_type, routine_name FROM information_schema.routines WHERE routine_schema = DATABASE()',
		"SELECT 'EVENT', event_name FROM information_schema.events WHERE event_schema = DATABASE()",
	);
	foreach ( $listings as $listing ) {
		try {
			$rows = $database->rows( $listing );
		} catch ( \mysqli_sql_exception $error ) {
			// A server whose system tables are out of date can neither list nor make them.
			continue;
		}
		foreach ( $rows as list( $kind, $name ) ) {
			if ( 0 === strncmp( $name, $prefix, strlen( $prefix ) ) ) {
				$program              = "$kind " . Connection::name( $name );
				$shown                = $database->rows( "SHOW CREATE $program" )[0];
				$programs[ $program ] = array( $shown[1], without_definer( $shown[ 'EVENT' === $kind ? 3 : 2 ] ) );
			}
		}
	}
	return $programs;
}
