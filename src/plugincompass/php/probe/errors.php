<?php
/**
 * Records the PHP errors that a request survives, with their stacks.
 */

namespace PluginCompass;

function record_error( $level, $message, $file = '', $line = 0 ) {
	if ( ! ( error_reporting() & $level ) || $level & Lifetime::FATAL ) {
		return false;
	}
	$stack = Journal::stack();
	if ( ! $stack || $stack[0][0] !== $file || $stack[0][1] !== $line ) {
		array_unshift( $stack, array( $file, $line, '' ) );
	}
	$files = array_column( $stack, 0 );
	// WP-CLI's own deprecations would otherwise turn up in checks of the site's log.
	$is_wp_cli = defined( 'WP_CLI_VENDOR_DIR' ) && 0 === strpos( $file, WP_CLI_VENDOR_DIR );
	if ( $is_wp_cli && E_DEPRECATED === $level && ! array_filter( $files, __NAMESPACE__ . '\is_plugin_file' ) ) {
		return true;
	}
	if ( ! Journal::has_room_for( "level $level", md5( json_encode( array_slice( $stack, 0, 6 ) ) ) ) ) {
		return true;
	}
	$label = 'Notice';
	if ( $level & ( E_WARNING | E_USER_WARNING ) ) {
		$label = 'Warning';
	} elseif ( $level & ( E_DEPRECATED | E_USER_DEPRECATED ) ) {
		$label = 'Deprecated';
	}
	Lifetime::mirror_in_log( $label, $message, $file, $line );
	Journal::write( 'php_error', compact( 'label' ), $message, $stack );
	return false;
}

set_error_handler( __NAMESPACE__ . '\record_error' );
// WP-CLI prints errors, where those of core or a dependency would fail the plugin's assertions.
ini_set( 'display_errors', '0' );

// On REST requests WordPress puts these complaints in headers and raises no error.
add_action(
	'rest_api_init',
	static function () {
		foreach ( array( 'doing_it_wrong', 'deprecated_function', 'deprecated_argument' ) as $kind ) {
			remove_filter( "{$kind}_trigger_error", '__return_false' );
		}
	}
);

add_action(
	'wp_loaded',
	static function () {
		if ( 'cli' !== PHP_SAPI && headers_sent( $file, $line ) ) {
			Journal::write( 'early_output', array(), '', array( array( $file, $line, '' ) ) );
		}
	},
	PHP_INT_MAX
);
