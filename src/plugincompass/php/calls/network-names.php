<?php
/**
 * Lists the functions and classes that WordPress loads only on a network.
 */

namespace PluginCompass;

return static function () {
	$files = array_merge( preg_grep( '~/(ms-[^/]+|class-wp-(network|site)(-query)?)\.php$~', glob( ABSPATH . WPINC . '/*.php' ) ), glob( ABSPATH . 'wp-admin/includes/ms*.php' ) );
	$names = array();
	foreach ( $files as $file ) {
		$tokens = token_get_all( file_get_contents( $file ) );
		foreach ( $tokens as $at => $token ) {
			if ( in_array( $token[0], array( T_FUNCTION, T_CLASS ), true ) && T_STRING === $tokens[ $at + 2 ][0] ) {
				$names[] = $tokens[ $at + 2 ][1];
			}
		}
	}
	reply( compact( 'names' ) );
	exit;
};
