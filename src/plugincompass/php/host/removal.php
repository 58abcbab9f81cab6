<?php
/**
 * Removing sites: only what a record names.
 */

namespace PluginCompass\Host;

const SECONDS_TO_START = 60;

function has_running_requests( array $site ) {
	foreach ( preg_grep( '/^worker-/', entries( $site['scratch'] ) ) as $name ) {
		if ( ! try_lock( $site['scratch'] . "/$name", LOCK_SH, 're' ) ) {
			return true;
		}
	}
	return false;
}

function stop_requests_in_steps( array $site ) {
	// One that has just answered needs a moment to let go.
	$give_up = microtime( true ) + 0.5;
	while ( has_running_requests( $site ) ) {
		if ( microtime( true ) >= $give_up ) {
			return run_errand( $site, 'stop' );
		}
		yield;
	}
}

function destroy( $folder ) {
	finish( destroy_in_steps( $folder ) );
}

function destroy_in_steps( $folder ) {
	$site = read_record( "$folder/site.php" );
	if ( $site ) {
		@unlink( "$folder/ready" );
		yield from stop_requests_in_steps( $site );
		if ( $site['subsite'] && tables_under( Home::$prefix . 'blogs' ) ) {
			sql( 'DELETE FROM ' . quoted_name( Home::$prefix . 'blogs' ) . ' WHERE domain = ? AND path = ?', $site['subsite']['domain'], $site['subsite']['path'] );
		}
		if ( $site['table_prefix'] ) {
			yield from sql_in_steps( drops_under( database_of( $site ), $site['table_prefix'] ) );
		}
		if ( ! ( yield from remove_files_in_steps( $site ) ) ) {
			make_folder( $site['scratch'], 0777 );
			run_errand( $site, 'unlock' );
			clearstatcache();
			if ( ! ( yield from remove_files_in_steps( $site ) ) ) {
				throw new Failure( 'host_trouble', "{$site['files_dir']} holds files that only the web server's user can remove." );
			}
		}
		is_link( Home::$private . "/sites/{$site['id']}" ) && unlink( Home::$private . "/sites/{$site['id']}" );
	}
	remove_tree( $folder );
	if ( isset( $site['lane_database'] ) ) {
		yield from empty_database_in_steps( $site['lane_database'] );
	}
}

function remove_files_in_steps( array $site ) {
	foreach ( entries( Home::$private . '/code/opcache' ) as $build ) {
		yield from remove_tree_in_steps( Home::$private . "/code/opcache/$build" . $site['files_dir'] );
	}
	return ( yield from remove_tree_in_steps( $site['files_dir'] ) ) && ( yield from remove_tree_in_steps( $site['scratch'] ) );
}

/** Removes expired sites and half-built templates. Gives the sites' names. */
function reap( $is_asked_for ) {
	$turn = Home::$private ? fopen( Lanes::folder() . '/reaper', 'ce' ) : null;
	if ( ! $turn || ! flock( $turn, $is_asked_for ? LOCK_EX : LOCK_EX | LOCK_NB ) ) {
		return array();
	}
	clearstatcache();
	$reaped  = array();
	$trouble = null;
	foreach ( site_folders() as $id => $folder ) {
		$expires = @filemtime( "$folder/site.php" ) ?: @filemtime( $folder ) + SECONDS_TO_START;
		try {
			// A run that ended since the first look has renewed its site.
			if ( $expires <= time() && ( $lock = try_lock( "$folder/in-use" ) ) && ( read_record( "$folder/site.php" )['expires'] ?? 0 ) <= time() ) {
				destroy( $folder );
				$reaped[] = $id;
			}
		} catch ( \Throwable $error ) {
			$trouble = $error;
		}
	}
	foreach ( entries( Home::$private . '/templates' ) as $name ) {
		$folder = Home::$private . "/templates/$name";
		if ( is_dir( $folder ) && ! is_file( "$folder/ready" ) && ( $lock = lock_template( $name ) ) && ! is_file( "$folder/ready" ) ) {
			destroy( $folder );
		}
	}
	if ( $trouble && $is_asked_for ) {
		throw $trouble;
	}
	return $reaped;
}

function op_cleanup( array $request ) {
	$reaped = reap( true );
	Home::$private && prune_templates( $request['most_bytes'] ?? PHP_INT_MAX );
	return $reaped;
}

function op_delete( array $request ) {
	$folder = site_folders()[ $request['site'] ] ?? null;
	if ( ! $folder ) {
		throw new Failure( 'no_such_site', "There is no site {$request['site']}." );
	}
	if ( ! $lock = try_lock( "$folder/in-use" ) ) {
		throw new Failure( 'site_in_use', "The site {$request['site']} is running." );
	}
	destroy( $folder );
}

function op_delete_templates() {
	foreach ( entries( Home::$private . '/templates' ) as $name ) {
		is_dir( Home::$private . "/templates/$name" ) && destroy( Home::$private . "/templates/$name" );
	}
}
