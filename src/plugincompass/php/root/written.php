<?php
/**
 * The files that have been written outside the plugin's folder and uploads, since it arrived.
 */

namespace PluginCompass\Root;

use PluginCompass\Root;
use PluginCompass\Site;

final class Written {
	const MOST_LISTED = 200;

	public static function note_start() {
		if ( ! empty( Site::$config['probe']['plugin'] ) && ! is_file( self::record() ) ) {
			file_put_contents( self::record(), Site::GUARD . serialize( self::digests() ), LOCK_EX );
		}
	}

	/** Relative to ABSPATH. */
	public static function names() {
		return Redirection::lifted(
			static function () {
				$before = @unserialize( (string) substr( (string) @file_get_contents( self::record() ), strlen( Site::GUARD ) ), array( 'allowed_classes' => false ) );
				$names  = array_map( 'strval', array_keys( is_array( $before ) ? array_diff_assoc( self::digests(), $before ) : array() ) );
				sort( $names, SORT_STRING );
				return array_slice( $names, 0, self::MOST_LISTED );
			}
		);
	}

	private static function record() {
		return Site::$config['scratch'] . '/files-at-start.php';
	}

	private static function digests() {
		$skipped = array( Overlay::REMOVED, 'wp-content/uploads', 'wp-content/plugins/' . explode( '/', Site::$config['probe']['plugin'] )[0] );
		return self::within( Root::folder(), '', $skipped ) + self::within( dirname( Site::$config['content_dir'] ), '', $skipped, true );
	}

	/** A link is not followed. Those in the served folder's top level are ours. */
	private static function within( $folder, $prefix, array $skipped, $is_served = false ) {
		$digests = array();
		// An SSH host lets the web server's user enter the served folder, and not list it.
		foreach ( array_diff( @scandir( $folder ) ?: ( $is_served ? array( 'wp-content' ) : array() ), array( '.', '..' ) ) as $name ) {
			$path = "$folder/$name";
			if ( in_array( $prefix . $name, $skipped, true ) ) {
				continue;
			} elseif ( is_link( $path ) ) {
				$digests += $is_served ? array() : array( $prefix . $name => readlink( $path ) );
			} elseif ( is_dir( $path ) ) {
				$digests += self::within( $path, "$prefix$name/", $skipped );
			} elseif ( is_file( $path ) ) {
				$digests[ $prefix . $name ] = (string) @md5_file( $path );
			}
		}
		return $digests;
	}
}
