<?php
/**
 * Lanes for all of a host's clients: each run locks a numbered ticket, and goes when few enough
 * live tickets are older than its own.
 */

namespace PluginCompass\Host;

final class Lanes {
	private static $ticket;
	private static $lock;

	public static function folder() {
		return make_folder( Home::$private . '/lanes', 0711 );
	}

	public static function join() {
		$counter = fopen( self::folder() . '/counter', 'c+e' );
		flock( $counter, LOCK_EX );
		$number = sprintf( '%015d', (int) fgets( $counter ) + 1 );
		rewind( $counter );
		fwrite( $counter, $number );
		// Locked before it gets its name, or another run would take it for a dead one.
		self::$lock   = try_lock( self::folder() . '/draft' );
		self::$ticket = "$number.ticket";
		rename( self::folder() . '/draft', self::folder() . '/' . self::$ticket );
	}

	/** The live tickets before ours, or all of them. Those of killed runs are cleared away. */
	public static function ahead() {
		$count = 0;
		foreach ( preg_grep( '/\.ticket$/', entries( self::folder() ) ) as $name ) {
			$file = self::folder() . "/$name";
			if ( ! self::$ticket || strcmp( $name, self::$ticket ) < 0 ) {
				try_lock( $file, LOCK_SH, 're' ) ? @unlink( $file ) : $count += (int) file_exists( $file );
			}
		}
		return $count;
	}

	public static function leave() {
		Databases::$held = null;

		$had_one = (bool) self::$ticket;
		$had_one && @unlink( self::folder() . '/' . self::$ticket );
		self::$ticket = null;
		self::$lock   = null;
		return $had_one;
	}
}

/** Two where the system does not say. */
function processor_cores() {
	return preg_match_all( '/^processor\s*:/m', (string) @file_get_contents( '/proc/cpuinfo' ) ) ?: 2;
}

/** Gives the ready templates and whether the host is crowded, or the place in the queue at which time ran out. */
function op_lane( array $request ) {
	if ( ! Home::$private ) {
		return null;
	}
	Lanes::join();
	$give_up  = microtime( true ) + $request['seconds'];
	$reported = 0;
	while ( ( $place = ( $ahead = Lanes::ahead() ) + 1 - $request['lanes'] ) > 0 ) {
		if ( $place !== $reported ) {
			Agent::send( array( 'queued' => $reported = $place ) );
		}
		if ( microtime( true ) >= $give_up ) {
			Lanes::leave();
			return compact( 'place' );
		}
		$look_again = min( microtime( true ) + min( 0.03 * $place, 1 ), $give_up );
		while ( microtime( true ) < $look_again ) {
			yield;
		}
	}
	return array( 'templates' => ready_templates(), 'is_crowded' => $ahead >= processor_cores() );
}

function op_tickets() {
	return Home::$private ? Lanes::ahead() : 0;
}
