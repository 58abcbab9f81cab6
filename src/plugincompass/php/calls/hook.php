<?php
/**
 * Lists a hook's callbacks once a real page has been built, and applies it if given arguments.
 */

namespace PluginCompass;

/**
 * Nothing says whether a hook is an action or a filter. So a callback that returns nothing does
 * not take the argument from the next one, but if it is the plugin's, the result is still null.
 */
function apply_hook( $hook, array $values ) {
	$GLOBALS['wp_current_filter'][] = $hook;
	$lost                           = false;
	foreach ( $GLOBALS['wp_filter'][ $hook ]->callbacks ?? array() as $entries ) {
		foreach ( $entries as $entry ) {
			$returned = call_user_func_array( $entry['function'], array_slice( $values, 0, $entry['accepted_args'] ) );
			if ( null !== $returned ) {
				$values[0] = $returned;
			} elseif ( describe_callback( $entry['function'] )['own'] ) {
				$lost = true;
			}
		}
	}
	array_pop( $GLOBALS['wp_current_filter'] );
	return $lost ? null : ( $values[0] ?? null );
}

return static function ( array $arguments ) {
	add_action(
		'shutdown',
		static function () use ( $arguments ) {
			$callbacks = callbacks_on( $arguments['hook'] );
			$is_own    = in_array( true, array_column( $callbacks, 'own' ), true );
			reply( compact( 'callbacks' ) );
			if ( null !== $arguments['args'] && ( $is_own || $arguments['force'] ) ) {
				ob_start();
				$value = apply_hook( $arguments['hook'], $arguments['args'] );
				$text  = is_string( $value ) ? $value : wp_json_encode( $value, JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE );
				reply( array( 'printed' => (string) ob_get_clean(), 'value' => (string) $text ) );
			}
		},
		0
	);
};
