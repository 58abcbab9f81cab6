<?php
/**
 * Captures mail in place of sending it.
 */

namespace PluginCompass;

add_filter(
	'pre_wp_mail',
	static function ( $handled, $mail ) {
		$lines = array( 'To: ' . implode( ', ', (array) $mail['to'] ), 'Subject: ' . $mail['subject'] );
		foreach ( (array) $mail['headers'] as $name => $header ) {
			$lines[] = is_string( $name ) ? "$name: $header" : $header;
		}
		$text = implode( "\n", array_filter( $lines ) ) . "\n\n" . $mail['message'];
		if ( false === $handled ) {
			return false;
		}
		// WordPress would have refused it, so it must not count as sent.
		if ( ! preg_grep( '/\S@\S/', (array) $mail['to'] ) && ! preg_match( '/^b?cc:/im', implode( "\n", $lines ) ) ) {
			return false;
		}
		if ( Journal::has_room_for( 'mail', md5( $text ) ) ) {
			Journal::write( 'mail', array( 'text' => substr( $text, 0, 1024 * 1024 ) ) );
		}
		return true;
	},
	PHP_INT_MAX,
	2
);
