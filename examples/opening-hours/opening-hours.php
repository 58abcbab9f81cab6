<?php
/**
 * Plugin Name: Opening Hours
 * Description: Shows a shop's opening hours. It is broken on purpose, for the tutorial.
 * Version: 1.0.0
 * License: MIT
 */

defined( 'ABSPATH' ) || exit;

function opening_hours_text( $day ) {
	return 'Sunday' === $day ? 'closed' : '9:00 to 17:00';
}

function opening_hours_shortcode( $attributes ) {
	$attributes = shortcode_atts( array( 'day' => 'Monday' ), $attributes );
	$hours      = opening_hours_txt( 'Monday' );
	return '<p class="opening-hours">' . esc_html( "{$attributes['day']}: $hours" ) . '</p>';
}
add_shortcode( 'opening_hours', 'opening_hours_shortcode' );
