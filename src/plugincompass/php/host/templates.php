<?php
/**
 * Templates: built as a site under a lock, then sealed and published by a marker.
 */

namespace PluginCompass\Host;

final class Templates {
	public static $locks = array();
}

function ready_templates() {
	return array_values(
		array_filter(
			entries( Home::$private . '/templates' ),
			static function ( $name ) {
				return is_file( Home::$private . "/templates/$name/ready" );
			}
		)
	);
}

function lock_template( $name ) {
	return try_lock( make_folder( Home::$private . '/templates', 0711 ) . "/$name.lock" );
}

/** Waits for whoever is building it. True if the caller must build it, and now holds the lock. */
function op_claim_template( array $request ) {
	$folder = Home::$private . '/templates/' . $request['name'];
	while ( ! $lock = lock_template( $request['name'] ) ) {
		yield;
	}
	clearstatcache();
	if ( is_file( "$folder/ready" ) ) {
		return false;
	}
	is_dir( $folder ) && destroy( $folder );
	Templates::$locks[ $request['name'] ] = $lock;
	return true;
}

function lay_out_template( array $site ) {
	make_folder( $site['files_dir'], 0711 );
	finish( copy_tree_in_steps( $site['code_dir'] . '/skeleton/wp-content', $site['content_dir'] ) );
	// WordPress's own themes where the host has any: the host's theme would be part of every test.
	$themes = themes_folder();
	finish( copy_tree_in_steps( $site['code_dir'] . '/skeleton/wp-content/plugins', $site['content_dir'] . '/themes' ) );
	foreach ( preg_grep( '/^twenty[a-z]+$/', entries( $themes ) ) ?: entries( $themes ) as $name ) {
		is_dir( "$themes/$name" ) && symlink( "$themes/$name", $site['content_dir'] . "/themes/$name" );
	}
}

/** Removes the least recently used ones, but none that a site links to or that is locked. */
function prune_templates( $most_bytes ) {
	$used  = array();
	$bytes = array();
	clearstatcache();
	foreach ( ready_templates() as $name ) {
		$used[ $name ]  = @filemtime( Home::$private . "/templates/$name/ready" );
		$bytes[ $name ] = read_record( Home::$private . "/templates/$name/site.php" )['bytes'] ?? 0;
	}
	asort( $used );
	foreach ( array_keys( $used ) as $name ) {
		$ready = Home::$private . "/templates/$name/ready";
		if ( array_sum( $bytes ) > $most_bytes && ( $lock = lock_template( $name ) ) && @unlink( $ready ) ) {
			// A site's record is written before it looks for the marker, so one of us sees the other.
			if ( in_array( (string) $name, array_column( op_sites(), 'template' ), true ) ) {
				write_file( $ready, '', 0644, $used[ $name ] );
			} else {
				destroy( dirname( $ready ) );
				unset( $bytes[ $name ] );
			}
		}
	}
	Home::hang_up();
}

function op_publish( array $request ) {
	$folder = Sites::$open[ $request['site'] ]['folder'];
	$site   = read_record( "$folder/site.php" );
	finish( stop_requests_in_steps( $site ) );
	$site['tables'] = array_merge( tables_under( $site['table_prefix'] ), tables_under( $site['table_prefix'], 'SYSTEM VERSIONED' ), tables_under( $site['table_prefix'], 'SEQUENCE' ) );
	$site['bytes']  = seal_tree( $site['content_dir'] )
		+ (int) sql( 'SELECT SUM( data_length + index_length ) FROM information_schema.tables WHERE table_schema = DATABASE() AND INSTR( table_name, ? ) = 1', $site['table_prefix'] )[0];
	Home::hang_up();
	$site['schema'] = seal_schema( $site );
	save_record( $folder, $site );
	unlink( Home::$private . '/sites/' . $site['id'] );
	write_file( "$folder/ready", '' );
	prune_templates( $request['most_bytes'] );
	unset( Sites::$open[ $request['site'] ], Templates::$locks[ basename( $folder ) ] );
}
