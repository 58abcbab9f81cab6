<?php
/**
 * Publishes a page, by default for the length of this request alone, which goes on to show it.
 *
 * Tells which of the given shortcodes are registered, and which printed in place of returning.
 */

namespace PluginCompass;

final class Printing {
	private static $levels = array();
	private static $inner  = array();

	/** A plugin may render shortcodes in an output handler, where PHP allows no new buffer. */
	public static function can_watch() {
		$calls = array_column( debug_backtrace( DEBUG_BACKTRACE_IGNORE_ARGS ), 'function' );
		return ! did_action( 'shutdown' ) && ! preg_grep( '/^ob_/', $calls );
	}

	public static function start() {
		ob_start();
		self::$levels[] = ob_get_level();
	}

	public static function record( $kind, $tag, $callback, $returned ) {
		$level   = array_pop( self::$levels );
		$printed = '';
		// A callback that forgot to close its own buffer has printed that too.
		while ( $level && ob_get_level() >= $level ) {
			$printed = ob_get_clean() . $printed;
		}
		echo $printed;
		// What an inner block printed is not its parent's doing.
		[ $printed, self::$inner ] = array( str_replace( self::$inner, '', $printed ), self::$levels ? array( $printed, ...self::$inner ) : array() );
		$data = array( 'tag' => $tag, 'printed' => substr( trim( $printed ), 0, 300 ), 'callback' => describe_callback( $callback ) );
		Journal::write( $kind, $data, is_scalar( $returned ) ? (string) $returned : '' );
	}
}

/** `$tags` names shortcodes and blocks. */
function watch_printing( array $tags ) {
	$before = static function ( $answer, $subject ) use ( $tags ) {
		if ( ! $answer && in_array( $subject['blockName'] ?? $subject, $tags, true ) && Printing::can_watch() ) {
			Printing::start();
		}
		return $answer;
	};
	$after  = static function ( $returned, $subject ) use ( $tags ) {
		$tag = $subject['blockName'] ?? $subject;
		if ( in_array( $tag, $tags, true ) && Printing::can_watch() ) {
			$block = is_array( $subject ) ? \WP_Block_Type_Registry::get_instance()->get_registered( $tag ) : null;
			Printing::record( $block ? 'block' : 'shortcode', $tag, $block->render_callback ?? $GLOBALS['shortcode_tags'][ $tag ] ?? '', $returned );
		}
		return $returned;
	};
	foreach ( array( 'do_shortcode_tag', 'render_block' ) as $hook ) {
		add_filter( "pre_$hook", $before, PHP_INT_MAX, 2 );
		add_filter( $hook, $after, PHP_INT_MIN, 2 );
	}
}

return static function ( array $arguments ) {
	global $wpdb;
	$now = gmdate( 'Y-m-d H:i:s', time() - 60 );
	$is_there = $arguments['keep'] && $wpdb->get_var( $wpdb->prepare( "SELECT ID FROM $wpdb->posts WHERE post_name = %s AND post_status = 'publish'", $arguments['slug'] ) );
	$is_there || $wpdb->insert(
		$wpdb->posts,
		array(
			'post_author'           => 1,
			'post_date'             => $now,
			'post_date_gmt'         => $now,
			'post_modified'         => $now,
			'post_modified_gmt'     => $now,
			'post_name'             => $arguments['slug'],
			'post_title'            => '',
			'post_content'          => $arguments['content'],
			'post_type'             => 'page',
			'post_status'           => 'publish',
			'comment_status'        => 'closed',
			'post_excerpt'          => '',
			'to_ping'               => '',
			'pinged'                => '',
			'post_content_filtered' => '',
		)
	);
	$page = $wpdb->insert_id;
	wp_cache_delete( 'last_changed', 'posts' );
	register_shutdown_function(
		static function () use ( $wpdb, $page, $arguments ) {
			if ( ! $arguments['keep'] ) {
				$wpdb->delete( $wpdb->posts, array( 'ID' => $page ) );
				wp_cache_delete( $page, 'posts' );
				wp_cache_delete( 'last_changed', 'posts' );
			}
		}
	);
	watch_printing( $arguments['tags'] );
	add_action(
		'shutdown',
		static function () {
			reply( array( 'shortcodes' => array_map( 'strval', array_keys( $GLOBALS['shortcode_tags'] ) ) ) );
		},
		PHP_INT_MIN
	);
};
