<?php
/**
 * Shell lines on the host. sshd does not stop a command when its client goes, so we do.
 */

namespace PluginCompass\Host;

function find_program( $name ) {
	$name    = preg_replace( '~^\~(?=/)~', (string) getenv( 'HOME' ), $name );
	$folders = array_merge( explode( ':', (string) getenv( 'PATH' ) ), array( '/usr/local/bin', getenv( 'HOME' ) . '/bin', getenv( 'HOME' ) . '/.local/bin' ) );
	foreach ( false === strpos( $name, '/' ) ? $folders : array( null ) as $folder ) {
		$file = null === $folder ? $name : "$folder/$name";
		if ( is_file( $file ) && is_executable( $file ) ) {
			return '/' === $file[0] ? $file : getcwd() . "/$file";
		}
	}
	return null;
}

function in_own_group( array $argv ) {
	$setsid = find_program( 'setsid' );
	$by_php = 'posix_setsid(); pcntl_exec( $argv[1], array_slice( $argv, 2 ) );';
	return array_merge( $setsid ? array( $setsid ) : array( PHP_BINARY, '-r', $by_php, '--' ), $argv );
}

function op_run( array $request ) {
	// A file keeps the line, which may hold a key, out of the process list.
	$script = tmpfile();
	fwrite( $script, $request['line'] );
	$shell   = find_program( 'bash' ) ?: '/bin/sh';
	$argv    = array( '/bin/sh', '-c', $request['tether'], 'plugincompass', $shell, stream_get_meta_data( $script )['uri'] );
	$env     = $request['env'] + getenv();
	$env     = array( 'PATH' => ltrim( $request['bin'] . ':' . getenv( 'PATH' ), ':' ) ) + $env;
	$process = proc_open( in_own_group( $argv ), array( array( 'pipe', 'r' ), array( 'pipe', 'w' ), array( 'pipe', 'w' ) ), $pipes, $request['cwd'], $env );
	$output  = array( 1 => '', 2 => '' );
	$give_up = microtime( true ) + $request['seconds'];
	try {
		stream_set_blocking( $pipes[1], false );
		stream_set_blocking( $pipes[2], false );
		do {
			yield;
			$status = proc_get_status( $process );
			foreach ( array( 1, 2 ) as $stream ) {
				$output[ $stream ] .= stream_get_contents( $pipes[ $stream ], 4 << 20 );
			}
			$truncated = max( array_map( 'strlen', $output ) ) > $request['most_bytes'];
		} while ( $status['running'] && ! $truncated && microtime( true ) < $give_up );
	} finally {
		// The tether kills the line's whole process group when this pipe closes.
		fclose( $pipes[0] );
	}
	return array(
		'exit_code' => $status['running'] ? ( $truncated ? 141 : null ) : $status['exitcode'],
		'stdout'    => $output[1],
		'stderr'    => str_replace( end( $argv ), 'line.sh', $output[2] ),
		'truncated' => $truncated,
	);
}
