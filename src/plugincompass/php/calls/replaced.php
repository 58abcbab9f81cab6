<?php
/**
 * Makes PHP forget the files that the plugin had, as WordPress's updater does.
 */

namespace PluginCompass;

return static function ( array $arguments ) {
	leave_out_plugins( 'all' );
	clearstatcache( true );
	foreach ( function_exists( 'opcache_invalidate' ) ? $arguments['files'] : array() as $file ) {
		@opcache_invalidate( WP_PLUGIN_DIR . "/$file", true );
	}
	reply( array() );
	exit;
};
