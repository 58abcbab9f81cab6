<?php
/**
 * What a path means for this site, however it is spelt.
 */

namespace PluginCompass\Root;

use PluginCompass\Site;

final class Paths {
	private static $shared;

	/** What follows the folder in the path, with its slash. Null if the path is not within it. */
	public static function below( $folder, $path ) {
		return 0 === strncmp( "$path/", "$folder/", strlen( $folder ) + 1 ) ? (string) substr( $path, strlen( $folder ) ) : null;
	}

	/** Absolute, and without `.` and `..`. */
	public static function normal( $path ) {
		$path = 0 === strncasecmp( $path, 'file://', 7 ) ? substr( $path, 7 ) : $path;
		$path = '/' === substr( $path, 0, 1 ) ? $path : getcwd() . "/$path";
		if ( ! preg_match( '~/\.{0,2}(/|$)~', $path ) ) {
			return $path;
		}
		$names = array();
		foreach ( array_diff( explode( '/', $path ), array( '', '.' ) ) as $name ) {
			'..' === $name ? array_pop( $names ) : array_push( $names, $name );
		}
		return '/' . implode( '/', $names );
	}

	/** The site's own file for a normal path through ABSPATH's wp-content, or null for any other. */
	public static function in_content( $path ) {
		$rest = self::below( Site::$config['core_dir'] . '/wp-content', $path );
		return null === $rest || self::is_ours( $path ) ? null : Site::$config['content_dir'] . $rest;
	}

	/** The path to use, and its name within the site's root if the file is one that sites share. */
	public static function locate( $path, $follows_link = true ) {
		$normal = self::normal( $path );
		$real   = self::real( $normal, $follows_link );
		$own    = self::in_content( $normal ) ?? self::in_content( $real );
		if ( $own ) {
			$path = $own;
			$real = self::real( $own, $follows_link );
		}
		foreach ( self::$shared ?? self::$shared = self::shared_folders() as $folder => $name ) {
			if ( null !== ( $rest = self::below( $folder, $real ) ) ) {
				return null === $name ? array( $path, null ) : array( $real, $name . $rest );
			}
		}
		return array( $path, null );
	}

	/** With links followed, as far as the path exists. */
	public static function real( $path, $follows_link ) {
		$real = $follows_link || '/' === $path ? @realpath( $path ) : false;
		return $real ?: ( '/' === $path ? '' : rtrim( self::real( dirname( $path ), true ), '/' ) . '/' . basename( $path ) );
	}

	/** On an SSH host, all sites' files lie within the host's wp-content. */
	private static function is_ours( $path ) {
		return isset( Site::$config['files_dir'] ) && null !== self::below( dirname( Site::$config['files_dir'] ), $path );
	}

	/** For each folder, the innermost first: its name within the root, or null if it is not shared. */
	private static function shared_folders() {
		$site    = Site::$config;
		$content = $site['content_dir'];
		$core    = self::real( $site['core_dir'], true );
		$folders = array(
			self::real( $content, true )            => null,
			self::real( dirname( $content ), true ) => '',
			$core                                   => '',
			dirname( $core ) . '/wp-config.php'     => '/wp-config.php',
		);
		if ( isset( $site['files_dir'] ) ) {
			$folders[ self::real( dirname( $site['files_dir'] ), true ) ] = null;
		}
		// WordPress may be in a folder below the web server's root.
		$served = empty( $_SERVER['DOCUMENT_ROOT'] ) ? false : @realpath( $_SERVER['DOCUMENT_ROOT'] );
		if ( $served && self::below( $served, $core ) ) {
			$folders[ $served ] = '';
		}
		// Themes and dependencies are links to what other sites use too.
		foreach ( array( 'themes', 'plugins' ) as $kind ) {
			foreach ( array_diff( @scandir( "$content/$kind" ) ?: array(), array( '..' ) ) as $name ) {
				$link = '.' === $name ? "/$kind" : "/$kind/$name";
				if ( is_link( $content . $link ) ) {
					$folders += array( self::real( $content . $link, true ) => "/wp-content$link" );
				}
			}
		}
		krsort( $folders, SORT_STRING );
		return $folders;
	}
}
