<?php
/**
 * What the probe adds for the audit's requests, and for no others.
 */

namespace PluginCompass;

function is_called_by_plugin() {
	return (bool) array_filter( array_column( Journal::backtrace(), 'file' ), __NAMESPACE__ . '\is_plugin_file' );
}

/** Only wp-cron.php can tell, since a plugin may load its callback for cron alone. */
function record_cron_event( $answer, $time, $hook ) {
	if ( wp_doing_cron() && is_string( $hook ) && ! is_called_by_plugin() ) {
		Journal::write( 'cron_event', array( 'hook' => $hook, 'has_callback' => (bool) has_action( $hook ) ) );
	}
	return $answer;
}

/** WordPress fires nothing for a nonce but this filter, so the stack says what is being done. */
function record_nonce( $life ) {
	static $seen = array(), $is_ours = false;
	$frames = $is_ours ? array() : array_column( debug_backtrace( 0, 6 ), 'args', 'function' );
	$is_made = isset( $frames['wp_create_nonce'] );
	if ( ! $is_made && ! isset( $frames['wp_verify_nonce'] ) ) {
		return $life;
	}
	// An action that is left out is -1, and one that is null is the empty string.
	$action  = ( $is_made ? $frames['wp_create_nonce'] + array( -1 ) : $frames['wp_verify_nonce'] + array( '', -1 ) )[ (int) ! $is_made ] ?? '';
	$offered = $is_made ? '' : $frames['wp_verify_nonce'][0] ?? '';
	if ( ! is_scalar( $action ) || ! is_scalar( $offered ) || isset( $seen[ "$is_made $action $offered" ] ) || count( $seen ) > 300 ) {
		return $life;
	}
	$seen[ "$is_made $action $offered" ] = true;
	if ( $is_made || is_called_by_plugin() ) {
		$is_ours = true;
		$nonce   = wp_create_nonce( $action );
		$is_ours = false;
		$data    = array(
			'use'      => $is_made ? 'made' : 'checked',
			'action'   => (string) $action,
			'value'    => (string) ( $is_made ? $nonce : $offered ),
			'is_valid' => $is_made || $nonce === $offered,
		);
		Journal::write( 'nonce', $data, '', $is_made ? array() : Journal::stack() );
	}
	return $life;
}

/** We show a widget in a page's content. One that reads that content must not meet itself there. */
function render_widgets_once( $settings, $name ) {
	if ( 'core/legacy-widget' === $name && is_callable( $settings['render_callback'] ?? null ) ) {
		$render                      = $settings['render_callback'];
		$settings['render_callback'] = static function ( ...$arguments ) use ( $render ) {
			static $is_inside = false;
			if ( $is_inside ) {
				return '';
			}
			$is_inside = true;
			$html      = $render( ...$arguments );
			$is_inside = false;
			return $html;
		};
	}
	return $settings;
}

add_filter( 'register_block_type_args', __NAMESPACE__ . '\render_widgets_once', 10, 2 );
add_filter( 'pre_unschedule_event', __NAMESPACE__ . '\record_cron_event', 10, 3 );
add_filter( 'nonce_life', __NAMESPACE__ . '\record_nonce', PHP_INT_MAX );

foreach ( array( 'added_option', 'add_site_option' ) as $plugincompass_hook ) {
	add_action(
		$plugincompass_hook,
		static function ( $name ) {
			is_called_by_plugin() && Journal::has_room_for( 'option', $name ) && Journal::write( 'option', array( 'name' => (string) $name ) );
		}
	);
}
unset( $plugincompass_hook );
