<?php
/**
 * An unpacked copy of the host's WP-CLI. OPcache keeps plain files between commands, and not a phar's.
 */

namespace PluginCompass\Host;

const WP_CLI_ENTRY = 'vendor/wp-cli/wp-cli/php/boot-fs.php';

/** Another one once WP-CLI is updated. Null unless the program is a phar that any `php` would run. */
function wp_cli_folder( $program ) {
	$start   = $program && Home::$private ? (string) @file_get_contents( $program, false, null, 0, 400 ) : '';
	$is_phar = 0 === strpos( $start, "#!/usr/bin/env php\n" ) && strpos( $start, '__HALT_COMPILER' ) && class_exists( 'Phar' );
	return $is_phar ? Home::$private . '/code/wp-cli-' . md5( $program . filemtime( $program ) . filesize( $program ) ) : null;
}

/** A part of the greeting. */
function describe_wp_cli( $program ) {
	$folder = wp_cli_folder( $program );
	return array(
		'wp_cli_entry'      => $folder && is_file( "$folder/" . WP_CLI_ENTRY ) ? "$folder/" . WP_CLI_ENTRY : null,
		'can_unpack_wp_cli' => $folder && ! is_dir( $folder ),
	);
}

/** A copy that does not work is left empty, so that no run tries again. */
function op_unpack_wp_cli( array $request ) {
	$folder = wp_cli_folder( $request['program'] );
	$draft  = make_folder( "$folder-" . bin2hex( random_bytes( 6 ) ), 0700 );
	$unpack = 'copy( $argv[1], "wp.phar" ); ( new Phar( "wp.phar" ) )->extractTo( "." ); unlink( "wp.phar" );';
	$php    = escapeshellarg( PHP_BINARY );
	$line   = "$php -r '$unpack' -- " . escapeshellarg( $request['program'] ) . " && $php " . WP_CLI_ENTRY . " cli has-command 'option get'";
	try {
		$done = yield from op_run( array( 'line' => $line, 'cwd' => $draft ) + $request );
		if ( 0 !== $done['exit_code'] ) {
			remove_tree( $draft );
			make_folder( $draft, 0700 );
		}
		// Another run may have been quicker.
		@rename( $draft, $folder );
	} finally {
		remove_tree( $draft );
	}
	return describe_wp_cli( $request['program'] )['wp_cli_entry'];
}
