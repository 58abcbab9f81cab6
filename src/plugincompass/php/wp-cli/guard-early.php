<?php
/**
 * For WP_CLI_EARLY_REQUIRE. WP-CLI ignores --require for `package` and `cli info`, so guard.php
 * never sees them. This runs before WP-CLI has any class of its own.
 */

namespace PluginCompass;

( static function () {
	$arguments = array_slice( $GLOBALS['argv'], 1 );
	$words     = implode( ' ', preg_grep( '/^--/', $arguments, PREG_GREP_INVERT ) );
	if ( '1' === getenv( 'PLUGINCOMPASS_TRUSTED' ) ) {
		return;
	} elseif ( preg_match( '/^package( |$)/', $words ) ) {
		$message = "`wp package` is refused: it would change the host's WP-CLI.";
	} elseif ( preg_grep( '/^--ssh=./', $arguments ) ) {
		$message = '`wp --ssh` is refused: it would run somewhere other than this test site.';
	} else {
		return;
	}
	require_once dirname( __DIR__ ) . '/site.php';
	require_once dirname( __DIR__ ) . '/journal.php';
	Site::open( Site::read( getenv( 'PLUGINCOMPASS_SITE' ) ) );
	Journal::write( 'refused', array(), $message );
	fwrite( STDERR, "Error: $message\n" );
	exit( 1 );
} )();
