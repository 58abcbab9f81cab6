<?php
/**
 * Shares the host's PHP workers between runs.
 *
 * A page that calls its own site needs a second worker. If runs could take them all, each would
 * wait for ever, so one is always left free and a run's request is told to come back.
 */

namespace PluginCompass;

final class Workers {
	const SECONDS_TO_TRUST_COUNT = 10;

	private static $locks = array();

	public static function admit() {
		// wp-cron.php has answered by now, and so cannot be told to come back.
		if ( Site::instruction( 'patient' ) && ! defined( 'DOING_CRON' ) && ! self::take_slot() ) {
			http_response_code( 503 );
			header( 'X-PluginCompass-Busy: 1' );
			exit;
		}
		// Held while this request runs, so that a hang can be found and stopped.
		self::lock( Site::$config['scratch'] . '/worker-' . getmypid(), LOCK_EX );
	}

	private static function lock( $file, $how ) {
		$handle = @fopen( $file, 'ce' );
		return $handle && flock( $handle, $how ) && self::$locks[] = $handle;
	}

	private static function take_slot() {
		$slots = Site::$config['slots'];
		if ( @filemtime( "$slots/count" ) < time() - self::SECONDS_TO_TRUST_COUNT ) {
			file_put_contents( $draft = "$slots/count-" . getmypid(), (string) self::pool_size() );
			rename( $draft, "$slots/count" );
		}
		$workers = (int) file_get_contents( "$slots/count" );
		for ( $slot = 1; $slot < $workers; $slot++ ) {
			if ( self::lock( "$slots/$slot", LOCK_EX | LOCK_NB ) ) {
				return true;
			}
		}
		return $workers < 2;
	}

	/** PHP-FPM's `pm.max_children` for this pool, or 0 where that cannot be read. */
	public static function pool_size() {
		$parent = explode( ' ', (string) strrchr( (string) @file_get_contents( '/proc/self/stat' ), ')' ) )[2] ?? 0;
		if ( ! preg_match( '/pool ([^\s\0]+)/', (string) @file_get_contents( '/proc/self/cmdline' ), $pool )
			|| ! preg_match( '/\((.+)\)/', (string) @file_get_contents( "/proc/$parent/cmdline" ), $main ) ) {
			return 0;
		}
		$text = (string) @file_get_contents( $main[1] );
		preg_match_all( '/^\s*include\s*=\s*"?([^"\s]+)/m', $text, $includes );
		foreach ( $includes[1] as $pattern ) {
			foreach ( glob( $pattern ) ?: array() as $file ) {
				$text .= "\n" . @file_get_contents( $file );
			}
		}
		$section = '/^\[' . preg_quote( $pool[1], '/' ) . '\](?:\n|[^\[\n].*+|\r)*/m';
		preg_match_all( $section, $text, $sections );
		preg_match_all( '/^\s*pm\.max_children\s*=\s*(\d+)/m', implode( "\n", $sections[0] ), $sizes );
		return (int) end( $sizes[1] );
	}
}
