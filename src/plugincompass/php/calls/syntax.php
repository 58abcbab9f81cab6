<?php
/**
 * Parses the plugin's files with the site's own PHP, without running them.
 */

namespace PluginCompass;

return static function ( array $arguments ) {
	$errors = array();
	foreach ( function_exists( 'token_get_all' ) ? $arguments['files'] : array() as $file ) {
		try {
			@token_get_all( (string) file_get_contents( WP_PLUGIN_DIR . '/' . dirname( Site::$config['probe']['plugin'] ) . "/$file" ), TOKEN_PARSE );
		} catch ( \CompileError $error ) {
			$errors[] = array( 'file' => $file, 'line' => $error->getLine(), 'message' => $error->getMessage() );
		}
	}
	reply( compact( 'errors' ) );
	exit;
};
