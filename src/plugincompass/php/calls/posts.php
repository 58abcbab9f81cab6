<?php
/**
 * Adds posts as the administrator, and gives their ids.
 */

namespace PluginCompass;

return static function ( array $arguments ) {
	reply_when_loaded(
		static function () use ( $arguments ) {
			wp_set_current_user( 1 );
			return array( 'ids' => array_map( 'wp_insert_post', $arguments['posts'] ) );
		}
	);
};
