<?php
/**
 * Makes a nonce for whoever asks, with the plugins loaded since they can change how that is done.
 */

namespace PluginCompass;

return static function ( array $arguments ) {
	reply_when_loaded(
		static function () use ( $arguments ) {
			return array( 'nonce' => wp_create_nonce( $arguments['action'] ) );
		}
	);
};
