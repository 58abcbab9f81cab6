<?php
/**
 * Watches the plugin under test: its activation, whether it stays active, and who answers ajax.
 */

namespace PluginCompass;

/** Leaves plugins out of this request alone: `all` of them, or the one under test. */
function leave_out_plugins( $which ) {
	$left_out = 'all' === $which ? null : Site::$config['probe']['plugin'];
	$filters  = array(
		'option_active_plugins'               => static function ( $active ) use ( $left_out ) {
			return $left_out ? array_diff( (array) $active, array( $left_out ) ) : array();
		},
		'site_option_active_sitewide_plugins' => static function ( $active ) use ( $left_out ) {
			return $left_out ? array_diff_key( (array) $active, array( $left_out => 0 ) ) : array();
		},
	);
	foreach ( $filters as $hook => $filter ) {
		add_filter( $hook, $filter );
		// Lifted early, or code that saves the list would deactivate them for good.
		add_action(
			'plugins_loaded',
			static function () use ( $hook, $filter ) {
				remove_filter( $hook, $filter );
			},
			PHP_INT_MIN
		);
	}
}

if ( Site::instruction( 'without' ) ) {
	leave_out_plugins( Site::instruction( 'without' ) );
}

add_action(
	'activate_plugin',
	static function ( $plugin ) {
		$printed_on_load = (int) ob_get_length();
		add_action(
			'activated_plugin',
			static function ( $activated ) use ( $plugin, $printed_on_load ) {
				if ( $activated === $plugin ) {
					$output    = (string) ob_get_contents();
					$callbacks = $printed_on_load ? array() : callbacks_on( "activate_$plugin" );
					$length    = strlen( $output );
					Journal::write( 'activated', compact( 'plugin', 'length', 'callbacks' ), substr( $output, 0, 300 ) );
				}
			},
			PHP_INT_MIN
		);
	},
	PHP_INT_MIN
);

add_action(
	'deactivated_plugin',
	static function ( $plugin ) {
		Journal::write( 'deactivated', array( 'plugin' => (string) $plugin ), '', Journal::stack() );
	},
	PHP_INT_MIN
);

add_action(
	'admin_init',
	static function () {
		if ( wp_doing_ajax() && is_string( $_REQUEST['action'] ?? null ) ) {
			// WordPress hooks its own actions only after this.
			Lifetime::$reporters[] = static function () {
				Journal::write( 'ajax', ajax_handlers( (string) filter_var( $_REQUEST['action'] ?? '' ) ) );
				return array();
			};
		}
	},
	PHP_INT_MAX
);

add_filter(
	'wp_redirect',
	static function ( $location ) {
		Journal::write( 'redirect', array(), '', Journal::stack() );
		return $location;
	}
);

function ajax_handlers( $action ) {
	return array(
		'users'    => (bool) has_action( "wp_ajax_$action" ),
		'visitors' => (bool) has_action( "wp_ajax_nopriv_$action" ),
	);
}

foreach ( array( 'wp_die_handler', 'wp_die_ajax_handler', 'wp_die_json_handler', 'wp_die_xml_handler' ) as $plugincompass_hook ) {
	add_filter(
		$plugincompass_hook,
		static function ( $handler ) {
			Journal::write( 'wp_die', array( 'hooks' => array_slice( Lifetime::running_hooks(), 0, -1 ) ), '', Journal::stack() );
			return $handler;
		}
	);
}
unset( $plugincompass_hook );
