<?php
/**
 * Where checkpoints are kept: a record for each name, and the contents that they share, by digest.
 */

namespace PluginCompass\Checkpoints;

use PluginCompass\Site;

final class Store {
	const HASH = PHP_VERSION_ID >= 80100 ? 'xxh128' : 'md5';

	private $folder;
	/** The digests that the next record needs, as keys. */
	private $kept = array();

	public function __construct( $folder ) {
		$this->folder = $folder;
		is_dir( "$folder/contents" ) || mkdir( "$folder/contents", 0777, true );
	}

	public static function digest_of_file( $file ) {
		return hash_file( self::HASH, $file );
	}

	public static function digest_of_lines( iterable $lines, $copy = null ) {
		$hash = hash_init( self::HASH );
		foreach ( $lines as $line ) {
			hash_update( $hash, "$line\n" );
			if ( $copy && fwrite( $copy, "$line\n" ) <= strlen( $line ) ) {
				throw new \RuntimeException( 'The disk has no room for a checkpoint.' );
			}
		}
		return hash_final( $hash );
	}

	public function keep_file( $file ) {
		$digest = self::digest_of_file( $file );
		if ( ! is_file( $this->path( $digest ) ) ) {
			self::copy( $file, $this->path( 'draft' ) );
			rename( $this->path( 'draft' ), $this->path( $digest ) );
		}
		$this->kept[ $digest ] = true;
		return $digest;
	}

	public function keep_lines( iterable $lines ) {
		$draft  = fopen( $this->path( 'draft' ), 'w' );
		$digest = self::digest_of_lines( $lines, $draft );
		fclose( $draft );
		// A draft that stayed would be emptied for the next table, which makes ext4 write to the disk.
		is_file( $this->path( $digest ) ) ? unlink( $this->path( 'draft' ) ) : rename( $this->path( 'draft' ), $this->path( $digest ) );
		$this->kept[ $digest ] = true;
		return $digest;
	}

	public function copy_out( $digest, $file ) {
		self::copy( $this->path( $digest ), $file );
	}

	public function lines( $digest ) {
		$file = fopen( $this->path( $digest ), 'r' );
		while ( false !== ( $line = fgets( $file ) ) ) {
			yield substr( $line, 0, -1 );
		}
	}

	/** Written last and renamed, so that a save which fails leaves the older one of that name whole. */
	public function publish( $name, array $state ) {
		// Not JSON, since a file's name need not be UTF-8.
		$record = base64_encode( serialize( array( 'state' => $state, 'digests' => $this->kept ) ) );
		$older  = is_file( "$this->folder/$name.php" ) ? $this->record( "$name.php" )['digests'] : array();
		file_put_contents( "$this->folder/.draft.php", Site::GUARD . $record );
		rename( "$this->folder/.draft.php", "$this->folder/$name.php" );
		array_diff_key( $older, $this->kept ) && $this->remove_unused();
	}

	public function state( $name ) {
		if ( ! is_file( "$this->folder/$name.php" ) ) {
			throw new \RuntimeException( "There is no checkpoint named '$name'." );
		}
		return $this->record( "$name.php" )['state'];
	}

	private function record( $file ) {
		$text = substr( file_get_contents( "$this->folder/$file" ), strlen( Site::GUARD ) );
		return unserialize( base64_decode( $text ), array( 'allowed_classes' => false ) );
	}

	private function remove_unused() {
		$used = array( '.' => true, '..' => true );
		foreach ( preg_grep( '/^[^.]+\.php$/', scandir( $this->folder ) ) as $file ) {
			$used += $this->record( $file )['digests'];
		}
		foreach ( scandir( "$this->folder/contents" ) as $digest ) {
			isset( $used[ $digest ] ) || unlink( $this->path( $digest ) );
		}
	}

	private function path( $digest ) {
		return "$this->folder/contents/$digest";
	}

	private static function copy( $from, $to ) {
		if ( ! copy( $from, $to ) ) {
			throw new \RuntimeException( "Could not copy $from to $to." );
		}
	}
}
