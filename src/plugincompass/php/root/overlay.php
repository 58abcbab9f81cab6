<?php
/**
 * One path as the site sees it. A shared file is copied to the site's root when it is first changed.
 *
 * It uses PHP's own file functions, so it is only for use within `Redirection::lifted()`.
 */

namespace PluginCompass\Root;

use PluginCompass\Root;

final class Overlay {
	/** In the root. It has an empty file for each shared one that the site has removed. */
	const REMOVED = '.plugincompass-removed';

	private static $user;

	private $path;
	/** Within the root. Null for a file that is not shared. */
	private $name;

	public function __construct( $path, $follows_link = true ) {
		[ $this->path, $this->name ] = Paths::locate( $path, $follows_link );
	}

	public function to_read() {
		if ( null === $this->name ) {
			return $this->path;
		}
		$own = $this->own();
		return ( file_exists( $own ) ? is_dir( $own ) && is_dir( $this->path ) : ! $this->is_removed() ) ? $this->path : $own;
	}

	public function to_write() {
		if ( null === $this->name ) {
			return $this->path;
		}
		$own  = $this->own();
		$seen = $this->to_read();
		// With no such folder the caller's own operation fails, as it should.
		if ( ! is_dir( dirname( $own ) ) && is_dir( dirname( $this->path ) ) ) {
			@mkdir( dirname( $own ), 0777, true );
		}
		if ( ! file_exists( $own ) && file_exists( $seen ) ) {
			is_dir( $seen ) ? @mkdir( $own ) : self::copy( $seen, $own );
		}
		return $own;
	}

	/** Only its owner may set a file's mode or date, and an SSH host has two users. */
	public function to_own() {
		$file = $this->to_write();
		if ( null !== $this->name && is_file( $file ) && fileowner( $file ) !== self::user() ) {
			self::copy( $file, $file );
		}
		return $file;
	}

	/** For after the site's copy has been removed or moved. */
	public function hide() {
		if ( null !== $this->name && file_exists( $this->path ) ) {
			is_dir( dirname( $this->marker() ) ) || @mkdir( dirname( $this->marker() ) );
			touch( $this->marker() );
		}
		return true;
	}

	/** Its own copy of a shared folder lacks the files that the site has not changed. */
	public function is_shared_folder() {
		return null !== $this->name && is_dir( $this->path ) && ! $this->is_removed();
	}

	public function stat( $of_link ) {
		$file = $this->to_read();
		if ( ! ( file_exists( $file ) || ( $of_link && is_link( $file ) ) ) ) {
			return false;
		}
		$stat = $of_link ? lstat( $file ) : stat( $file );
		// PHP will judge is_writable() by these numbers alone, and know nothing of copies or of ACLs.
		$is_copied = null !== $this->name && $file === $this->path;
		if ( $stat && ( $is_copied || ( $stat['uid'] !== self::user() && is_writable( $file ) ) ) ) {
			$stat['uid']   = self::user();
			$stat['mode'] |= 0200;
		}
		return $stat;
	}

	/** False if it is no folder. */
	public function names() {
		$names = scandir( $this->to_read() );
		if ( null === $this->name || ! $names ) {
			return $names;
		}
		$names = array_filter(
			$names,
			function ( $name ) {
				return ! $this->is_removed( "/$name" );
			}
		);
		$names = array_merge( $names, is_dir( $this->own() ) ? scandir( $this->own() ) : array(), '' === $this->name ? array( 'wp-content' ) : array() );
		return array_values( array_diff( array_unique( $names ), array( self::REMOVED ) ) );
	}

	private function own() {
		return Root::folder() . $this->name;
	}

	private function marker( $child = '' ) {
		return Root::folder() . '/' . self::REMOVED . '/' . md5( $this->name . $child );
	}

	private function is_removed( $child = '' ) {
		return file_exists( $this->marker( $child ) );
	}

	private static function copy( $from, $to ) {
		$draft = $to . '.' . bin2hex( random_bytes( 6 ) );
		copy( $from, $draft ) && rename( $draft, $to );
	}

	private static function user() {
		return self::$user ?? self::$user = function_exists( 'posix_getuid' ) ? posix_getuid() : fstat( tmpfile() )['uid'];
	}
}
