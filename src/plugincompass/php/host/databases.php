<?php
/**
 * A database for each lane, on a host whose account may make them. Without them, sites use the host's.
 */

namespace PluginCompass\Host;

final class Databases {
	/** This run's database and its lock, once it has made a site. */
	public static $held;

	public static function file() {
		return Home::$private . '/databases.php';
	}

	/** `names` has all that teardown must look for, and `ready` those that sites may use. */
	public static function record() {
		return ( Home::$private ? read_record( self::file() ) : null ) ?: array( 'names' => array(), 'ready' => array() );
	}

	public static function save( array $names, array $ready ) {
		write_file( self::file(), GUARD . json_encode( compact( 'names', 'ready' ) ), 0600 );
	}

	/** It starts with the host's own name, as the grants of shared hosts require. */
	public static function new_name() {
		return substr( DB_NAME, 0, 48 ) . '_pc' . bin2hex( random_bytes( 6 ) );
	}

	/** How many sites each one holds. Kept sites outlast their runs. */
	public static function sites_in( array $names ) {
		$counts = array_fill_keys( $names, 0 );
		foreach ( site_folders() as $folder ) {
			$name = read_record( "$folder/site.php" )['lane_database'] ?? '';
			isset( $counts[ $name ] ) && ++$counts[ $name ];
		}
		return $counts;
	}

	/** The emptiest one that no other run has, or null. With more runs than databases, some share. */
	public static function claim() {
		if ( ! self::$held && $names = self::record()['ready'] ) {
			$counts = self::sites_in( $names );
			asort( $counts );
			foreach ( array_keys( $counts ) as $name ) {
				if ( $lock = try_lock( Lanes::folder() . '/database-' . md5( $name ) ) ) {
					break;
				}
			}
			self::$held = array( $lock ? $name : array_keys( $counts )[0], $lock );
		}
		return self::$held[0] ?? null;
	}
}

function database_of( array $site ) {
	return $site['lane_database'] ?? DB_NAME;
}

/** Moves a site that is about to be cloned to its lane's database, where it is no subsite of the host. */
function with_lane_database( array $site ) {
	$name = Databases::claim();
	return $name ? array( 'lane_database' => $name, 'subsite' => false, 'table_prefix' => 'pc' . bin2hex( random_bytes( 4 ) ) . '_' ) + $site : $site;
}

/** Once its last site is gone, drops what plugins made there through connections of their own. */
function empty_database_in_steps( $name ) {
	// Listed first: a new site's record is written before its tables, so none of them can be here.
	$drops = drops_under( $name, '' );
	if ( $drops && ! Databases::sites_in( array( $name ) )[ $name ] ) {
		yield from sql_in_steps( $drops );
	}
}

/** How many there are, and whether the account seems to be allowed more. It changes nothing. */
function op_lane_databases() {
	try {
		// The server checks the grant before it looks for the database.
		sql( 'DROP DATABASE IF EXISTS ' . quoted_name( Databases::new_name() ) );
		$is_allowed = true;
	} catch ( \mysqli_sql_exception $error ) {
		$is_allowed = false;
	}
	return array( 'count' => count( Databases::record()['ready'] ), 'is_allowed' => $is_allowed );
}

/** Makes those that are missing. Gives how many it made, and the server's refusal, if any. */
function op_make_lane_databases( array $request ) {
	$names = Databases::record()['names'];
	while ( count( $names ) < $request['count'] ) {
		$names[] = Databases::new_name();
	}
	$ready = array_values( array_intersect( $names, sql( 'SHOW DATABASES' ) ) );
	Databases::save( $names, $ready );
	$like   = sql( "SELECT CONCAT( 'CHARACTER SET ', @@character_set_database, ' COLLATE ', @@collation_database )" )[0];
	$answer = array( 'made' => 0, 'refusal' => null );
	try {
		foreach ( array_diff( $names, $ready ) as $name ) {
			sql( 'CREATE DATABASE ' . quoted_name( $name ) . " $like" );
			$ready[] = $name;
			++$answer['made'];
		}
	} catch ( \mysqli_sql_exception $error ) {
		$answer['refusal'] = $error->getMessage();
	}
	Databases::save( $names, $ready );
	return $answer;
}

function op_drop_lane_databases() {
	$names = Databases::record()['names'];
	$names = $names ? array_intersect( $names, sql( 'SHOW DATABASES' ) ) : array();
	foreach ( $names as $name ) {
		sql( 'DROP DATABASE IF EXISTS ' . quoted_name( $name ) );
	}
	$names && Databases::save( array(), array() );
	return count( $names );
}
