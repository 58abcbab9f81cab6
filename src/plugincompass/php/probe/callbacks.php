<?php
/**
 * Where a callback is written, and what it is called.
 */

namespace PluginCompass;

function callback_name( $callback ) {
	if ( is_array( $callback ) && 2 === count( $callback ) && isset( $callback[0], $callback[1] ) && is_string( $callback[1] ) ) {
		$owner = is_object( $callback[0] ) ? get_class( $callback[0] ) : $callback[0];
		return ( is_string( $owner ) ? strtok( $owner, "\0" ) : gettype( $owner ) ) . '::' . $callback[1];
	}
	if ( is_object( $callback ) ) {
		return $callback instanceof \Closure ? 'a closure' : get_class( $callback );
	}
	return is_string( $callback ) ? $callback : gettype( $callback );
}

/** The function or method, else the class that should have held it. */
function reflect_callback( $callback ) {
	if ( is_string( $callback ) && strpos( $callback, '::' ) ) {
		$callback = explode( '::', $callback, 2 );
	} elseif ( is_object( $callback ) && ! $callback instanceof \Closure ) {
		$callback = array( $callback, '__invoke' );
	}
	try {
		if ( ! is_array( $callback ) ) {
			return new \ReflectionFunction( $callback );
		}
		$class = new \ReflectionClass( $callback[0] ?? '' );
		return $class->hasMethod( $callback[1] ?? '' ) ? $class->getMethod( $callback[1] ) : $class;
	} catch ( \Throwable $error ) {
		return null;
	}
}

function plugin_folder() {
	return WP_PLUGIN_DIR . '/' . dirname( Site::$config['probe']['plugin'] ?? '' ) . '/';
}

function is_plugin_file( $file ) {
	return 0 === strpos( (string) $file, plugin_folder() );
}

function describe_callback( $callback ) {
	$code = reflect_callback( $callback );
	$file = $code ? (string) $code->getFileName() : '';
	// An inherited method is written elsewhere, but the object is still the plugin's.
	if ( ! is_plugin_file( $file ) && is_array( $callback ) && is_object( $callback[0] ?? null ) ) {
		$class = new \ReflectionClass( $callback[0] );
		if ( is_plugin_file( $class->getFileName() ) ) {
			$code = $class;
			$file = $class->getFileName();
		}
	}
	return array(
		'name'   => callback_name( $callback ),
		'file'   => is_plugin_file( $file ) ? substr( $file, strlen( plugin_folder() ) ) : $file,
		'line'   => $file ? $code->getStartLine() : 0,
		'own'    => is_plugin_file( $file ),
		'exists' => is_callable( $callback ),
	);
}

function callbacks_on( $hook ) {
	$found = array();
	foreach ( $GLOBALS['wp_filter'][ $hook ]->callbacks ?? array() as $priority => $entries ) {
		foreach ( $entries as $entry ) {
			$found[] = describe_callback( $entry['function'] ) + compact( 'hook', 'priority' );
		}
	}
	return $found;
}

/** The plugin's callbacks that may have been running, for a fatal error that has no stack. */
function running_callbacks() {
	$running = array();
	foreach ( array_unique( array_reverse( array_slice( $GLOBALS['wp_current_filter'] ?? array(), -20 ) ) ) as $hook ) {
		$priority = isset( $GLOBALS['wp_filter'][ $hook ] ) ? $GLOBALS['wp_filter'][ $hook ]->current_priority() : false;
		foreach ( callbacks_on( $hook ) as $callback ) {
			if ( $callback['own'] && false !== $priority && $callback['priority'] <= $priority ) {
				$running[] = $callback;
			}
		}
	}
	return $running;
}
