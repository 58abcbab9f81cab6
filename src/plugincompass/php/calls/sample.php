<?php
/**
 * Adds one post of a type, one term of a taxonomy or one user of a role, and gives the URLs that show it.
 */

namespace PluginCompass;

return static function ( array $arguments ) {
	reply_when_loaded(
		static function () use ( $arguments ) {
			$name = $arguments['type'];
			$urls = array();
			if ( 'term' === $arguments['kind'] ) {
				$term = wp_insert_term( 'Audit sample', $name );
				$id   = is_array( $term ) ? $term['term_id'] : 0;
				$urls = $id && is_taxonomy_viewable( $name ) ? array( get_term_link( $id, $name ) ) : array();
			} elseif ( 'user' === $arguments['kind'] ) {
				$id = wp_insert_user( array( 'user_login' => 'audit-sample', 'user_email' => 'audit-sample@example.com', 'user_pass' => 'password', 'role' => $name ) );
			} else {
				$id   = wp_insert_post( array( 'post_type' => $name, 'post_title' => 'Audit sample', 'post_content' => 'Sample.', 'post_status' => 'publish' ) );
				$urls = $id && is_post_type_viewable( $name ) ? array( get_permalink( $id ), get_post_type_archive_link( $name ) ) : array();
			}
			return array( 'id' => is_wp_error( $id ) ? 0 : (int) $id, 'urls' => array_values( array_filter( $urls, 'is_string' ) ) );
		}
	);
};
