<?php
/**
 * Captures mail in place of sending it.
 */

namespace PluginCompass;

/** Stands in for PHP's own functions, since a host's `sendmail_path` cannot be changed from here. */
final class PlainMail {
	/** @var callable|null Records the mail that wp_mail() is about to send, which mail() only gets encoded. */
	public static $record_next;

	public static function mail( $to, $subject, $message, $additional_headers = array(), $additional_params = '' ) {
		[ $record, self::$record_next ] = array( self::$record_next, null );
		if ( $record ) {
			$record();
			return true;
		}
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

/** Takes the arguments of wp_mail(), and the stack of its call. */
function record_mail( array $mail, $stack ) {
	$lines = array( 'To: ' . implode( ', ', (array) $mail['to'] ), 'Subject: ' . $mail['subject'] );
	foreach ( (array) $mail['headers'] as $name => $header ) {
		$lines[] = is_string( $name ) ? "$name: $header" : $header;
	}
	$text = implode( "\n", array_filter( $lines ) ) . "\n\n" . $mail['message'];
	if ( ! Journal::has_room_for( 'mail', md5( $text ) ) ) {
		return;
	}
	$files = is_array( $mail['attachments'] ?? null ) ? $mail['attachments'] : explode( "\n", (string) ( $mail['attachments'] ?? '' ) );
	$names = array();
	// WordPress leaves out a file that is not there.
	foreach ( array_filter( array_filter( $files, 'is_string' ), 'is_file' ) as $name => $file ) {
		$names[] = is_string( $name ) ? $name : basename( $file );
	}
	$parts = array( 'text' => $text, 'to' => substr( $lines[0], 4 ), 'subject' => substr( $lines[1], 9 ), 'body' => (string) $mail['message'] );
	foreach ( $parts as $part => $whole ) {
		$parts[ $part ] = substr( (string) $whole, 0, 1024 * 1024 );
	}
	Journal::write( 'mail', $parts + array( 'attachments' => $names ), '', $stack );
}

// wp_mail() does all of its work, with every hook. Only its last step goes to PlainMail, whatever server was set.
add_filter(
	'pre_wp_mail',
	static function ( $handled, $mail ) {
		$stack = Journal::stack();
		if ( null !== $handled ) {
			// A plugin has sent it by other means.
			if ( $handled && ! is_wp_error( $handled ) ) {
				record_mail( $mail, $stack );
			}
			return $handled;
		}
		$divert = static function ( $mailer ) use ( $mail, $stack, &$divert ) {
			remove_action( 'phpmailer_init', $divert, PHP_INT_MAX );
			$mailer->isMail();
			PlainMail::$record_next = static function () use ( $mailer, $mail, $stack ) {
				record_mail( array( 'subject' => $mailer->Subject, 'message' => $mailer->Body ) + $mail, $stack );
			};
		};
		add_action( 'phpmailer_init', $divert, PHP_INT_MAX );
		return null;
	},
	PHP_INT_MAX,
	2
);

add_action(
	'wp_mail_failed',
	static function () {
		PlainMail::$record_next = null;
	},
	PHP_INT_MIN
);

// A sender at a real site's domain would be valid, while one at localhost or at a port is not.
add_filter(
	'wp_mail_from',
	static function ( $from ) {
		$host = preg_quote( (string) wp_parse_url( network_home_url(), PHP_URL_HOST ), '/' );
		return is_string( $from ) && ! is_email( $from ) ? preg_replace( "/@$host(:\d+)?$/", '@example.com', $from ) : $from;
	},
	PHP_INT_MAX
);
