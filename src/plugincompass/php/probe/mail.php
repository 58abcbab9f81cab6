<?php
/**
 * Captures mail in place of sending it.
 */

namespace PluginCompass;

use PHPMailer\PHPMailer\PHPMailer;

/** Stands in for PHP's own functions, since a host's `sendmail_path` cannot be changed from here. */
final class PlainMail {
	/** @var array|null What wp_mail() is sending, for record_mail(). PHP's functions get it only encoded. */
	public static $of_wordpress;

	public static function mail( $to, $subject, $message, $additional_headers = array(), $additional_params = '' ) {
		$lines = array( "To: $to", "Subject: $subject" );
		foreach ( (array) $additional_headers as $name => $values ) {
			$lines[] = is_string( $name ) ? "$name: " . implode( ', ', (array) $values ) : trim( (string) $values );
		}
		self::record( implode( "\n", array_filter( $lines ) ) . "\n\n$message" );
		return true;
	}

	public static function record( $text ) {
		$text = substr( $text, 0, 1024 * 1024 );
		if ( ! self::$of_wordpress && Journal::has_room_for( 'mail', md5( $text ) ) ) {
			Journal::write( 'mail', compact( 'text' ), '', Journal::stack() );
		}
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

/** What the mailer holds once all hooks have run. */
function as_sent( array $mail, $mailer ) {
	$mail = array( 'subject' => $mailer->Subject, 'message' => $mailer->Body ) + $mail;
	$to   = array();
	foreach ( $mailer->getToAddresses() as [ $address, $name ] ) {
		$to[] = '' === $name ? $address : "$name <$address>";
	}
	return array( 'to' => $to ) + $mail;
}

// wp_mail() does all of its work, with every hook. Only its last step goes to PlainMail, whatever server was set.
add_filter(
	'pre_wp_mail',
	static function ( $handled, $mail ) {
		$stack = Journal::stack();
		// Before 5.9, WordPress does not say when it has sent one.
		if ( null === $handled && version_compare( $GLOBALS['wp_version'], '5.9', '<' ) ) {
			$handled = true;
		}
		if ( null !== $handled ) {
			// A plugin has sent it by other means.
			if ( $handled && ! is_wp_error( $handled ) ) {
				record_mail( $mail, $stack );
			}
			return $handled;
		}
		$divert = static function ( $mailer ) use ( $mail, $stack, &$divert ) {
			remove_action( 'phpmailer_init', $divert, PHP_INT_MAX );
			// A plugin may have put an object of its own in the mailer's place.
			if ( $mailer instanceof PHPMailer ) {
				$mailer->isMail();
				$mail = as_sent( $mail, $mailer );
			}
			PlainMail::$of_wordpress = array( $mail, $stack );
		};
		add_action( 'phpmailer_init', $divert, PHP_INT_MAX );
		return null;
	},
	PHP_INT_MAX,
	2
);

function end_mail() {
	[ $sending, PlainMail::$of_wordpress ] = array( PlainMail::$of_wordpress, null );
	if ( $sending && 'wp_mail_succeeded' === current_action() ) {
		record_mail( ...$sending );
	}
}

add_action( 'wp_mail_succeeded', __NAMESPACE__ . '\end_mail', PHP_INT_MIN, 0 );
add_action( 'wp_mail_failed', __NAMESPACE__ . '\end_mail', PHP_INT_MIN, 0 );

// A sender at a real site's domain would be valid, while one at localhost or with a port is not.
add_filter(
	'wp_mail_from',
	static function ( $from ) {
		$host                 = preg_quote( (string) wp_parse_url( network_home_url(), PHP_URL_HOST ), '/' );
		PHPMailer::$validator = static function ( $address ) use ( $host ) {
			return (bool) is_email( preg_replace( "/@$host(:\d+)?$/", '@example.com', $address ) );
		};
		return $from;
	},
	PHP_INT_MIN
);
