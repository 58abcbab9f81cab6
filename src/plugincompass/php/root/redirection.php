<?php
/**
 * Takes the place of PHP's wrapper for files, so that no code changes a file that sites share.
 */

namespace PluginCompass\Root;

final class Redirection extends Stream {
	/** PHP's STREAM_OPEN_FOR_INCLUDE, which has no constant. */
	const FOR_INCLUDE = 128;

	private static $is_on  = false;
	private static $reason = '';

	public static function start() {
		if ( ! self::$is_on ) {
			stream_wrapper_unregister( 'file' );
			self::$is_on = stream_wrapper_register( 'file', self::class );
		}
	}

	public static function stop() {
		if ( self::$is_on ) {
			self::$is_on = false;
			// A plugin's library may have restored it already.
			@stream_wrapper_restore( 'file' );
		}
	}

	/** Does the work with PHP's own wrapper. */
	public static function lifted( callable $work ) {
		$was_on = self::$is_on;
		self::stop();
		try {
			return $work();
		} finally {
			$was_on && self::start();
		}
	}

	/** PHP says only that our method failed, where it would have said why. */
	public static function with_reason( $message ) {
		return str_replace( array( '"' . self::class . '::stream_open" call failed', '"' . self::class . '::dir_opendir" call failed' ), self::$reason, $message );
	}

	/** For work whose failure PHP itself reports to the caller. */
	private static function quietly( callable $work ) {
		set_error_handler(
			static function ( $level, $message ) {
				self::$reason = preg_replace( '/^.*: /s', '', $message );
			}
		);
		try {
			return self::lifted( $work );
		} finally {
			restore_error_handler();
		}
	}

	public function stream_open( $path, $mode, $options, &$opened_path ) {
		$this->file = self::quietly(
			function () use ( $path, $mode, $options, &$opened_path ) {
				$place = new Overlay( $path );
				$file  = strpbrk( $mode, 'waxc+' ) ? $place->to_write() : $place->to_read();
				if ( $options & self::FOR_INCLUDE ) {
					$opened_path = realpath( $file ) ?: $file;
					// OPcache would file this site's code under a path that other sites ask for too.
					$this->hides_date = $file !== $path && realpath( $path ) !== $opened_path;
					$this->hides_date && function_exists( 'opcache_invalidate' ) && opcache_invalidate( $file, true );
				}
				return $options & self::FOR_INCLUDE && is_dir( $file ) ? false : fopen( $file, $mode );
			}
		);
		'r' === $mode[0] || clearstatcache();
		return $this->file ? ( $options & self::FOR_INCLUDE ? true : $this->opened( $mode ) ) : false;
	}

	public function dir_opendir( $path ) {
		$this->names = self::quietly(
			static function () use ( $path ) {
				return ( new Overlay( $path ) )->names();
			}
		);
		return false !== $this->names;
	}

	public function url_stat( $path, $flags ) {
		return self::quietly(
			static function () use ( $path, $flags ) {
				$of_link = (bool) ( $flags & STREAM_URL_STAT_LINK );
				return ( new Overlay( $path, ! $of_link ) )->stat( $of_link );
			}
		);
	}

	public function stream_metadata( $path, $option, $value ) {
		return self::lifted(
			static function () use ( $path, $option, $value ) {
				$file = ( new Overlay( $path ) )->to_own();
				clearstatcache();
				switch ( $option ) {
					case STREAM_META_TOUCH:
						return touch( $file, ...$value );
					case STREAM_META_ACCESS:
						return chmod( $file, $value );
					case STREAM_META_OWNER:
					case STREAM_META_OWNER_NAME:
						return chown( $file, $value );
					default:
						return chgrp( $file, $value );
				}
			}
		);
	}

	public function unlink( $path ) {
		return self::lifted(
			static function () use ( $path ) {
				$place = new Overlay( $path, false );
				return unlink( $place->to_write() ) && $place->hide();
			}
		);
	}

	public function rename( $from, $to ) {
		return self::lifted(
			static function () use ( $from, $to ) {
				$place = new Overlay( $from, false );
				return ! $place->is_shared_folder() && rename( $place->to_write(), ( new Overlay( $to, false ) )->to_write() ) && $place->hide();
			}
		);
	}

	public function mkdir( $path, $mode, $options ) {
		return self::lifted(
			static function () use ( $path, $mode, $options ) {
				return mkdir( ( new Overlay( $path ) )->to_write(), $mode, (bool) ( $options & STREAM_MKDIR_RECURSIVE ) );
			}
		);
	}

	public function rmdir( $path ) {
		return self::lifted(
			static function () use ( $path ) {
				$place    = new Overlay( $path, false );
				$is_empty = ! $place->is_shared_folder() || ! array_diff( $place->names(), array( '.', '..' ) );
				return $is_empty && rmdir( $place->to_write() ) && $place->hide();
			}
		);
	}
}
