<?php
/**
 * Records the PHP errors that a request survives, with their stacks.
 */

namespace PluginCompass;

function record_error( $level, $message, $file = '', $line = 0 ) {
	// Called by a plugin's handler, whose frames would take the blame for others' errors.
	if ( null !== Handlers::$handed_on ) {
		Handlers::$handed_on = true;
		return false;
	}
	if ( Handlers::is_silenced( $level ) || $level & Lifetime::FATAL ) {
		return false;
	}
	return ! Handlers::note( describe_error( $level, $message, $file, $line ) );
}

function describe_error( $level, $message, $file, $line ) {
	$message = Root\Redirection::with_reason( $message );
	$stack   = Journal::stack();
	// What fails within the redirection of files or connections is the caller's operation.
	if ( $stack && in_array( dirname( $file ), array( PLUGINCOMPASS_CODE . '/root', __DIR__ . '/network' ), true ) ) {
		[ $file, $line ] = $stack[0];
	}
	if ( ! $stack || $stack[0][0] !== $file || $stack[0][1] !== $line ) {
		array_unshift( $stack, array( $file, $line, '' ) );
	}
	$place = md5( serialize( array_slice( $stack, 0, 6 ) ) );
	return compact( 'level', 'message', 'file', 'line', 'stack', 'place' );
}

/** False if the error is not worth a line in the site's log either. */
function write_error( array $error ) {
	[ 'level' => $level, 'message' => $message, 'file' => $file, 'line' => $line, 'stack' => $stack ] = $error;

	$files = array_column( $stack, 0 );
	// WP-CLI's own deprecations would otherwise turn up in checks of the site's log.
	$is_wp_cli = defined( 'WP_CLI_VENDOR_DIR' ) && 0 === strpos( $file, WP_CLI_VENDOR_DIR );
	if ( $is_wp_cli && E_DEPRECATED === $level && ! array_filter( $files, __NAMESPACE__ . '\is_plugin_file' ) ) {
		return false;
	}
	// Each line has room of its own, so that one line reached in many ways hides no other.
	$is_new_line = Journal::is_first( "lines of level $level", "$file:$line" );
	if ( ! Journal::has_room_for( "level $level", $error['place'] ) && ! $is_new_line ) {
		return false;
	}
	$label = 'Notice';
	if ( $level & ( E_WARNING | E_USER_WARNING | E_USER_ERROR ) ) {
		$label = 'Warning';
	} elseif ( $level & ( E_DEPRECATED | E_USER_DEPRECATED ) ) {
		$label = 'Deprecated';
	}
	Lifetime::mirror_in_log( $label, $message, $file, $line );
	Journal::write( 'php_error', compact( 'label' ), $message, $stack );
	return true;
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
		// Without a file, it was no output: wp-cron.php ends its answer early under PHP-FPM.
		if ( 'cli' !== PHP_SAPI && headers_sent( $file, $line ) && $file ) {
			Journal::write( 'early_output', array(), '', array( array( $file, $line, '' ) ) );
		}
	},
	PHP_INT_MAX
);
