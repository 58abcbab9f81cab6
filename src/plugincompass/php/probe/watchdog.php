<?php
/**
 * Stops a request at its step's deadline, and records which code was running.
 */

namespace PluginCompass;

final class Watchdog {
	const LARGE_MEMORY = 150 * 1024 * 1024;
	/** Processor time to finish in, once the run has stopped reading an oversized page. */
	const SECONDS_UNREAD = 1;
	/** Nearly every loop fires one of these filters. A hook on `all` would cost each page a tenth more. */
	const COMMON_FILTERS = array(
		'alloptions',
		'attribute_escape',
		'clean_url',
		'esc_html',
		'get_post_metadata',
		'pre_do_shortcode_tag',
		'pre_http_request',
		'pre_render_block',
		'query',
		'the_content',
		'the_title',
		'user_has_cap',
	);

	private static $seconds;
	private static $cpu_seconds;
	private static $waited_at_start;
	private static $on_hook;
	private static $unread_since;
	private static $is_read_by_run;
	private static $sampled = false;

	public static function start() {
		// A browser or a kept site's visitor gives no deadline.
		self::$seconds         = (float) Site::instruction( 'seconds' ) ?: 60;
		self::$cpu_seconds     = (float) Site::instruction( 'cpu' ) ?: self::$seconds;
		self::$waited_at_start = self::waited_for_processor();
		self::$is_read_by_run  = 'cli' !== PHP_SAPI && Site::instruction( 'seconds' );
		// Else PHP ends output without end silently, and nothing tells where it came from.
		if ( self::$is_read_by_run ) {
			ignore_user_abort( true );
		}
		// PHP's own limit catches the loop that fires none of those; it comes second, as it gives no stack.
		if ( function_exists( 'set_time_limit' ) ) {
			set_time_limit( (int) ceil( self::$cpu_seconds + 0.2 ) );
		}
		$hooks         = 0;
		self::$on_hook = static function ( $value = null ) use ( &$hooks ) {
			++$hooks & 15 || self::look();
			return $value;
		};
		foreach ( self::COMMON_FILTERS as $filter ) {
			add_filter( $filter, self::$on_hook, PHP_INT_MIN );
		}
		if ( function_exists( 'pcntl_alarm' ) ) {
			pcntl_async_signals( true );
			pcntl_signal( SIGALRM, array( self::class, 'on_alarm' ), false );
			pcntl_alarm( (int) max( 1, self::$seconds ) );
			Lifetime::$reporters[] = static function () {
				pcntl_alarm( 0 );
				return array();
			};
		}
	}

	/** Time lost to other runs on a busy machine, which is not the plugin's. */
	private static function waited_for_processor() {
		return (int) ( explode( ' ', (string) @file_get_contents( '/proc/self/schedstat' ) )[1] ?? 0 ) / 1e9;
	}

	private static function own_seconds() {
		return Lifetime::seconds() - ( self::waited_for_processor() - self::$waited_at_start );
	}

	private static function look() {
		// Running out of memory leaves no stack either, so one is taken on the way there.
		if ( ! self::$sampled && memory_get_usage() > self::LARGE_MEMORY ) {
			self::$sampled = true;
			Journal::write( 'sample', array(), '', Journal::stack() );
		}
		if ( self::$is_read_by_run && connection_aborted() && ! self::is_download() ) {
			self::$unread_since = self::$unread_since ?? Lifetime::cpu_seconds();
			if ( Lifetime::cpu_seconds() > self::$unread_since + self::SECONDS_UNREAD ) {
				self::stop();
			}
		}
		if ( Lifetime::seconds() > self::$cpu_seconds && ( Lifetime::cpu_seconds() > self::$cpu_seconds || self::own_seconds() > self::$seconds ) ) {
			self::stop();
		}
	}

	/** A download may be of any size, so it has the step's whole time. */
	private static function is_download() {
		return (bool) preg_grep( '~^content-(disposition|length|type:(?!.*(html|json|xml)))~i', headers_list() );
	}

	public static function on_alarm() {
		$left = (int) self::$seconds - self::own_seconds();
		if ( $left < 0.2 * self::$seconds ) {
			self::stop();
		}
		pcntl_alarm( (int) ceil( $left ) );
	}

	private static function stop() {
		foreach ( self::COMMON_FILTERS as $filter ) {
			remove_filter( $filter, self::$on_hook, PHP_INT_MIN );
		}
		remove_all_actions( 'shutdown' );
		$facts = array(
			'seconds'     => Lifetime::seconds(),
			'is_flooding' => self::$is_read_by_run && connection_aborted(),
		);
		Journal::write( 'hang', $facts, '', Journal::stack() );
		headers_sent() || http_response_code( 500 );
		exit( 1 );
	}
}

Watchdog::start();
