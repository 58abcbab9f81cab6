<?php
/**
 * Gives a new site its permalinks, and a theme that it has.
 */

$GLOBALS['wp_rewrite']->set_permalink_structure( '/%postname%/' );
// Post types and taxonomies only add their rules when permalinks are on.
create_initial_taxonomies();
create_initial_post_types();
flush_rewrite_rules( false );
if ( ! wp_get_theme()->exists() ) {
	foreach ( array_keys( wp_get_themes() ) as $theme ) {
		is_wp_error( validate_theme_requirements( $theme ) ) || switch_theme( $theme );
	}
}
update_option( 'show_avatars', 0 );
update_option( 'default_pingback_flag', 0 );
if ( is_multisite() ) {
	update_site_option( 'menu_items', array( 'plugins' => '1' ) );
	// A network's narrower upload rules would fail a plugin that works on a single site.
	update_site_option( 'upload_filetypes', strtr( implode( ' ', array_keys( wp_get_mime_types() ) ), '|', ' ' ) );
	update_site_option( 'fileupload_maxk', 100 * 1024 );
}
