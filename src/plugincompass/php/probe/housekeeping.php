<?php
/**
 * Keeps WordPress from calling home, and from writing among the core files that sites share.
 */

namespace PluginCompass;

// With outgoing HTTP blocked, the update checks would log warnings on a healthy site.
add_action(
	'plugins_loaded',
	static function () {
		foreach ( array( 'core', 'plugins', 'themes' ) as $kind ) {
			remove_action( 'admin_init', "_maybe_update_$kind" );
		}
		foreach ( array( 'plugins.php', 'themes.php', 'update.php', 'update-core.php' ) as $screen ) {
			// "Check again" asks for it.
			isset( $_GET['force-check'] ) || remove_action( "load-$screen", 'wp_update_plugins' );
			remove_action( "load-$screen", 'wp_update_themes' );
		}
	}
);
add_filter( 'pre_site_transient_php_check_' . md5( PHP_VERSION ), static function () {
	return array( 'is_supported' => true, 'is_secure' => true, 'is_acceptable' => true, 'is_lower_than_future_minimum' => false, 'recommended_version' => PHP_VERSION );
} );
add_filter( 'pre_site_transient_browser_' . md5( $_SERVER['HTTP_USER_AGENT'] ?? '' ), static function () {
	return array( 'upgrade' => false, 'insecure' => false );
} );
// Else each admin page in a browser makes three requests to find that out.
add_filter( 'pre_site_option_can_compress_scripts', '__return_zero' );
add_filter( 'should_load_remote_block_patterns', '__return_false' );
// Action Scheduler's own cron, which would run between steps.
add_filter( 'action_scheduler_allow_async_request_runner', '__return_false' );
// It takes the focus 200 ms after the page loads, in the middle of a test's typing.
add_filter( 'enable_login_autofocus', '__return_false' );
add_filter( 'admin_email_check_interval', '__return_zero' );

add_filter( 'flush_rewrite_rules_hard', '__return_false', PHP_INT_MAX );
add_filter( 'got_url_rewrite', '__return_true' );
// A bulk update writes .maintenance beside the core files, which would close every site.
add_filter(
	'map_meta_cap',
	static function ( $needed, $capability ) {
		$is_update = in_array( $capability, array( 'update_core', 'update_plugins', 'update_themes' ), true );
		$updaters  = array( 'update.php', 'update-core.php', 'admin-ajax.php' );
		$is_asked  = preg_match( '/^(do-\w+-(upgrade|reinstall)|update-(selected|plugin|theme))/', (string) filter_var( $_REQUEST['action'] ?? '' ) );
		return $is_update && $is_asked && in_array( $GLOBALS['pagenow'] ?? '', $updaters, true ) ? array( 'do_not_allow' ) : $needed;
	},
	10,
	2
);

// A host's own UPLOADS constant would send every site's files to the host's folder.
add_filter(
	'upload_dir',
	static function ( $uploads ) {
		if ( 0 === strpos( $uploads['basedir'], WP_CONTENT_DIR ) || ! defined( 'UPLOADS' ) ) {
			return $uploads;
		}
		$own = array( 'basedir' => WP_CONTENT_DIR . '/uploads', 'baseurl' => WP_CONTENT_URL . '/uploads' );
		return $own + array( 'path' => $own['basedir'] . $uploads['subdir'], 'url' => $own['baseurl'] . $uploads['subdir'] ) + $uploads;
	},
	PHP_INT_MIN
);

// Test users need no strong hash, and the default one takes longer than a page.
add_filter(
	'wp_hash_password_options',
	static function () {
		return array( 'cost' => 4 );
	}
);
