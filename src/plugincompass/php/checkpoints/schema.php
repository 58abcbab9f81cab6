<?php
/**
 * The statements that would make a site's MySQL tables, views and triggers again.
 */

namespace PluginCompass\Checkpoints;

require_once __DIR__ . '/programs.php';

/** Gives `tables`, `views` and `programs` by name, and `triggers` by table and name, in the order of firing. */
function read_schema( Connection $database, $prefix ) {
	$schema = array( 'tables' => array(), 'views' => array(), 'triggers' => array(), 'programs' => read_programs( $database, $prefix ) );
	// Unescaped, wp_7_% would match wp_70_posts too. LIKE may also ignore case, so names are checked again.
	$like      = 'LIKE ' . $database->text( addcslashes( $prefix, '_%\\' ) . '%' );
	$questions = array();
	$kinds     = array();
	foreach ( $database->rows( "SHOW FULL TABLES $like" ) as list( $name, $type ) ) {
		if ( 'SEQUENCE' !== $type && 0 === strncmp( $name, $prefix, strlen( $prefix ) ) ) {
			$kinds[ $name ]     = 'VIEW' === $type ? 'views' : 'tables';
			$questions[ $name ] = 'SHOW CREATE TABLE ' . Connection::name( $name );
		}
	}
	foreach ( $database->results( $questions ) as $name => $rows ) {
		$schema[ $kinds[ $name ] ][ $name ] = without_definer( iterator_to_array( $rows )[0][1] );
	}
	foreach ( $database->rows( "SHOW TRIGGERS $like" ) as list( $name, , $table ) ) {
		if ( isset( $kinds[ $table ] ) ) {
			list( , $mode, $statement )            = $database->rows( 'SHOW CREATE TRIGGER ' . Connection::name( $name ) )[0];
			$schema['triggers'][ $table ][ $name ] = array( $mode, without_definer( $statement ) );
		}
	}
	return $schema;
}

/** Naming a definer can take a privilege that the site's user lacks. */
function without_definer( $statement ) {
	return preg_replace( '/^(CREATE (?:ALGORITHM=\w+ )?)DEFINER=(?:`[^`]*+`|@)*+ /', '$1', $statement );
}

/** A table's statement without its AUTO_INCREMENT counter, and that counter. */
function split_counter( $statement ) {
	$pattern = '/^(\) ENGINE=\w+) AUTO_INCREMENT=(\d+)/m';
	return array( preg_replace( $pattern, '$1', $statement ), preg_match( $pattern, $statement, $found ) ? $found[2] : '1' );
}

/** The types of a table's columns by quoted name, but for those that the server computes. */
function stored_columns( $statement ) {
	preg_match_all( '/^  (`(?:[^`]|``)++`) (\w+)(.*)/m', $statement, $lines, PREG_SET_ORDER );
	$columns = array();
	foreach ( $lines as list( , $name, $type, $rest ) ) {
		// A comment or a default may hold any words.
		if ( false === strpos( preg_replace( "/'(?:[^'\\\\]++|\\\\.)*+'/", '', $rest ), ' GENERATED ALWAYS AS ' ) ) {
			$columns[ $name ] = $type;
		}
	}
	return $columns;
}
