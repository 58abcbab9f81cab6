<?php
/**
 * Says which of some hooks are fired by name, anywhere in WordPress or a plugin.
 */

namespace PluginCompass;

return static function ( array $arguments ) {
	$unseen = $arguments['hooks'];
	foreach ( array( ABSPATH . WPINC, ABSPATH . 'wp-admin', WP_PLUGIN_DIR ) as $folder ) {
		$files = new \RecursiveIteratorIterator( new \RecursiveDirectoryIterator( $folder, \FilesystemIterator::SKIP_DOTS | \FilesystemIterator::FOLLOW_SYMLINKS ) );
		foreach ( new \RegexIterator( $files, '/\.php$/' ) as $file ) {
			$unseen = array_diff( $unseen, hooks_fired_in( $file ) );
			if ( ! $unseen ) {
				break 2;
			}
		}
	}
	$unseen = array_diff( $unseen, ...array_map( __NAMESPACE__ . '\hooks_fired_in', glob( ABSPATH . 'wp-*.php' ) ) );
	reply( array( 'unseen' => array_values( $unseen ) ) );
	exit;
};

function hooks_fired_in( $file ) {
	preg_match_all( '/(?:do_action|apply_filters)\w*\(\s*[\'"]([^\'"]+)[\'"]/', (string) @file_get_contents( $file ), $found );
	return $found[1];
}
