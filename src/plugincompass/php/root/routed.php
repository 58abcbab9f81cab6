<?php
/**
 * The deployed copy of the plugin passes a path through here where PHP would ask no stream wrapper.
 */

namespace PluginCompass\Root;

use PluginCompass\Journal;
use PluginCompass\Site;

/** `$use` is `include`, `read` or `write`. */
function routed( $path, $use ) {
	if ( ! is_string( $path ) || '' === $path || preg_match( '~\0|://~', $path ) ) {
		return $path;
	}
	if ( 'include' === $use ) {
		return included( $path );
	}
	if ( isset( Site::$config['bound_root'] ) ) {
		return $path;
	}
	return Redirection::lifted(
		static function () use ( $path, $use ) {
			return 'write' === $use ? ( new Overlay( $path ) )->to_write() : spelt_for_reading( $path );
		}
	);
}

/** A path that leads to the same place stays as it is, since a pattern's matches are spelt like it. */
function spelt_for_reading( $path ) {
	if ( preg_match( '~^([^*?[{]+)(/[^/]*[*?[{].*)$~sD', $path, $pattern ) ) {
		return spelt_for_reading( $pattern[1] ) . $pattern[2];
	}
	$file = ( new Overlay( $path ) )->to_read();
	return Paths::real( Paths::normal( $path ), true ) === $file ? $path : $file;
}

/** OPcache answers for a file that it knows, which may be the host's own copy of the plugin. */
function included( $path ) {
	$own = '/' === $path[0] ? Paths::in_content( Paths::normal( $path ) ) : null;
	if ( ! $own ) {
		return $path;
	}
	$name = substr( $own, strlen( Site::$config['content_dir'] ) );
	if ( Paths::below( '/plugins', $name ) && Journal::is_first( 'fixed_path', $name ) ) {
		Journal::write( 'fixed_path', array(), "wp-content$name", Journal::stack() );
	}
	return $own;
}
