<?php
/**
 * A plugin can use WordPress's PHPMailer and Requests by itself, past all of WordPress's hooks.
 *
 * PHP looks for a function in the caller's namespace first, so these take the place of PHP's own.
 */

namespace PHPMailer\PHPMailer {
	use PluginCompass\PlainMail;
	use PluginCompass\Sockets;

	function mail( ...$arguments ) {
		return PlainMail::mail( ...$arguments );
	}

	/** PHPMailer opens no other program than sendmail or qmail. */
	function popen() {
		return fopen( 'php://temp', 'r+' );
	}

	function pclose( $pipe ) {
		PlainMail::record( (string) stream_get_contents( $pipe, -1, 0 ) );
		return fclose( $pipe ) ? 0 : 1;
	}

	function stream_socket_client( $address, &$error_code = null, &$error_message = null, ...$rest ) {
		return Sockets::stream_socket_client( $address, $error_code, $error_message, ...$rest );
	}
}

namespace WpOrg\Requests\Transport {
	use PluginCompass\Curl;
	use PluginCompass\Sockets;

	/** Then its hooks have admitted the call already. */
	function is_for_wordpress() {
		return in_array( \WP_Http::class, array_column( debug_backtrace( DEBUG_BACKTRACE_IGNORE_ARGS ), 'class' ), true );
	}

	function curl_init() {
		return Curl::curl_init();
	}

	function curl_setopt( $handle, $option, $value ) {
		return Curl::curl_setopt( $handle, $option, $value );
	}

	function curl_exec( $handle ) {
		return is_for_wordpress() ? \curl_exec( $handle ) : Curl::curl_exec( $handle );
	}

	function curl_multi_add_handle( $multi_handle, $handle ) {
		return Curl::curl_multi_add_handle( $multi_handle, $handle );
	}

	function stream_socket_client( $address, &$error_code = null, &$error_message = null, ...$rest ) {
		$connect = is_for_wordpress() ? 'stream_socket_client' : array( Sockets::class, 'stream_socket_client' );
		return $connect( $address, $error_code, $error_message, ...$rest );
	}
}
