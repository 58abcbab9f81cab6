<?php
/**
 * Required first by the host's wp-config.php. Does nothing unless the request is for a test site.
 *
 * Set-up writes the private folder's name in. A site names the code that serves it, so clients
 * of different versions can share a host.
 */

( static function () {
	$sites = __DIR__ . '/PRIVATE_FOLDER/sites';
	if ( 'cli' === PHP_SAPI ) {
		$record = getenv( 'PLUGINCOMPASS_SITE' );
	} else {
		// As loose as WordPress's own match, so that no spelling of a site's URL gets past.
		$address = ( $_SERVER['HTTP_HOST'] ?? '' ) . rawurldecode( explode( '?', $_SERVER['REQUEST_URI'] ?? '' )[0] );
		$record  = preg_match( '~(?:^|/)(test-[0-9a-f]{12})(?:[./]|$)~', strtolower( $address ), $id ) ? "$sites/$id[1]/site.php" : '';
	}
	if ( ! $record ) {
		return;
	}
	$site = json_decode( (string) strstr( (string) @file_get_contents( $record ), '{' ), true );
	if ( $site && $site['table_prefix'] ) {
		require $site['code_dir'] . '/ssh/enter.php';
	} elseif ( $site || 'cli' === PHP_SAPI || isset( $_SERVER['HTTP_X_PLUGINCOMPASS_SECRET'] ) ) {
		// What was meant for a test site must never reach the host's own.
		http_response_code( 503 );
		echo "This test site is gone.\n";
		exit( 1 );
	}
} )();
