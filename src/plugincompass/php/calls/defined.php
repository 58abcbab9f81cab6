<?php
/**
 * Says which of some names exist once every plugin has loaded, with their autoloaders at work.
 * This finds those that no file declares in so many words.
 */

namespace PluginCompass;

return static function ( array $arguments ) {
	$answer = static function () use ( $arguments ) {
		$existing = array();
		// Also if an autoloader ends the request.
		register_shutdown_function(
			static function () use ( &$existing ) {
				reply( compact( 'existing' ) );
			}
		);
		foreach ( $arguments['names'] as $position => list( $kind, $name, $owner ) ) {
			try {
				if ( 'function' === $kind ) {
					$exists = function_exists( $name );
				} elseif ( 'class' === $kind ) {
					$exists = class_exists( $name ) || interface_exists( $name, false ) || trait_exists( $name, false );
				} elseif ( 'method' === $kind ) {
					$exists = method_exists( $owner, $name );
				} else {
					$exists = defined( $owner ? "$owner::$name" : $name );
				}
			} catch ( \Throwable $error ) {
				$exists = false;
			}
			if ( $exists ) {
				$existing[] = $position;
			}
		}
		exit;
	};
	add_action( 'admin_init', $answer, PHP_INT_MAX );
};
