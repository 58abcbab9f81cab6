<?php
/**
 * Moves a copied or reopened site's stored URLs to its present address, once.
 */

namespace PluginCompass;

( static function () {
	global $wpdb;
	$url    = Site::$config['url'];
	$marker = Site::$config['scratch'] . '/address-' . md5( $url );
	if ( defined( 'WP_INSTALLING' ) || is_file( $marker ) ) {
		return;
	}
	$prefix = Site::$config['table_prefix'];
	$old    = $wpdb->get_var( "SELECT option_value FROM {$prefix}options WHERE option_name = 'siteurl'" );
	if ( $old && $old !== $url ) {
		$address = Site::address();
		$run     = static function ( $sql, ...$values ) use ( $wpdb ) {
			$wpdb->query( $wpdb->prepare( $sql, ...$values ) );
		};
		$run( "UPDATE {$prefix}posts SET guid = REPLACE(guid, %s, %s), post_content = REPLACE(post_content, %s, %s)", $old, $url, $old, $url );
		$run( "UPDATE {$prefix}users SET user_url = %s WHERE user_url = %s", $url, $old );
		if ( Site::$config['multisite'] ) {
			$run( "UPDATE {$prefix}site SET domain = %s, path = %s", $address['domain'], $address['path'] );
			$run( "UPDATE {$prefix}blogs SET domain = %s, path = %s WHERE blog_id = 1", $address['domain'], $address['path'] );
			$run( "UPDATE {$prefix}sitemeta SET meta_value = %s WHERE meta_key = 'siteurl'", "$url/" );
		}
		$run( "UPDATE {$prefix}options SET option_value = %s WHERE option_name IN ('siteurl', 'home')", $url );
		wp_cache_flush();
	}
	array_map( 'unlink', glob( Site::$config['scratch'] . '/address-*' ) ?: array() );
	touch( $marker );
} )();
