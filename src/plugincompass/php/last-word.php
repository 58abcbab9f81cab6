<?php
/**
 * Runs code after all of a request's own, even when an output buffer's callback has failed.
 *
 * PHP closes streams later than it runs shutdown functions, destructors and those callbacks.
 */

namespace PluginCompass;

final class LastWord {
	/** Set by PHP. */
	public $context;

	private static $callback;
	private static $stream;

	public static function await( callable $callback ) {
		self::$callback = $callback;
		stream_wrapper_register( 'plugincompass', self::class );
		self::$stream = fopen( 'plugincompass://', 'r' );
	}

	public function stream_open() {
		return true;
	}

	public function stream_close() {
		( self::$callback )();
	}
}
