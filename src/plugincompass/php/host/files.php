<?php
/**
 * Files on the host.
 */

namespace PluginCompass\Host;

function entries( $folder ) {
	return array_values( array_diff( @scandir( $folder ) ?: array(), array( '.', '..' ) ) );
}

function make_folder( $folder, $mode ) {
	is_dir( $folder ) || @mkdir( $folder, $mode, true ) || is_dir( $folder ) || mkdir( $folder, $mode );
	return $folder;
}

function write_file( $file, $content, $mode = 0644, $date = null ) {
	$draft = dirname( $file ) . '/.' . bin2hex( random_bytes( 6 ) ) . '.php';
	touch( $draft );
	chmod( $draft, $mode );
	file_put_contents( $draft, $content );
	$date && touch( $draft, $date );
	rename( $draft, $file );
}

function read_record( $file ) {
	return json_decode( (string) substr( (string) @file_get_contents( $file ), strlen( GUARD ) ), true );
}

/** Never follows a link. False if something is left, as when the web server's user owns it. */
function remove_tree( $path ) {
	return finish( remove_tree_in_steps( $path ) );
}

function remove_tree_in_steps( $path ) {
	if ( is_link( $path ) || ! is_dir( $path ) ) {
		return @unlink( $path ) || ! ( is_link( $path ) || file_exists( $path ) );
	}
	@chmod( $path, fileperms( $path ) | 0700 );
	foreach ( entries( $path ) as $name ) {
		yield from remove_tree_in_steps( "$path/$name" );
	}
	yield BUSY;
	return @rmdir( $path );
}

function copy_tree_in_steps( $from, $to, $skipped = '' ) {
	yield BUSY;
	make_folder( $to, 0777 );
	foreach ( $from === $skipped ? array() : entries( $from ) as $name ) {
		if ( is_link( "$from/$name" ) ) {
			symlink( readlink( "$from/$name" ), "$to/$name" );
		} elseif ( is_dir( "$from/$name" ) ) {
			yield from copy_tree_in_steps( "$from/$name", "$to/$name", $skipped );
		} else {
			copy( "$from/$name", "$to/$name" );
		}
	}
}

/** Makes a tree read-only, and gives its size. */
function seal_tree( $path ) {
	if ( is_link( $path ) ) {
		return 0;
	}
	$bytes = filesize( $path );
	foreach ( is_dir( $path ) ? entries( $path ) : array() as $name ) {
		$bytes += seal_tree( "$path/$name" );
	}
	@chmod( $path, fileperms( $path ) & 0555 );
	return $bytes;
}

function unpack_in_steps( $archive, $folder ) {
	$tar = proc_open( array( 'tar', '-xzf', '-' ), array( array( 'pipe', 'r' ), array( 'file', '/dev/null', 'w' ), array( 'file', '/dev/null', 'w' ) ), $pipes, $folder );
	try {
		$bytes = base64_decode( $archive );
		stream_set_blocking( $pipes[0], false );
		for ( $done = 0; $done < strlen( $bytes ); $done += $sent ) {
			$writable = array( $pipes[0] );
			$none     = null;
			// Waits here for a moment, since the agent's own pause would leave tar idle.
			$sent = stream_select( $none, $writable, $none, 0, 1000 ) ? @fwrite( $pipes[0], substr( $bytes, $done, 65536 ) ) : 0;
			if ( false === $sent ) {
				break;
			}
			yield BUSY;
		}
		fclose( $pipes[0] );
		while ( ( $status = proc_get_status( $tar ) )['running'] ) {
			usleep( 500 );
			yield BUSY;
		}
	} finally {
		// If the client has gone, tar must end before its folder is removed.
		is_resource( $pipes[0] ) && fclose( $pipes[0] );
		proc_close( $tar );
	}
	if ( $status['exitcode'] ) {
		throw new Failure( 'host_trouble', "tar could not unpack the plugin in $folder." );
	}
}

/** An open file that holds the lock, or null while another has it. Commands do not inherit it. */
function try_lock( $file, $kind = LOCK_EX, $mode = 'ce' ) {
	$handle = @fopen( $file, $mode );
	return $handle && flock( $handle, $kind | LOCK_NB ) ? $handle : null;
}

function op_read( array $request ) {
	return is_file( $request['file'] ) ? base64_encode( file_get_contents( $request['file'] ) ) : null;
}

/** With no mode given, an existing file is written in place, which keeps its owner and group. */
function op_write( array $request ) {
	$file    = realpath( $request['file'] ) ?: $request['file'];
	$content = base64_decode( $request['content'] );
	make_folder( dirname( $file ), 0711 );
	if ( is_file( $file ) && ! $request['mode'] ) {
		$mode = fileperms( $file ) & 07777;
		@chmod( $file, $mode | 0200 );
		try {
			file_put_contents( $file, $content, LOCK_EX );
		} finally {
			@chmod( $file, $mode );
		}
	} else {
		write_file( $file, $content, $request['mode'] ?: 0644 );
	}
}

function op_remove( array $request ) {
	return remove_tree( $request['path'] );
}

function op_install_code( array $request ) {
	$folder = Home::$private . '/code/' . $request['code'];
	$draft  = $folder . '-' . bin2hex( random_bytes( 4 ) );
	foreach ( $request['files'] as $name => $content ) {
		make_folder( dirname( "$draft/$name" ), 0755 );
		write_file( "$draft/$name", $content, 0644, time() - 60 );
	}
	@rename( $draft, $folder ) || remove_tree( $draft );
}
