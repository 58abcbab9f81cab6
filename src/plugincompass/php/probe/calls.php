<?php
/**
 * Hands a call from the run to its file in calls/, which answers through the journal.
 */

namespace PluginCompass;

function reply( array $answer ) {
	Journal::write( 'reply', $answer );
}

/** Answers once WordPress has loaded, and ends the request there. */
function reply_when_loaded( callable $answer ) {
	add_action(
		'wp_loaded',
		static function () use ( $answer ) {
			reply( $answer() );
			exit;
		},
		PHP_INT_MAX
	);
}

( static function () {
	if ( 'cli' === PHP_SAPI ) {
		return;
	}
	$name = Site::redeems_login_link() ? 'enter' : Site::instruction( 'call' );
	if ( ! preg_match( '/^[a-z-]+$/D', $name ) ) {
		return;
	}
	$arguments = (array) json_decode( file_get_contents( 'php://input' ), true );
	// The body only carried the arguments: to the plugin this is an ordinary visit.
	$_SERVER['REQUEST_METHOD'] = 'GET';
	unset( $_SERVER['CONTENT_TYPE'], $_SERVER['CONTENT_LENGTH'], $_SERVER['HTTP_CONTENT_TYPE'] );
	( require dirname( __DIR__ ) . "/calls/$name.php" )( $arguments );
} )();
