<?php
/**
 * Holds a `wp` that was started ahead of its step. It has loaded nothing of the site yet.
 */

namespace PluginCompass;

( static function () {
	if ( ! ( $gate = getenv( 'PLUGINCOMPASS_GATE' ) ) ) {
		return;
	}
	putenv( 'PLUGINCOMPASS_GATE' );
	unset( $_SERVER['PLUGINCOMPASS_GATE'] );
	// The file holds the step's environment. Half of it is no JSON.
	while ( ! is_file( $gate ) || ! ( $environment = json_decode( file_get_contents( $gate ), true ) ) ) {
		usleep( 2000 );
	}
	foreach ( $environment as $name => $value ) {
		putenv( "$name=$value" );
		$_SERVER[ $name ] = $value;
	}
} )();
