<?php
/**
 * Stands in for the functions that open a connection or look up a name.
 */

namespace PluginCompass;

final class Sockets {
	const REFUSED = 111;
	/** What every public name resolves to. It is reserved for benchmarks, and nothing connects to it. */
	const SOME_ADDRESS = '198.18.0.1';

	public static function stream_socket_client( $address, &$error_code = null, &$error_message = null, $timeout = null, $flags = STREAM_CLIENT_CONNECT, $context = null ) {
		$url     = strpos( (string) $address, '://' ) ? $address : "tcp://$address";
		$timeout = $timeout ?? (float) ini_get( 'default_socket_timeout' );
		$context = $context ?? stream_context_get_default();
		$route   = self::route( $url, ! preg_match( '/^(udp|udg|unix):/', $url ) );
		if ( 'direct' === $route ) {
			return stream_socket_client( $address, $error_code, $error_message, $timeout, $flags, $context );
		}
		$stream                         = $route ? self::tunnel( $url, $timeout, $context ) : false;
		[ $error_code, $error_message ] = $stream ? array( 0, '' ) : array( self::REFUSED, $route ? 'Connection refused' : BLOCKED );
		return $stream;
	}

	public static function fsockopen( $hostname, $port = -1, &$error_code = null, &$error_message = null, $timeout = null ) {
		return self::stream_socket_client( $port > 0 ? "$hostname:$port" : $hostname, $error_code, $error_message, $timeout );
	}

	public static function pfsockopen( $hostname, $port = -1, &$error_code = null, &$error_message = null, $timeout = null ) {
		return self::fsockopen( $hostname, $port, $error_code, $error_message, $timeout );
	}

	public static function socket_connect( $socket, $address, $port = 0 ) {
		return self::route( "tcp://$address:$port" ) && socket_connect( $socket, $address, $port );
	}

	public static function socket_sendto( $socket, $data, $length, $flags, $address, $port = 0 ) {
		return self::route( "udp://$address:$port" ) ? socket_sendto( $socket, $data, $length, $flags, $address, $port ) : false;
	}

	public static function ftp_connect( $hostname, $port = 21, $timeout = 90 ) {
		return self::route( "ftp://$hostname:$port" ) ? ftp_connect( $hostname, $port, $timeout ) : false;
	}

	public static function ftp_ssl_connect( $hostname, $port = 21, $timeout = 90 ) {
		return self::route( "ftps://$hostname:$port" ) ? ftp_ssl_connect( $hostname, $port, $timeout ) : false;
	}

	/** Plugins check an address before they store or call it, and must not fail that for want of DNS. */
	public static function gethostbyname( $hostname ) {
		return self::is_public_name( $hostname ) ? self::SOME_ADDRESS : gethostbyname( $hostname );
	}

	public static function checkdnsrr( $hostname, $type = 'MX' ) {
		return self::is_public_name( $hostname );
	}

	public static function dns_check_record( $hostname, $type = 'MX' ) {
		return self::is_public_name( $hostname );
	}

	public static function wp_http_validate_url( $url ) {
		$host = is_string( $url ) ? (string) parse_url( $url, PHP_URL_HOST ) : '';
		if ( ! self::is_public_name( $host ) ) {
			return is_string( $url ) && is_allowed_url( $url ) ? $url : \wp_http_validate_url( $url );
		}
		// WordPress refuses all reserved addresses, so it is asked about one that is in use.
		return \wp_http_validate_url( substr_replace( $url, '1.1.1.1', strpos( $url, $host ), strlen( $host ) ) ) ? $url : false;
	}

	private static function is_public_name( $name ) {
		$is_own = parse_url( Site::$config['url'], PHP_URL_HOST ) === $name;
		return ! $is_own && preg_match( '/^([\w-]+\.)+(?!(invalid|test|local|localhost|example)\.?$)[a-z][\w-]+\.?$/iD', (string) $name );
	}

	/** Records the connection, and gives `direct`, `proxy`, or null if it is blocked. */
	private static function route( $url, $can_tunnel = false ) {
		$site  = Site::$config['url'];
		$route = null;
		if ( parse_url( $url, PHP_URL_HOST ) === parse_url( $site, PHP_URL_HOST ) && port_of( $url ) === port_of( $site ) ) {
			$route = 'direct';
		} elseif ( is_allowed_url( $url ) ) {
			$route = empty( Site::$config['proxy'] ) ? 'direct' : ( $can_tunnel ? 'proxy' : null );
		}
		record_http( $url, 'CONNECT', $route ? 'sent' : 'blocked' );
		return $route;
	}

	private static function tunnel( $url, $timeout, $context ) {
		$host    = parse_url( $url, PHP_URL_HOST );
		$options = stream_context_get_options( $context );

		$options['ssl']['peer_name'] = $options['ssl']['peer_name'] ?? $host;

		$proxy  = str_replace( 'http:', 'tcp:', Site::$config['proxy'] );
		$stream = stream_socket_client( $proxy, $code, $message, $timeout, STREAM_CLIENT_CONNECT, stream_context_create( $options ) );
		fwrite( $stream, "CONNECT $host:" . port_of( $url ) . " HTTP/1.1\r\n\r\n" );
		$is_open = strpos( (string) stream_get_line( $stream, 200, "\r\n\r\n" ), ' 200 ' );
		$is_bare = 0 === strpos( $url, 'tcp:' );
		return $is_open && ( $is_bare || stream_socket_enable_crypto( $stream, true, STREAM_CRYPTO_METHOD_TLS_CLIENT ) ) ? $stream : false;
	}
}
