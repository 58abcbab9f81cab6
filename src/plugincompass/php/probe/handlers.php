<?php
/**
 * Stands in for the functions by which a plugin takes over PHP's errors, so that they hide nothing.
 *
 * A handler or a lowered level opens a scope, which holds back the errors that it hides. If the
 * plugin closes the scope, it meant to handle them, as with `@`. If WordPress goes on while the
 * scope is open, it is a lasting one, and they are recorded.
 */

namespace PluginCompass;

/** What the deployed copy of the plugin calls in place of one of PHP's functions. */
function stand_in_for( $name, $namespace, $class ) {
	if ( $namespace && function_exists( "$namespace\\$name" ) ) {
		return "$namespace\\$name";
	}
	foreach ( array( Curl::class, Sockets::class, UrlStream::class, PlainMail::class ) as $owner ) {
		if ( method_exists( $owner, $name ) ) {
			return function_exists( $name ) ? array( $owner, $name ) : $name;
		}
	}
	Handlers::$calling_class = $class;
	return array( Handlers::class, $name );
}

final class Handlers {
	/** A bit that means nothing to PHP, and that `@` clears. It tells a lowered level from `@`. */
	const NOT_SILENCED = 1 << 20;
	const MOST_HELD    = 200;

	public static $calling_class = '';
	/** Null unless a plugin's handler is running; true once that has handed the error on to ours. */
	public static $handed_on;

	private static $handler_scopes = array();
	private static $level_scopes   = array();
	/** For each of our wrappers: the wrapper, which keeps its id taken, and the plugin's handler. */
	private static $wrapped = array();
	private static $asked_level;
	private static $real_level;

	public static function set_error_handler( $callback, $error_levels = E_ALL ) {
		$handler = self::as_closure( $callback );
		$scope   = end( self::$handler_scopes );
		// Putting the earlier handler back is another way to restore it.
		if ( $scope && $scope->before === $callback ) {
			array_pop( self::$handler_scopes );
			$scope = null;
		} else {
			$scope = self::open( self::$handler_scopes );
		}
		if ( null === $callback || __NAMESPACE__ . '\record_error' === $callback ) {
			$before = set_error_handler( __NAMESPACE__ . '\record_error' );
		} elseif ( $handler ) {
			$wrapper = static function ( $level, ...$rest ) use ( $handler, $error_levels, $scope ) {
				return self::handle( $level & $error_levels ? $handler : null, $scope, $level, ...$rest );
			};
			$before  = set_error_handler( self::remember( $wrapper, $callback ) );
		} else {
			$before = set_error_handler( $callback, $error_levels );
		}
		$before = self::unwrap( $before );
		if ( $scope ) {
			$scope->before = $before;
		}
		return $before;
	}

	public static function restore_error_handler() {
		array_pop( self::$handler_scopes );
		restore_error_handler();
		// One restore too many would remove ours.
		if ( null !== set_error_handler( __NAMESPACE__ . '\record_error' ) ) {
			restore_error_handler();
		}
		return true;
	}

	public static function set_exception_handler( $callback ) {
		$handler = self::as_closure( $callback );
		$wrapper = static function ( $exception ) use ( $handler ) {
			Lifetime::record_uncaught( $exception );
			$handler( $exception );
		};
		return self::unwrap( set_exception_handler( $handler ? self::remember( $wrapper, $callback ) : $callback ) );
	}

	public static function error_reporting( $error_level = null ) {
		$real   = error_reporting();
		$before = $real === self::$real_level ? self::$asked_level : $real;
		if ( null === $error_level ) {
			return $before;
		}
		$level = (int) $error_level;
		$scope = end( self::$level_scopes );
		// PHP ends an `@` only if it finds the level as it left it, or lower.
		$is_under_at = ! ( ( $real | $level ) & ~Lifetime::FATAL );
		$real_level  = $is_under_at ? $level : $level | self::NOT_SILENCED;
		if ( $scope && ( $scope->before === $level || $level & ~$before & E_ALL ) ) {
			array_pop( self::$level_scopes );
			$real_level = $scope->before === $level ? $scope->real_before : $real_level;
		} else {
			$scope              = self::open( self::$level_scopes );
			$scope->before      = $before;
			$scope->real_before = $real;
		}
		self::$asked_level = $level;
		self::$real_level  = $real_level;
		error_reporting( $real_level );
		return $before;
	}

	public static function ini_set( $option, $value ) {
		return (string) self::error_reporting( (int) $value );
	}

	public static function ini_get( $option ) {
		$value = ini_get( $option );
		return (string) self::$real_level === $value ? (string) self::$asked_level : $value;
	}

	/** PHP's built-in server gives these no INPUT_SERVER, as every real web server does. */
	public static function filter_input( $type, $name, $filter = FILTER_DEFAULT, $options = 0 ) {
		$is_lacking = INPUT_SERVER === $type && 'cli-server' === PHP_SAPI && isset( $_SERVER[ $name ] );
		return $is_lacking ? filter_var( wp_unslash( $_SERVER[ $name ] ), $filter, $options ) : filter_input( $type, $name, $filter, $options );
	}

	public static function is_silenced( $level ) {
		return ! ( error_reporting() & ( $level | self::NOT_SILENCED ) );
	}

	/** Records an error now, unless an open scope hides it. */
	public static function note( array $error, $handler_scope = null ) {
		$scope = $handler_scope && ! $handler_scope->is_lasting ? $handler_scope : null;
		if ( ! $scope && ! ( error_reporting() & $error['level'] ) ) {
			$scope = end( self::$level_scopes );
		}
		if ( ! $scope ) {
			return write_error( $error );
		}
		if ( count( $scope->held[ $error['level'] ] ?? array() ) < self::MOST_HELD ) {
			$scope->held[ $error['level'] ][ $error['place'] ] = $error;
		}
		return true;
	}

	private static function handle( $handler, $scope, $level, $message, $file = '', $line = 0, ...$rest ) {
		$error           = self::is_silenced( $level ) ? null : describe_error( $level, $message, $file, $line );
		self::$handed_on = false;
		// The handler may exit. If it throws, the exception is either caught or recorded.
		Lifetime::$error_in_hand = $error;
		try {
			$result     = $handler ? $handler( $level, $message, $file, $line, ...$rest ) : false;
			$is_handled = false !== $result && ! self::$handed_on;
		} finally {
			self::$handed_on         = null;
			Lifetime::$error_in_hand = null;
		}
		if ( $error && ( false !== $result || ! ( $level & Lifetime::FATAL ) ) ) {
			self::note( $error, $is_handled ? $scope : null );
		}
		return $result;
	}

	private static function open( array &$scopes ) {
		add_action( 'all', array( self::class, 'on_hook' ) );
		$scopes[] = (object) array(
			'before'     => false,
			'held'       => array(),
			'is_lasting' => false,
		);
		return end( $scopes );
	}

	public static function on_hook() {
		if ( self::$handler_scopes || self::$level_scopes ) {
			foreach ( debug_backtrace( DEBUG_BACKTRACE_IGNORE_ARGS ) as $frame ) {
				if ( is_plugin_file( $frame['file'] ?? '' ) ) {
					return;
				}
			}
			self::make_scopes_lasting();
		}
	}

	public static function make_scopes_lasting() {
		foreach ( array_merge( self::$handler_scopes, self::$level_scopes ) as $scope ) {
			$scope->is_lasting = true;
			foreach ( $scope->held as $errors ) {
				array_map( __NAMESPACE__ . '\write_error', $errors );
			}
			$scope->held = array();
		}
		self::$handler_scopes = array();
		self::$level_scopes   = array();
	}

	/** Made as the calling class, since a handler can be a private method. */
	private static function as_closure( $callback ) {
		$convert = static function () use ( $callback ) {
			return is_callable( $callback ) ? \Closure::fromCallable( $callback ) : null;
		};
		return \Closure::bind( $convert, null, self::$calling_class ?: null )();
	}

	private static function remember( $wrapper, $callback ) {
		self::$wrapped[ spl_object_id( $wrapper ) ] = array( $wrapper, $callback );
		return $wrapper;
	}

	private static function unwrap( $handler ) {
		return is_object( $handler ) ? self::$wrapped[ spl_object_id( $handler ) ][1] ?? $handler : $handler;
	}
}

Lifetime::$reporters[] = static function () {
	Handlers::make_scopes_lasting();
	Lifetime::$error_in_hand && write_error( Lifetime::$error_in_hand );
	return array();
};
