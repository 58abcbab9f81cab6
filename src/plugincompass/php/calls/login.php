<?php
/**
 * Logs a user of some role in, and gives their cookies, the nonces asked for, and the site's versions.
 */

namespace PluginCompass;

function user_with_role( $role ) {
	$login = 'administrator' === $role ? 'admin' : 'test-' . $role;
	$user  = get_user_by( 'login', $login );
	if ( $user || ! get_role( $role ) ) {
		return $user;
	}
	$fields = array( 'user_login' => $login, 'user_pass' => 'password', 'user_email' => "$login@example.com", 'role' => $role );
	return get_user_by( 'id', wp_insert_user( $fields ) );
}

return static function ( array $arguments ) {
	leave_out_plugins( 'all' );
	reply_when_loaded(
		static function () use ( $arguments ) {
			global $wpdb;
			$user = user_with_role( $arguments['role'] );
			if ( ! $user ) {
				return array( 'roles' => array_keys( wp_roles()->roles ) );
			}
			$expiry  = time() + DAY_IN_SECONDS;
			$token   = \WP_Session_Tokens::get_instance( $user->ID )->create( $expiry );
			$cookies = array();
			foreach ( array( 'auth' => AUTH_COOKIE, 'secure_auth' => SECURE_AUTH_COOKIE, 'logged_in' => LOGGED_IN_COOKIE ) as $scheme => $name ) {
				$cookies[ $name ] = wp_generate_auth_cookie( $user->ID, $expiry, $scheme, $token );
			}
			$_COOKIE = $cookies;
			wp_set_current_user( $user->ID );
			$is_sqlite = $wpdb instanceof \WP_SQLite_DB;
			return array(
				'reached_admin' => is_admin(),
				'cookies'   => array_map( 'rawurlencode', $cookies ),
				'nonces'    => array_combine( $arguments['nonces'], array_map( 'wp_create_nonce', $arguments['nonces'] ) ),
				'wordpress' => $GLOBALS['wp_version'],
				'php'       => PHP_VERSION,
				'database'  => ( $is_sqlite ? 'SQLite' : ( stripos( $wpdb->db_server_info(), 'mariadb' ) ? 'MariaDB' : 'MySQL' ) )
					. ' ' . ( $is_sqlite ? $wpdb->dbh->get_sqlite_pdo()->getAttribute( \PDO::ATTR_SERVER_VERSION ) : strtok( preg_replace( '/^5\.5\.5-/', '', $wpdb->db_server_info() ), '-' ) ),
			);
		}
	);
};
