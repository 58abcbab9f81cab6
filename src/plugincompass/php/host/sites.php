<?php
/**
 * Making sites. A site's record is written before anything that it names, so whatever a killed
 * run leaves can be found and removed.
 */

namespace PluginCompass\Host;

final class Sites {
	/** This run's sites: each one's private folder, lock and journal. */
	public static $open = array();
	/** The sites that are still being made, as keys. */
	public static $unfinished = array();

	public static function send_journals() {
		foreach ( self::$open as $id => $site ) {
			$lines = isset( $site['journal'] ) ? stream_get_contents( $site['journal'] ) : '';
			if ( $lines ) {
				Agent::send( array( 'site' => $id, 'journal' => base64_encode( $lines ) ) );
			}
		}
	}

	/** The client is gone, and nobody will look at its sites. */
	public static function abandon() {
		foreach ( self::$open as $site ) {
			try {
				// One that was reopened stays until its old expiry.
				isset( $site['is_kept'] ) || destroy( $site['folder'] );
			} catch ( \Throwable $error ) {
				// It has expired, so the next reaper tries again.
				continue;
			}
		}
		self::$open = array();
	}
}

/** The record's date is its expiry, so reaping reads no record. */
function save_record( $folder, array $site ) {
	write_file( "$folder/site.php", GUARD . json_encode( $site ), 0644, $site['expires'] );
}

function op_create( array $request ) {
	Sites::$unfinished[ $request['site']['id'] ] = true;
	try {
		return yield from create_in_steps( $request );
	} finally {
		unset( Sites::$unfinished[ $request['site']['id'] ] );
		Sites::$unfinished || Home::hang_up();
	}
}

function create_in_steps( array $request ) {
	$site   = $request['site'] + array( 'expires' => time() - 1 );
	$folder = $request['folder'];
	make_folder( dirname( $folder ), 0711 );
	make_folder( Lanes::folder() . '/slots', 0777 );
	make_folder( Home::$private . '/code/opcache', 0700 );
	make_folder( $folder, 0711 );
	Sites::$open[ $site['id'] ] = array( 'folder' => $folder, 'lock' => try_lock( "$folder/in-use" ) );
	save_record( $folder, $site );
	if ( $site['template'] ) {
		$site = yield from clone_template( $site, $folder );
	} else {
		lay_out_template( $site );
		symlink( $folder, make_folder( Home::$private . '/sites', 0711 ) . '/' . $site['id'] );
	}
	make_folder( $site['scratch'], 0777 );
	write_helpers( $folder, $request['helpers'] );
	foreach ( array( $site['journal'], $site['error_log'] ) as $file ) {
		write_file( $file, GUARD, 0666 );
	}
	// For plugins that load WordPress by a path from their own folder.
	write_file( $site['files_dir'] . '/wp-load.php', '<?php require_once ' . var_export( Home::$core . '/wp-load.php', true ) . ';' );
	Sites::$open[ $site['id'] ]['journal'] = fopen( $site['journal'], 're' );
	if ( $request['archive'] ) {
		yield from unpack_in_steps( $request['archive'], $site['content_dir'] . '/plugins' );
	}
	return $site['table_prefix'];
}

function write_helpers( $folder, array $helpers ) {
	make_folder( "$folder/bin", 0700 );
	foreach ( $helpers as $name => $content ) {
		write_file( "$folder/bin/$name", $content, 0700 );
	}
}

function op_helpers( array $request ) {
	write_helpers( Sites::$open[ $request['site'] ]['folder'], $request['helpers'] );
}

/** Takes a kept site, and moves it to this client's code. Its journal is read from now on. */
function op_reopen( array $request ) {
	$id     = $request['site'];
	$folder = site_folders()[ $id ] ?? null;
	// A server answers before the run that made the site has let go of it.
	$give_up = microtime( true ) + 3;
	while ( $folder && ! ( $lock = try_lock( "$folder/in-use" ) ) && is_dir( $folder ) ) {
		if ( microtime( true ) >= $give_up ) {
			throw new Failure( 'site_in_use', "The site $id is running." );
		}
		yield;
	}
	$site = $folder ? read_record( "$folder/site.php" ) : null;
	if ( ! $site ) {
		throw new Failure( 'no_such_site', "There is no site $id; it may have expired." );
	}
	$site['code_dir']      = $request['code_dir'];
	$site['authorization'] = $request['authorization'];
	save_record( $folder, $site );
	$journal = fopen( $site['journal'], 're' );
	fseek( $journal, 0, SEEK_END );
	Sites::$open[ $id ] = compact( 'folder', 'lock', 'journal' ) + array( 'is_kept' => true );
	return $site;
}

function clone_template( array $site, $folder ) {
	$source   = Home::$private . '/templates/' . $site['template'];
	$template = read_record( "$source/site.php" );
	if ( ! is_file( "$source/ready" ) ) {
		throw new Failure( 'template_missing', "The site's template was removed just now." );
	}
	touch( "$source/ready" );
	$site = with_lane_database( $site );
	if ( $site['subsite'] ) {
		$site['table_prefix'] = register_subsite( $site );
	}
	save_record( $folder, $site );
	yield from copy_schema_in_steps( $template, $site );
	$plugins = $template['content_dir'] . '/plugins';
	make_folder( $site['files_dir'], 0711 );
	yield from copy_tree_in_steps( $template['content_dir'], $site['content_dir'], $plugins );
	// What dependencies wrote under ABSPATH.
	if ( is_dir( $template['scratch'] . '/root' ) ) {
		yield from copy_tree_in_steps( $template['scratch'] . '/root', make_folder( $site['scratch'], 0777 ) . '/root' );
	}
	foreach ( entries( $plugins ) as $name ) {
		symlink( "$plugins/$name", $site['content_dir'] . "/plugins/$name" );
	}
	return $site;
}

/**
 * One row makes it the host's subsite; archived, so that the host's own WordPress never serves it.
 * It must not yield, or `insert_id` could be another site's.
 */
function register_subsite( array $site ) {
	$blogs = quoted_name( Home::$prefix . 'blogs' );
	while ( true ) {
		sql(
			"INSERT INTO $blogs ( site_id, domain, path, registered, last_updated, public, archived ) VALUES ( ?, ?, ?, UTC_TIMESTAMP(), UTC_TIMESTAMP(), 0, 1 )",
			defined( 'SITE_ID_CURRENT_SITE' ) ? SITE_ID_CURRENT_SITE : 1,
			$site['subsite']['domain'],
			$site['subsite']['path']
		);
		$number = Home::database()->insert_id;
		// Tables left under this number are someone else's, and we would drop them.
		if ( ! tables_under( Home::$prefix . "{$number}_" ) ) {
			return Home::$prefix . "{$number}_";
		}
		sql( "DELETE FROM $blogs WHERE blog_id = ?", $number );
	}
}

function op_deploy( array $request ) {
	return unpack_in_steps( $request['archive'], $request['folder'] );
}

function op_stop_requests( array $request ) {
	return stop_requests_in_steps( read_record( Sites::$open[ $request['site'] ]['folder'] . '/site.php' ) );
}

function op_close( array $request ) {
	while ( isset( Sites::$unfinished[ $request['site'] ] ) ) {
		yield;
	}
	$open = Sites::$open[ $request['site'] ];
	if ( null === $request['keep_seconds'] ) {
		yield from destroy_in_steps( $open['folder'] );
		Sites::$unfinished || Home::hang_up();
	} else {
		$site = array( 'expires' => (int) ( time() + $request['keep_seconds'] ) ) + read_record( $open['folder'] . '/site.php' );
		// In one go: the client may leave without the answer, and a site that is still open is then removed.
		finish( stop_requests_in_steps( $site ) );
		save_record( $open['folder'], $site );
	}
	unset( Sites::$open[ $request['site'] ] );
}

function op_sites() {
	$sites = array();
	foreach ( site_folders() as $folder ) {
		$site = read_record( "$folder/site.php" );
		$site && $sites[] = array( 'running' => ! try_lock( "$folder/in-use", LOCK_SH, 're' ) ) + $site;
	}
	return $sites;
}

function site_folders() {
	$folders = array();
	foreach ( Home::$private ? entries( Home::$private . '/sites' ) : array() as $id ) {
		// A link is a template that is being built.
		is_link( Home::$private . "/sites/$id" ) || $folders[ $id ] = Home::$private . "/sites/$id";
	}
	return $folders;
}
