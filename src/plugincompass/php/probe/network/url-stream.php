<?php
/**
 * Takes the place of PHP's wrappers for URLs, and makes their calls through WordPress's HTTP API.
 */

namespace PluginCompass;

final class UrlStream extends Root\Stream {
	/** PHP sets that variable for no wrapper but its own, so the deployed copy reads this global. */
	const HEADERS = '$http_response_header';

	private static $is_calling = false;

	public static function get_headers( $url, $associative = false, $context = null ) {
		if ( ! ( $reply = self::call( $url, $context ?? stream_context_get_default() ) ) ) {
			return false;
		}
		$lines = self::header_lines( $reply );
		return $associative ? array( $lines[0] ) + self::headers( $reply ) : $lines;
	}

	public function stream_open( $url ) {
		$context = $this->context ?? stream_context_get_default();
		unset( $GLOBALS[ self::HEADERS ] );
		if ( ! ( $reply = self::call( $url, $context ) ) ) {
			return false;
		}
		$GLOBALS[ self::HEADERS ] = self::header_lines( $reply );
		if ( $reply['response']['code'] >= 400 && empty( stream_context_get_options( $context )['http']['ignore_errors'] ) ) {
			return false;
		}
		$this->file = fopen( 'php://temp', 'r+' );
		fwrite( $this->file, $reply['body'] );
		return rewind( $this->file );
	}

	/** A URL is no file. But libxml asks before it loads one, which it does not of PHP's own wrapper. */
	public function url_stat() {
		$caller = debug_backtrace( DEBUG_BACKTRACE_IGNORE_ARGS, 2 )[1]['function'] ?? '';
		return preg_match( '/^(load|open|__construct|xinclude)|xml|validate/i', $caller ) ? array() : false;
	}

	private static function call( $url, $context ) {
		// A filter of the API may itself open a URL.
		if ( self::$is_calling ) {
			record_http( $url, 'GET', 'blocked' );
			return null;
		}
		$options = stream_context_get_options( $context );
		$given   = ( $options['http'] ?? array() ) + array( 'method' => 'GET', 'header' => '', 'follow_location' => 1 );
		$args    = array(
			'method'      => $given['method'],
			'headers'     => \WP_Http::processHeaders( implode( "\r\n", (array) $given['header'] ) )['headers'],
			'body'        => in_array( $given['method'], array( 'GET', 'HEAD' ), true ) ? null : $given['content'] ?? null,
			'timeout'     => $given['timeout'] ?? (float) ini_get( 'default_socket_timeout' ),
			'redirection' => $given['follow_location'] ? 20 : 0,
			'sslverify'   => $options['ssl']['verify_peer'] ?? true,
		);
		self::$is_calling = true;
		try {
			$reply = wp_remote_request( $url, $args );
		} finally {
			self::$is_calling = false;
		}
		return is_wp_error( $reply ) ? null : $reply;
	}

	/** WordPress gives their names in lower case. */
	private static function headers( array $reply ) {
		$headers = array();
		foreach ( $reply['headers'] ?? array() as $name => $values ) {
			$headers[ ucwords( $name, '-' ) ] = $values;
		}
		return $headers;
	}

	private static function header_lines( array $reply ) {
		$lines = array( "HTTP/1.1 {$reply['response']['code']} " . get_status_header_desc( $reply['response']['code'] ) );
		foreach ( self::headers( $reply ) as $name => $values ) {
			foreach ( (array) $values as $value ) {
				$lines[] = "$name: $value";
			}
		}
		return $lines;
	}
}

( static function () {
	foreach ( array_intersect( array( 'http', 'https', 'ftp', 'ftps' ), stream_get_wrappers() ) as $scheme ) {
		stream_wrapper_unregister( $scheme );
		stream_wrapper_register( $scheme, UrlStream::class, STREAM_IS_URL );
	}
} )();
