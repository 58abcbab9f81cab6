<?php
/**
 * Captures mail in place of sending it.
 */

namespace PluginCompass;

/** Stands in for PHP's own functions, since a host's `sendmail_path` cannot be changed from here. */
final class PlainMail {
	public static function mail( $to, $subject, $message, $additional_headers = array(), $additional_params = '' ) {
		$lines = array( "To: $to", "Subject: $subject" );
		foreach ( (array) $additional_headers as $name => $values ) {
			$lines[] = is_string( $name ) ? "$name: " . implode( ', ', (array) $values ) : trim( (string) $values );
		}
		$text = substr( implode( "\n", array_filter( $lines ) ) . "\n\n$message", 0, 1024 * 1024 );
		if ( Journal::has_room_for( 'mail', md5( $text ) ) ) {
			Journal::write( 'mail', compact( 'text' ), '', Journal::stack() );
		}
		return true;
	}

	public static function mb_send_mail( ...$arguments ) {
		return self::mail( ...$arguments );
	}
}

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
		$files = is_array( $mail['attachments'] ?? null ) ? $mail['attachments'] : explode( "\n", (string) ( $mail['attachments'] ?? '' ) );
		if ( Journal::has_room_for( 'mail', md5( $text ) ) ) {
			$names = array();
			// WordPress leaves out a file that is not there.
			foreach ( array_filter( array_filter( $files, 'is_string' ), 'is_file' ) as $name => $file ) {
				$names[] = is_string( $name ) ? $name : basename( $file );
			}
			$parts = array( 'text' => $text, 'to' => substr( $lines[0], 4 ), 'subject' => substr( $lines[1], 9 ), 'body' => (string) $mail['message'] );
			foreach ( $parts as $part => $whole ) {
				$parts[ $part ] = substr( (string) $whole, 0, 1024 * 1024 );
			}
			Journal::write( 'mail', $parts + array( 'attachments' => $names ), '', Journal::stack() );
		}
		// As WordPress does once it has sent one. A log of mail waits for this.
		if ( null === $handled ) {
			$recipients = is_array( $mail['to'] ) ? $mail['to'] : explode( ',', $mail['to'] );
			do_action( 'wp_mail_succeeded', array( 'to' => $recipients, 'headers' => array(), 'attachments' => array_filter( $files ) ) + $mail );
		}
		return true;
	},
	PHP_INT_MAX,
	2
);
