<?php
/**
 * Makes nonces in passing, with the plugins loaded since they can change how that is done.
 */

namespace PluginCompass;

return static function ( array $arguments ) {
	add_action(
		'wp_loaded',
		static function () use ( $arguments ) {
			reply( array( 'nonces' => array_map( 'wp_create_nonce', $arguments['actions'] ) ) );
			$arguments['goes_on'] || exit;
		},
		PHP_INT_MAX
	);
};
