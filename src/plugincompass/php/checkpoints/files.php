<?php
/**
 * The content folder, but for plugins and themes. A link is kept as a link, and never followed.
 */

namespace PluginCompass\Checkpoints;

final class Files {
	const LEFT_ALONE = array( 'plugins', 'themes' );

	private $store;
	private $root;
	private $changed = array();

	public function __construct( Store $store, $root ) {
		$this->store = $store;
		$this->root  = $root;
	}

	public function save() {
		clearstatcache( true );
		return $this->describe( $this->root );
	}

	/** Gives the paths that had changed. */
	public function restore( array $saved ) {
		clearstatcache( true );
		$this->put_back( $this->root, $saved );
		clearstatcache( true );
		return array_values( array_unique( $this->changed ) );
	}

	private function describe( $path ) {
		$stat  = lstat( $path );
		$entry = array( 'type' => filetype( $path ), 'mode' => $stat['mode'] & 07777 );
		if ( 'link' === $entry['type'] ) {
			$entry['target'] = readlink( $path );
		} elseif ( 'dir' === $entry['type'] ) {
			$entry['children'] = array();
			foreach ( $this->names_in( $path ) as $name ) {
				$entry['children'][ $name ] = $this->describe( "$path/$name" );
			}
		} elseif ( 'file' === $entry['type'] ) {
			$entry += array(
				// Dates count whole seconds, so a young file could change again and keep its stamp.
				'stamp'  => $stat['ctime'] < time() - 1 ? self::stamp( $stat ) : null,
				'size'   => $stat['size'],
				'date'   => $stat['mtime'],
				'digest' => $this->store->keep_file( $path ),
			);
		}
		return $entry;
	}

	private function put_back( $path, array $saved ) {
		$stat = @lstat( $path );
		if ( ! $stat || ! self::is_same( $path, $stat, $saved ) ) {
			$stat && $this->remove( $path );
			$this->create( $path, $saved );
		}
		if ( 'dir' !== $saved['type'] ) {
			return;
		}
		if ( $stat && ( $stat['mode'] & 07777 ) !== $saved['mode'] ) {
			$this->note( $path );
		}
		self::unlock( $path );
		foreach ( $this->names_in( $path ) as $name ) {
			isset( $saved['children'][ $name ] ) || $this->remove( "$path/$name" );
		}
		foreach ( $saved['children'] as $name => $child ) {
			$this->put_back( "$path/$name", $child );
		}
		clearstatcache();
		( fileperms( $path ) & 07777 ) === $saved['mode'] || chmod( $path, $saved['mode'] );
	}

	private static function is_same( $path, array $stat, array $saved ) {
		if ( filetype( $path ) !== $saved['type'] ) {
			return false;
		}
		if ( 'file' !== $saved['type'] ) {
			return 'link' !== $saved['type'] || readlink( $path ) === $saved['target'];
		}
		if ( $stat['size'] !== $saved['size'] || ( $stat['mode'] & 07777 ) !== $saved['mode'] ) {
			return false;
		}
		return self::stamp( $stat ) === $saved['stamp'] || Store::digest_of_file( $path ) === $saved['digest'];
	}

	private function create( $path, array $saved ) {
		if ( 'dir' === $saved['type'] ) {
			mkdir( $path );
		} elseif ( 'link' === $saved['type'] ) {
			symlink( $saved['target'], $path );
		} elseif ( 'file' === $saved['type'] ) {
			$this->store->copy_out( $saved['digest'], $path );
			// WP-CLI's OPcache is out of our reach, and only a new date tells it that code has changed.
			self::is_code( $path ) || touch( $path, $saved['date'] );
			chmod( $path, $saved['mode'] );
			self::forget_compiled( $path );
		}
		$this->note( $path );
	}

	private function remove( $path ) {
		$type = filetype( $path );
		if ( 'dir' === $type ) {
			self::unlock( $path );
			foreach ( $this->names_in( $path ) as $name ) {
				$this->remove( "$path/$name" );
			}
			rmdir( $path );
		} else {
			'file' === $type && self::forget_compiled( $path );
			unlink( $path );
		}
		$this->note( $path );
	}

	private function names_in( $folder ) {
		return array_diff( scandir( $folder ), array( '.', '..' ), $folder === $this->root ? self::LEFT_ALONE : array() );
	}

	private function note( $path ) {
		$this->changed[] = $path === $this->root ? '.' : substr( $path, strlen( $this->root ) + 1 );
	}

	private static function stamp( array $stat ) {
		return "{$stat['ino']} {$stat['ctime']} {$stat['mtime']}";
	}

	private static function unlock( $folder ) {
		0700 === ( fileperms( $folder ) & 0700 ) || @chmod( $folder, fileperms( $folder ) | 0700 );
	}

	private static function is_code( $path ) {
		return preg_match( '/\.(php|phtml|inc)$/iD', $path );
	}

	private static function forget_compiled( $path ) {
		self::is_code( $path ) && function_exists( 'opcache_invalidate' ) && @opcache_invalidate( $path, true );
	}
}
