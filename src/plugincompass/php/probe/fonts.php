<?php
/**
 * Leaves the theme's fonts out of the wp-admin pages that no browser will show.
 *
 * Finding them takes a fifth of such a page's time.
 */

namespace PluginCompass;

// Only the run's own HTTP client says that it can wait.
if ( Site::instruction( 'patient' ) ) {
	add_action(
		'admin_print_styles',
		static function () {
			// A plugin that has a part in finding them must be tested in that.
			if ( ! preg_grep( '/^(wp_theme_json_|theme_file_uri$)/', array_keys( $GLOBALS['wp_filter'] ) ) ) {
				remove_action( 'admin_print_styles', 'wp_print_font_faces', 50 );
				remove_action( 'admin_print_styles', 'wp_print_font_faces_from_style_variations', 50 );
			}
		},
		49
	);
}
