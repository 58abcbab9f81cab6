<?php
/**
 * Removes the plugin's one option, from every site of a network.
 */

defined( 'WP_UNINSTALL_PLUGIN' ) || exit;

if ( is_multisite() ) {
	foreach ( get_sites( array( 'fields' => 'ids', 'number' => 0 ) ) as $vendor_login_site ) {
		delete_blog_option( $vendor_login_site, 'vendor_login_heading' );
	}
} else {
	delete_option( 'vendor_login_heading' );
}
