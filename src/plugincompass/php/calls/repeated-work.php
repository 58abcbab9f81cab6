<?php
/**
 * Watches an ordinary visit for work that should be done only once, and answers when it ends.
 */

namespace PluginCompass;

return static function () {
	$flushes    = array();
	$scheduled  = array();
	$note_flush = static function () use ( &$flushes ) {
		if ( count( $flushes ) < 20 ) {
			$flushes[] = Journal::stack();
		}
	};
	// WordPress puts off an early flush until it has loaded, when no stack shows who asked for it.
	add_action(
		'setup_theme',
		static function () use ( $note_flush ) {
			if ( 'WP_Rewrite' !== get_class( $GLOBALS['wp_rewrite'] ) ) {
				return;
			}
			$watched = new class() extends \WP_Rewrite {
				public static $on_flush;

				public function __construct() {}

				public function flush_rules( $hard = true ) {
					( self::$on_flush )();
					parent::flush_rules( $hard );
				}
			};
			foreach ( get_object_vars( $GLOBALS['wp_rewrite'] ) as $name => $value ) {
				$watched->$name = $value;
			}
			$watched::$on_flush    = $note_flush;
			$GLOBALS['wp_rewrite'] = $watched;
		},
		PHP_INT_MIN
	);
	add_action( 'delete_option_rewrite_rules', $note_flush );
	add_action( 'update_option_rewrite_rules', $note_flush );
	add_filter(
		'schedule_event',
		static function ( $event ) use ( &$scheduled ) {
			// One that is due soon is gone again before many more have come.
			$stays = ! empty( $event->schedule ) || ( $event->timestamp ?? 0 ) > time() + HOUR_IN_SECONDS / 2;
			if ( $stays && count( $scheduled ) < 50 ) {
				$scheduled[ $event->hook ] = Journal::stack();
			}
			return $event;
		},
		PHP_INT_MAX
	);
	add_action(
		'shutdown',
		static function () use ( &$flushes, &$scheduled ) {
			$events = array();
			foreach ( $scheduled as $hook => $stack ) {
				$copies   = array_sum( array_map( 'count', array_column( (array) _get_cron_array(), $hook ) ) );
				$events[] = compact( 'hook', 'stack', 'copies' );
			}
			reply( array( 'flushes' => did_action( 'generate_rewrite_rules' ) ? $flushes : array(), 'events' => $events ) );
		},
		PHP_INT_MAX
	);
};
