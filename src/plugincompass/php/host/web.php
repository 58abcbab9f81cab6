<?php
/**
 * Requests from the host to its own web server.
 */

namespace PluginCompass\Host;

/** Gives the reply's head. The request never leaves the host, so its certificate is not checked. */
function fetch( $address, $headers = '' ) {
	$url     = parse_url( $address );
	$is_tls  = 'https' === $url['scheme'];
	$server  = preg_replace( '/^.*\.localhost$/', '127.0.0.1', $url['host'] ) . ':' . ( $url['port'] ?? ( $is_tls ? 443 : 80 ) );
	$context = stream_context_create( array( 'ssl' => array( 'peer_name' => $url['host'], 'verify_peer' => false, 'verify_peer_name' => false ) ) );
	$socket  = @stream_socket_client( ( $is_tls ? 'tls://' : 'tcp://' ) . $server, $number, $error, 10, STREAM_CLIENT_CONNECT, $context );
	if ( ! $socket ) {
		return '';
	}
	$host = $url['host'] . ( isset( $url['port'] ) ? ":{$url['port']}" : '' );
	stream_set_timeout( $socket, 30 );
	@fwrite( $socket, "GET {$url['path']} HTTP/1.0\r\nHost: $host\r\n$headers\r\n" );
	return (string) @stream_get_line( $socket, 65536, "\r\n\r\n" );
}

/** Zero where nothing answered. */
function status_of( $head ) {
	return (int) ( explode( ' ', $head )[1] ?? 0 );
}

/** For the host's basic authentication, from a site's record or a request. */
function authorization_header( array $holder ) {
	return empty( $holder['authorization'] ) ? '' : "Authorization: {$holder['authorization']}\r\n";
}

/** Asks the web server to do what only its user may. See ssh/errands.php. */
function run_errand( array $site, $errand ) {
	fetch( $site['url'] . '/', "X-PluginCompass-Secret: {$site['secret']}\r\nX-PluginCompass-Errand: $errand\r\n" . authorization_header( $site ) );
}

/** OPcache would go on serving the old wp-config.php for seconds, or for good. */
function op_reload_config( array $request ) {
	$path = '/wp-content/plugincompass/reload-' . bin2hex( random_bytes( 16 ) ) . '.php';
	$code = '<?php function_exists( "opcache_invalidate" ) && opcache_invalidate( ' . var_export( Home::config_file(), true ) . ', true );';
	write_file( Home::$core . $path, $code );
	$head = fetch( $request['url'] . $path, authorization_header( $request ) );
	unlink( Home::$core . $path );
	// Where PHP may not run in wp-content, wait out OPcache's default interval.
	200 === status_of( $head ) || sleep( 3 );
}
