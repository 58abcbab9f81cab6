<?php
/**
 * What only the web server's user can do or know. None of it loads WordPress.
 */

namespace PluginCompass;

function kill_with_children( $pid ) {
	$children = preg_split( '/\s+/', (string) @file_get_contents( "/proc/$pid/task/$pid/children" ), -1, PREG_SPLIT_NO_EMPTY );
	posix_kill( (int) $pid, 9 );
	array_map( __FUNCTION__, $children );
}

function stop_workers() {
	// In a threaded server the process serves others too.
	foreach ( PHP_ZTS || ! function_exists( 'posix_kill' ) ? array() : scandir( Site::$config['scratch'] ) as $name ) {
		if ( preg_match( '/^worker-(\d+)$/', $name, $pid ) && ! flock( fopen( Site::$config['scratch'] . "/$name", 'r' ), LOCK_SH | LOCK_NB ) ) {
			kill_with_children( $pid[1] );
		}
	}
}

function unlock_folders( $folder ) {
	if ( is_dir( $folder ) && ! is_link( $folder ) ) {
		@chmod( $folder, 0777 );
		foreach ( array_diff( @scandir( $folder ) ?: array(), array( '.', '..' ) ) as $name ) {
			unlock_folders( "$folder/$name" );
		}
	}
}

switch ( Site::instruction( 'errand' ) ) {
	case 'stop':
		stop_workers();
		break;
	case 'unlock':
		unlock_folders( Site::$config['content_dir'] );
		unlock_folders( Site::$config['scratch'] );
		break;
	case 'inspect':
		$shared = array( '', 'wp-config.php', 'wp-settings.php', 'wp-includes', 'wp-admin', 'wp-content', 'wp-content/plugins', 'wp-content/themes' );
		echo json_encode(
			array(
				'workers'  => Workers::pool_size(),
				'writable' => array_values(
					array_filter(
						$shared,
						static function ( $name ) {
							return is_writable( ABSPATH . $name );
						}
					)
				),
			)
		);
}
exit;
