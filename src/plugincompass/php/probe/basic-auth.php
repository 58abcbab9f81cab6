<?php
/**
 * Takes the site's calls to itself through the host's basic authentication. See ssh/front.php.
 */

namespace PluginCompass;

// This runs again for each redirect, with the headers that it left the time before.
add_action(
	'requests-requests.before_request',
	static function ( &$url, &$headers ) {
		$hosts = Site::$config['authorization'];
		$own   = null;
		foreach ( $headers as $name => $value ) {
			if ( preg_match( '/^(x-plugincompass-)?authorization$/i', $name ) ) {
				$own = $value === $hosts ? $own : $value;
				unset( $headers[ $name ] );
			}
		}
		$headers += array_filter(
			is_own_url( $url ) ? array( 'Authorization' => $hosts, 'X-PluginCompass-Authorization' => $own ) : array( 'Authorization' => $own )
		);
	},
	11,
	2
);
