<?php
/**
 * Says which of some hooks are fired by name, anywhere in WordPress or a plugin.
 */

namespace PluginCompass;

return static function ( array $arguments ) {
	$unseen = $arguments['hooks'];
	foreach ( php_files() as $file ) {
		$code = (string) @file_get_contents( $file );
		foreach ( $unseen as $hook ) {
			// Few files hold the name at all, and only those are worth splitting into tokens.
			if ( false !== strpos( $code, $hook ) ) {
				$unseen = array_diff( $unseen, hooks_fired_in( $code ) );
				break;
			}
		}
		if ( ! $unseen ) {
			break;
		}
	}
	reply( array( 'unseen' => array_values( $unseen ) ) );
	exit;
};

function php_files() {
	yield from glob( ABSPATH . 'wp-*.php' );
	foreach ( array( ABSPATH . WPINC, ABSPATH . 'wp-admin', WP_PLUGIN_DIR ) as $folder ) {
		$files = new \RecursiveDirectoryIterator( $folder, \FilesystemIterator::SKIP_DOTS | \FilesystemIterator::FOLLOW_SYMLINKS );
		yield from new \RegexIterator( new \RecursiveIteratorIterator( $files ), '/\.php$/' );
	}
}

function hooks_fired_in( $code ) {
	$hooks    = array();
	$previous = '';
	foreach ( token_get_all( $code ) as $token ) {
		if ( '(' === $token || T_WHITESPACE === $token[0] ) {
			continue;
		}
		if ( T_CONSTANT_ENCAPSED_STRING === $token[0] && preg_match( '/(do_action|apply_filters)\w*$/', $previous ) ) {
			$hooks[] = substr( $token[1], 1, -1 );
		}
		$previous = is_array( $token ) ? $token[1] : $token;
	}
	return $hooks;
}
