<?php
/**
 * The site's journal: one JSON line for each thing seen or answered.
 *
 * It travels apart from the response, so nothing that a plugin prints can corrupt it.
 */

namespace PluginCompass;

require_once __DIR__ . '/root.php';

final class Journal {
	const DEEPEST_STACK = 80;
	const MOST_REPEATS  = 20;
	const MOST_FAULTS   = 200;

	public static $request = '';

	private static $repeats = array();

	public static function write( $kind, array $data = array(), $message = '', array $stack = array() ) {
		$line = json_encode(
			array(
				'kind'    => $kind,
				'request' => self::$request,
				'step'    => Site::instruction( 'step' ),
				'message' => substr( $message, 0, 20000 ),
				'stack'   => $stack,
				'data'    => (object) $data,
			),
			JSON_INVALID_UTF8_SUBSTITUTE | JSON_PARTIAL_OUTPUT_ON_ERROR | JSON_UNESCAPED_SLASHES
		);
		$file = Root\Redirection::lifted(
			static function () {
				return fopen( Site::$config['journal'], 'a' );
			}
		);
		if ( $file ) {
			flock( $file, LOCK_EX );
			// A notice of a failed write would be journalled too, and wait for this lock.
			set_error_handler( static fn() => true );
			// The leading newline ends whatever a killed writer left half written.
			if ( fwrite( $file, "\n$line\n" ) !== strlen( $line ) + 2 ) {
				// A zero byte tells the reader that the disk is full. As a hole, it needs no room.
				ftruncate( $file, fstat( $file )['size'] + 1 );
			}
			restore_error_handler();
			// At the very end of a request PHP puts off closing files, and would keep the lock.
			flock( $file, LOCK_UN );
			fclose( $file );
		}
	}

	/** A loop must not fill the disk. Each kind has its own room, so a flood of one hides no other. */
	public static function has_room_for( $kind, $key ) {
		$seen = &self::$repeats[ $kind ];
		if ( ! isset( $seen[ $key ] ) && count( $seen ?? array() ) >= self::MOST_FAULTS ) {
			return false;
		}
		$seen[ $key ] = ( $seen[ $key ] ?? 0 ) + 1;
		return $seen[ $key ] <= self::MOST_REPEATS;
	}

	public static function is_first( $kind, $key ) {
		return ! isset( self::$repeats[ $kind ][ $key ] ) && self::has_room_for( $kind, $key );
	}

	public static function backtrace() {
		return debug_backtrace( DEBUG_BACKTRACE_IGNORE_ARGS, self::DEEPEST_STACK );
	}

	/** Innermost first: the file, the line, and the function called there. */
	public static function stack( ?array $backtrace = null ) {
		$frames = array();
		foreach ( $backtrace ?? self::backtrace() as $frame ) {
			$file = $frame['file'] ?? '';
			// The probe's own frames, and the hook that called it, say nothing of the cause.
			$is_our_hook = ! $frames && preg_match( '~/wp-includes/(class-wp-hook|plugin)\.php$~', $file );
			if ( $file && ! $is_our_hook && 0 !== strpos( $file, __DIR__ . '/' ) ) {
				$frames[] = array( $file, $frame['line'] ?? 0, $frame['function'] ?? '' );
			}
		}
		return $frames;
	}
}
