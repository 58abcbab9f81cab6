<?php
/**
 * The ways in which hosts differ: their PHP, and where they keep WordPress.
 */

namespace PluginCompass\Host;

const NEEDED_FUNCTIONS     = array( 'proc_open', 'proc_get_status', 'proc_close', 'symlink', 'disk_free_space' );
const SECONDS_TO_TRUST_PHP = 300;

/** The folder itself, or the one beside its wp-config.php in which WordPress has been put. */
function find_core( $folder ) {
	foreach ( $folder && ! @is_file( "$folder/wp-settings.php" ) ? array( $folder, "$folder/web" ) : array() as $root ) {
		$found = @is_file( "$root/wp-config.php" ) ? glob( addcslashes( $root, '*?[\\' ) . '/*/wp-settings.php' ) : array();
		if ( $found && 1 === count( $found ) && ! is_file( dirname( $found[0] ) . '/wp-config.php' ) ) {
			return dirname( $found[0] );
		}
	}
	return $folder;
}

/** Where the content folder has been moved, WordPress's own themes may have stayed behind. */
function themes_folder() {
	$usual   = Home::$core . '/wp-content/themes';
	$folders = array( defined( 'WP_CONTENT_DIR' ) ? WP_CONTENT_DIR . '/themes' : $usual, $usual );
	foreach ( $folders as $folder ) {
		if ( preg_grep( '/^twenty[a-z]+$/', entries( $folder ) ) ) {
			return $folder;
		}
	}
	return $folders[0];
}

/** A part of the greeting. */
function describe_hosting( array $request ) {
	$wp_cli = find_program( $request['wp_cli'] );
	$known  = Home::$private . '/lanes/site-php';
	$is_new = Home::$private && @filemtime( $known ) > time() - SECONDS_TO_TRUST_PHP;
	return describe_wp_cli( $wp_cli ) + array(
		'php_program'        => find_program( $request['php'] ) ?: PHP_BINARY,
		'wp_cli_is_php'      => $wp_cli && preg_match( '/^#!.*php/', (string) @file_get_contents( $wp_cli, false, null, 0, 200 ) ),
		'site_php'           => $is_new ? file_get_contents( $known ) : null,
		'disabled_functions' => array_values( array_diff( NEEDED_FUNCTIONS, array_filter( NEEDED_FUNCTIONS, 'function_exists' ) ) ),
	);
}

/** Asks through the gate, by a site that lasts for one request: hosts often forbid PHP in wp-content. */
function op_site_php( array $request ) {
	$folder = Lanes::folder() . "/{$request['site']}";
	$link   = make_folder( Home::$private . '/sites', 0711 ) . "/{$request['site']}";
	try {
		write_file( make_folder( "$folder/ssh", 0711 ) . '/enter.php', '<?php header( "X-PluginCompass-PHP: " . PHP_VERSION ); exit;' );
		write_file( "$folder/site.php", GUARD . json_encode( array( 'table_prefix' => 'none', 'code_dir' => $folder ) ) );
		symlink( $folder, $link );
		$head = fetch( $request['url'] . '/', authorization_header( $request ) );
	} finally {
		@unlink( $link );
		remove_tree( $folder );
	}
	if ( preg_match( '/^X-PluginCompass-PHP: *(\d+\.\d+\.\d+)/mi', $head, $found ) ) {
		write_file( Lanes::folder() . '/site-php', $found[1] );
	}
	return array( 'version' => $found[1] ?? null, 'status' => status_of( $head ) );
}

/** For an agent that has done nothing else: runs wp-config.php after a test site's constants. */
function op_rehearse( array $request ) {
	foreach ( array( 'WP_HOME', 'WP_SITEURL', 'WP_CONTENT_URL', 'AUTH_KEY', 'WP_DEBUG' ) as $name ) {
		define( $name, 'http://test.invalid' );
	}
	try {
		Home::enter( $request['path'] );
	} catch ( \Throwable $error ) {
		return array( 'config_error' => $error->getMessage() );
	}
	$config = Home::config_file();
	$parent = is_dir( Home::$core . '/wp-content' ) ? Home::$core . '/wp-content' : Home::$core;
	$locked = array();
	is_writable( is_dir( Home::folder() ) ? Home::folder() : $parent ) || $locked[] = $parent;
	// Its owner can lift a read-only mode for a moment, as op_write() does.
	$is_hooked = false !== strpos( file_get_contents( $config ), $request['hook_mark'] );
	$is_hooked || is_writable( $config ) || fileowner( $config ) === fstat( tmpfile() )['uid'] || $locked[] = $config;
	return array(
		'locked'    => $locked,
		'has_theme' => (bool) glob( addcslashes( themes_folder(), '*?[\\' ) . '/*/style.css' ),
	);
}

/** Set-up makes wp-content where WordPress has none, and nothing else leaves it empty. */
function op_remove_home() {
	$is_removed = remove_tree( Home::folder() );
	@rmdir( dirname( Home::folder() ) );
	return $is_removed;
}
