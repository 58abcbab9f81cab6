<?php
/**
 * Tells which of the plugin's scripts and styles a request registered, and which it printed.
 */

namespace PluginCompass;

function own_assets() {
	$folder = '/plugins/' . dirname( Site::$config['probe']['plugin'] ?? '' ) . '/';
	$assets = array();
	foreach ( array( 'style' => 'wp_styles', 'script' => 'wp_scripts' ) as $kind => $global ) {
		$queue = $GLOBALS[ $global ] ?? null;
		foreach ( $queue->registered ?? array() as $handle => $asset ) {
			// A small style is printed inline, and keeps only its path.
			$source = is_string( $asset->src ) && $asset->src ? $asset->src : (string) ( $asset->extra['path'] ?? '' );
			$at     = strpos( $source, $folder );
			if ( false !== $at && count( $assets ) < 300 ) {
				$is_due   = in_array( $handle, $queue->queue, true ) && $queue->done;
				$assets[] = array(
					'kind'    => $kind,
					'handle'  => (string) $handle,
					'file'    => strtok( substr( $source, $at + strlen( $folder ) ), '?' ) ?: '',
					'printed' => in_array( $handle, $queue->done, true ),
					'lacks'   => $is_due ? array_values( array_diff( array_filter( $asset->deps, 'is_string' ), array_keys( $queue->registered ) ) ) : array(),
				);
			}
		}
	}
	return compact( 'assets' );
}

Lifetime::$reporters[] = __NAMESPACE__ . '\own_assets';
