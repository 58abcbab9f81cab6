<?php
/**
 * Lists what the plugin has registered, once a real request has run its course.
 */

namespace PluginCompass;

/** Adds the callback's last line, and whether it takes anything from its caller. */
function described( $callback ) {
	$code = reflect_callback( $callback );
	return describe_callback( $callback ) + array(
		'last_line'  => $code && $code->getFileName() ? $code->getEndLine() : 0,
		'parameters' => $code instanceof \ReflectionFunctionAbstract ? $code->getNumberOfParameters() : 0,
	);
}

/** The plugin's callbacks by hook, and everyone's that cannot be called. */
function hooked_callbacks() {
	$found = array( 'hooks' => array(), 'uncallable' => array(), 'callable' => array() );
	foreach ( $GLOBALS['wp_filter'] as $hook => $callbacks ) {
		foreach ( $callbacks as $entries ) {
			foreach ( $entries as $entry ) {
				$callback = described( $entry['function'] ) + array( 'hook' => (string) $hook );
				if ( ! $callback['exists'] ) {
					$found['uncallable'][] = $callback + array( 'has_fired' => (bool) did_action( $hook ) );
					continue;
				}
				if ( $callback['own'] ) {
					$found['hooks'][] = $callback;
				}
				if ( is_admin() && is_string( $entry['function'] ) ) {
					$found['callable'][] = $entry['function'];
				}
			}
		}
	}
	return $found;
}

function own_shortcodes() {
	$found = array();
	foreach ( $GLOBALS['shortcode_tags'] as $tag => $callback ) {
		$found[] = described( $callback ) + array( 'hook' => (string) $tag );
	}
	return array_values( wp_list_filter( $found, array( 'own' => true, 'exists' => false ), 'OR' ) );
}

function block_renderers( array $names ) {
	$found = array();
	foreach ( $names as $name ) {
		$callback = \WP_Block_Type_Registry::get_instance()->get_registered( $name )->render_callback ?? null;
		$callback && $found[] = described( $callback ) + array( 'hook' => $name );
	}
	return $found;
}

function own_binding_sources() {
	$found = array();
	foreach ( function_exists( 'get_all_registered_block_bindings_sources' ) ? get_all_registered_block_bindings_sources() : array() as $name => $source ) {
		$callback = described( ( fn() => $this->get_value_callback )->call( $source ) );
		$callback['own'] && $found[] = $callback + array( 'hook' => $name );
	}
	return $found;
}

function own_widgets() {
	$names = array();
	foreach ( $GLOBALS['wp_widget_factory']->widgets ?? array() as $widget ) {
		describe_callback( array( $widget, 'widget' ) )['own'] && $names[] = (string) $widget->id_base;
	}
	return $names;
}

function own_admin_pages() {
	$pages = array();
	foreach ( $GLOBALS['_parent_pages'] ?? array() as $slug => $parent ) {
		$hook = get_plugin_page_hookname( (string) $slug, (string) $parent );
		foreach ( $GLOBALS['wp_filter'][ $hook ] ?? array() as $entries ) {
			$callback = described( reset( $entries )['function'] );
			if ( $callback['own'] || ! $callback['exists'] ) {
				$url            = substr( html_entity_decode( menu_page_url( $slug, false ) ), strlen( site_url() ) );
				$pages[ $slug ] = $callback + array( 'hook' => (string) $slug, 'url' => $url );
			}
		}
	}
	return array_values( $pages );
}

/** Only what JSON can carry: a schema also holds callbacks, and those hold whole objects. */
function plain_data( $value, $depth = 0 ) {
	if ( ! is_array( $value ) ) {
		return is_scalar( $value ) && ( ! is_float( $value ) || is_finite( $value ) ) ? $value : null;
	}
	$plain = array();
	foreach ( $depth < 8 ? array_slice( $value, 0, 60, true ) : array() as $key => $item ) {
		$plain[ $key ] = plain_data( $item, $depth + 1 );
	}
	return $plain;
}

function schemas( $by_name ) {
	$schemas = array();
	foreach ( array_filter( (array) $by_name, 'is_array' ) as $name => $schema ) {
		$schemas[ $name ] = (object) plain_data( $schema );
	}
	return (object) $schemas;
}

function widget_updaters() {
	$found = array();
	foreach ( $GLOBALS['wp_widget_factory']->widgets ?? array() as $widget ) {
		$callback = described( array( $widget, 'update' ) );
		$callback['own'] && $found[] = $callback + array( 'hook' => (string) $widget->id_base );
	}
	return $found;
}

function own_routes() {
	$routes = array();
	foreach ( did_action( 'rest_api_init' ) ? rest_get_server()->get_routes() : array() as $route => $handlers ) {
		foreach ( $handlers as $handler ) {
			$callback = described( $handler['callback'] ?? '' );
			if ( $callback['own'] || ! $callback['exists'] ) {
				$methods  = array_map( 'strval', array_keys( $handler['methods'] ) );
				$routes[] = $callback + array( 'hook' => $route, 'method' => $methods[0] ?? '', 'methods' => $methods, 'args' => schemas( $handler['args'] ?? array() ) );
			}
		}
	}
	return $routes;
}

function scheduled_events() {
	return array_map( 'strval', array_keys( array_replace( array(), ...array_values( _get_cron_array() ) ) ) );
}

/** The rules that WordPress would store if it flushed now. Those of hidden types serve no page. */
function rewrite_rules() {
	global $wp_rewrite, $wp;
	$stored = (array) get_option( 'rewrite_rules' );
	foreach ( array_keys( $wp_rewrite->extra_permastructs ) as $name ) {
		if ( ( post_type_exists( $name ) && ! is_post_type_viewable( $name ) ) || ( taxonomy_exists( $name ) && ! is_taxonomy_viewable( $name ) ) ) {
			unset( $wp_rewrite->extra_permastructs[ $name ] );
		}
	}
	$wp_rewrite->matches = 'matches';
	return array(
		'added'      => (object) array_filter( $wp_rewrite->extra_rules_top + $wp_rewrite->extra_rules, 'is_string' ),
		'unstored'   => array_map( 'strval', array_keys( array_diff_key( (array) $wp_rewrite->rewrite_rules(), $stored ) ) ),
		'query_vars' => array_values( array_filter( (array) $wp->public_query_vars, 'is_string' ) ),
	);
}

return static function () {
	$own = array( 'post_types' => array(), 'taxonomies' => array(), 'blocks' => array(), 'abilities' => array(), 'post_meta' => array() );
	foreach ( array( 'registered_post_type' => 'post_types', 'registered_taxonomy' => 'taxonomies' ) as $hook => $kind ) {
		add_action(
			$hook,
			static function ( $name ) use ( $kind, &$own ) {
				$type = 'post_types' === $kind ? get_post_type_object( $name ) : get_taxonomy( $name );
				if ( ! $type->_builtin && is_called_by_plugin() ) {
					$own[ $kind ][ $name ] = array( 'name' => $name, 'has_screen' => (bool) $type->show_ui, 'in_rest' => (bool) $type->show_in_rest );
					$own[ $kind ][ $name ] += array( 'rest_base' => (string) $type->rest_base, 'is_viewable' => (bool) $type->publicly_queryable );
				}
			}
		);
	}
	add_filter(
		'register_block_type_args',
		static function ( $block, $name ) use ( &$own ) {
			if ( is_called_by_plugin() ) {
				$around                  = array_merge( (array) ( $block['parent'] ?? array() ), (array) ( $block['ancestor'] ?? array() ) );
				$own['blocks'][ $name ] = array( 'name' => $name, 'parent' => (string) current( array_filter( $around, 'is_string' ) ), 'attributes' => schemas( $block['attributes'] ?? array() ) );
				$own['blocks'][ $name ] += array( 'has_script' => ! empty( $block['editor_script_handles'] ) || ! empty( $block['editor_script'] ), 'is_offered' => false !== ( ( (array) ( $block['supports'] ?? array() ) )['inserter'] ?? true ) );
			}
			return $block;
		},
		10,
		2
	);
	add_filter(
		'register_meta_args',
		static function ( $meta, $defaults, $kind, $key ) use ( &$own ) {
			if ( 'post' === $kind && ! empty( $meta['show_in_rest'] ) && is_called_by_plugin() ) {
				$type   = ( $meta['object_subtype'] ?? '' ) ?: 'post';
				$schema = (array) ( $meta['show_in_rest']['schema'] ?? array() ) + array( 'type' => $meta['type'] ?? 'string' );
				$schema = empty( $meta['single'] ) ? array( 'type' => 'array', 'items' => $schema ) : $schema;
				$own['post_meta'][ "$type $key" ] = array( 'post_type' => $type, 'key' => (string) $key, 'value' => (object) plain_data( $schema ) );
			}
			return $meta;
		},
		10,
		4
	);
	add_filter(
		'wp_register_ability_args',
		static function ( $ability, $name ) use ( &$own ) {
			if ( is_called_by_plugin() ) {
				$schema                    = (object) plain_data( (array) ( $ability['input_schema'] ?? array() ) );
				$own['abilities'][ $name ] = described( $ability['execute_callback'] ?? '' ) + array( 'hook' => $name, 'input' => $schema );
			}
			return $ability;
		},
		10,
		2
	);
	add_action(
		'shutdown',
		static function () use ( &$own ) {
			// WordPress asks for abilities only when somebody wants one.
			$is_rest          = defined( 'REST_REQUEST' ) && function_exists( 'wp_get_abilities' );
			$abilities        = $is_rest && has_action( 'wp_abilities_api_init' ) ? wp_get_abilities() : array();
			$own['abilities'] = array_intersect_key( $own['abilities'], $abilities );
			$found = array_map( 'array_values', $own ) + hooked_callbacks() + array( 'shortcodes' => own_shortcodes(), 'routes' => own_routes() );
			$found += array( 'renderers' => block_renderers( array_keys( $own['blocks'] ) ), 'widgets' => own_widgets(), 'widget_updaters' => widget_updaters(), 'has_woocommerce' => class_exists( 'WooCommerce', false ) );
			if ( is_admin() ) {
				$found['admin_pages'] = own_admin_pages();
			} elseif ( ! defined( 'REST_REQUEST' ) && isset( $GLOBALS['wp_rewrite'], $GLOBALS['wp'] ) ) {
				$found += array( 'rules' => rewrite_rules(), 'events' => scheduled_events(), 'binding_sources' => own_binding_sources(), 'roles' => array_map( 'strval', array_keys( wp_roles()->roles ) ) );
			}
			reply( $found );
		},
		0
	);
};
