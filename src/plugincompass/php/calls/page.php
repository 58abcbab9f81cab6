<?php
/**
 * Publishes a page for the length of this request, which goes on to show it.
 *
 * Tells which of the given shortcodes are registered, and which printed in place of returning.
 */

namespace PluginCompass;

function watch_shortcodes( array $tags ) {
	$levels = array();
	add_filter(
		'pre_do_shortcode_tag',
		static function ( $answer, $tag ) use ( $tags, &$levels ) {
			if ( false === $answer && in_array( $tag, $tags, true ) ) {
				ob_start();
				$levels[] = ob_get_level();
			}
			return $answer;
		},
		PHP_INT_MAX,
		2
	);
	add_filter(
		'do_shortcode_tag',
		static function ( $returned, $tag ) use ( $tags, &$levels ) {
			if ( in_array( $tag, $tags, true ) ) {
				$level   = array_pop( $levels );
				$printed = '';
				// A callback that forgot to close its own buffer has printed that too.
				while ( $level && ob_get_level() >= $level ) {
					$printed = ob_get_clean() . $printed;
				}
				echo $printed;
				$callback = describe_callback( $GLOBALS['shortcode_tags'][ $tag ] ?? '' );
				$data     = array( 'tag' => $tag, 'printed' => substr( $printed, 0, 300 ), 'callback' => $callback );
				Journal::write( 'shortcode', $data, is_scalar( $returned ) ? (string) $returned : '' );
			}
			return $returned;
		},
		PHP_INT_MIN,
		2
	);
}

return static function ( array $arguments ) {
	global $wpdb;
	$now = gmdate( 'Y-m-d H:i:s', time() - 60 );
	$wpdb->insert(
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
	register_shutdown_function(
		static function () use ( $wpdb, $page ) {
			$wpdb->delete( $wpdb->posts, array( 'ID' => $page ) );
		}
	);
	watch_shortcodes( $arguments['tags'] );
	add_action(
		'shutdown',
		static function () {
			reply( array( 'shortcodes' => array_map( 'strval', array_keys( $GLOBALS['shortcode_tags'] ) ) ) );
		},
		PHP_INT_MIN
	);
};
