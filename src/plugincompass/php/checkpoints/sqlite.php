<?php
/**
 * A SQLite database, as a copy of its file.
 */

namespace PluginCompass\Checkpoints;

final class Sqlite {
	const SECONDS_TO_WAIT = 10;

	private $store;
	private $file;

	public function __construct( Store $store, $file ) {
		$this->store = $store;
		$this->file  = $file;
	}

	public function save() {
		if ( $this->has_log() ) {
			$options  = array( \PDO::ATTR_ERRMODE => \PDO::ERRMODE_EXCEPTION, \PDO::ATTR_TIMEOUT => self::SECONDS_TO_WAIT );
			$database = new \PDO( "sqlite:$this->file", null, null, $options );
			// Reading undoes a transaction that was cut short.
			$database->exec( 'PRAGMA synchronous = OFF; SELECT COUNT(*) FROM sqlite_master' );
			if ( $database->query( 'PRAGMA wal_checkpoint(TRUNCATE)' )->fetchColumn() ) {
				throw new \RuntimeException( 'Another process is using the database.' );
			}
			$database = null;
		}
		return $this->store->keep_file( $this->file );
	}

	public function restore( $digest ) {
		if ( ! $this->has_log() && is_file( $this->file ) && Store::digest_of_file( $this->file ) === $digest ) {
			return array();
		}
		// A new file, so that a connection which is still closing writes only to the old one.
		$this->store->copy_out( $digest, "$this->file-draft" );
		foreach ( array( '', '-wal', '-shm', '-journal' ) as $suffix ) {
			@unlink( $this->file . $suffix );
		}
		rename( "$this->file-draft", $this->file );
		return array( 'database' );
	}

	/** A killed request leaves part of the database's state beside its file. */
	private function has_log() {
		clearstatcache();
		return @filesize( "$this->file-wal" ) || @filesize( "$this->file-journal" );
	}
}
