<?php
/**
 * The half of a stream wrapper that serves a file or folder once it is open.
 */

namespace PluginCompass\Root;

abstract class Stream {
	const USUAL_READ   = 8192;
	const LONGEST_READ = 16 << 20;

	public $context;

	protected $file;
	protected $names;
	/** OPcache keeps no file that has no date. */
	protected $hides_date = false;

	/**
	 * What `stream_open` returns on success.
	 *
	 * fread() takes one chunk from a wrapper, where from a file it takes all that was asked for, so
	 * the chunk must be as long as the file. PHP makes the stream, and then drops this object.
	 */
	protected function opened( $mode ) {
		// A file that is also written may grow before it is read.
		$bytes = fstat( $this->file )['size'] + ( strpbrk( $mode, '+' ) ? 1 << 20 : 1 );
		if ( $bytes <= self::USUAL_READ || ! strpbrk( $mode, 'r+' ) ) {
			return true;
		}
		return new class( min( $bytes, self::LONGEST_READ ) ) {
			private $bytes;

			public function __construct( $bytes ) {
				$this->bytes = $bytes;
			}

			public function __destruct() {
				$streams = get_resources( 'stream' );
				stream_set_chunk_size( end( $streams ), $this->bytes );
			}
		};
	}

	public function stream_read( $count ) {
		return fread( $this->file, $count );
	}

	public function stream_write( $data ) {
		// Through a wrapper even file_exists() fills PHP's cache, which would give the old size.
		clearstatcache();
		return fwrite( $this->file, $data );
	}

	public function stream_eof() {
		return feof( $this->file );
	}

	public function stream_seek( $offset, $whence ) {
		return 0 === fseek( $this->file, $offset, $whence );
	}

	public function stream_tell() {
		return ftell( $this->file );
	}

	public function stream_flush() {
		return is_resource( $this->file ) && fflush( $this->file );
	}

	public function stream_truncate( $size ) {
		clearstatcache();
		return ftruncate( $this->file, $size );
	}

	/** With no operation, PHP asks whether locks are supported. */
	public function stream_lock( $operation ) {
		return ! $operation || flock( $this->file, $operation );
	}

	public function stream_stat() {
		return ( $this->hides_date ? array( 'mtime' => 0 ) : array() ) + fstat( $this->file );
	}

	public function stream_set_option( $option, $value ) {
		return STREAM_OPTION_BLOCKING === $option && stream_set_blocking( $this->file, (bool) $value );
	}

	public function stream_cast() {
		return $this->file;
	}

	public function stream_close() {
		is_resource( $this->file ) && fclose( $this->file );
	}

	public function dir_readdir() {
		$name = current( $this->names );
		next( $this->names );
		return $name;
	}

	public function dir_rewinddir() {
		reset( $this->names );
		return true;
	}

	public function dir_closedir() {
		return true;
	}
}
