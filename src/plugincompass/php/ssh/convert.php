<?php
/**
 * For `wp eval-file`: makes the network's tables for the host's own site, given its domain and path.
 */

defined( 'WP_CLI' ) || exit;
require_once ABSPATH . 'wp-admin/includes/upgrade.php';

global $wpdb;
foreach ( $wpdb->tables( 'ms_global' ) as $table => $prefixed ) {
	$wpdb->$table = $prefixed;
}
// WordPress would move the site's posts under /blog/, which breaks every link to them.
foreach ( array( 'permalink_structure', 'rewrite_rules' ) as $option ) {
	add_filter(
		"pre_update_option_$option",
		static function ( $new, $old ) {
			return $old;
		},
		10,
		2
	);
}
add_filter( 'flush_rewrite_rules_hard', '__return_false' );

$administrators = get_users( array( 'role' => 'administrator', 'orderby' => 'ID' ) );
$email          = $administrators ? $administrators[0]->user_email : get_option( 'admin_email' );
install_network();
$result = populate_network( 1, $args[0], $email, get_option( 'blogname' ), $args[1], false );
if ( is_wp_error( $result ) && 'siteid_exists' !== $result->get_error_code() ) {
	WP_CLI::error( $result );
}
// In a network only super admins may manage plugins and users, as these people could before.
$logins = serialize( wp_list_pluck( $administrators, 'user_login' ) );
$wpdb->update( $wpdb->sitemeta, array( 'meta_value' => $logins ), array( 'meta_key' => 'site_admins' ) );
