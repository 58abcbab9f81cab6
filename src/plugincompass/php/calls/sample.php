<?php
/**
 * Publishes one post of a type, or one term of a taxonomy, and gives the URLs that show it.
 */

namespace PluginCompass;

return static function ( array $arguments ) {
	reply_when_loaded(
		static function () use ( $arguments ) {
			$name = $arguments['type'];
			$urls = array();
			if ( $arguments['is_taxonomy'] ) {
				$term = is_taxonomy_viewable( $name ) ? wp_insert_term( 'Audit sample', $name ) : null;
				$urls = is_array( $term ) ? array( get_term_link( $term['term_id'], $name ) ) : array();
			} elseif ( is_post_type_viewable( $name ) ) {
				$post = wp_insert_post( array( 'post_type' => $name, 'post_title' => 'Audit sample', 'post_content' => 'Sample.', 'post_status' => 'publish' ) );
				$urls = array( $post ? get_permalink( $post ) : false, get_post_type_archive_link( $name ) );
			}
			return array( 'urls' => array_values( array_filter( $urls, 'is_string' ) ) );
		}
	);
};
