<?php
/**
 * Gives a site more data: copies of its last post of each type, comment and user, and of each own row.
 */

namespace PluginCompass;

/** Copies the row `$count` times. `$changed` has the columns that differ, as SQL in which `n` counts. Given `$last_user`, the users after that one own the copies. */
function copy_row( $table, $where, $count, array $changed = array(), $last_user = null ) {
	global $wpdb;
	$values = array();
	foreach ( $wpdb->get_results( "DESCRIBE `$table`" ) as $column ) {
		$name      = "`$column->Field`";
		$is_unique = in_array( $column->Key, array( 'PRI', 'UNI' ), true ) && ! $changed;
		$other     = preg_match( '/int/i', $column->Type ) ? "$name + 1000 + plugincompass.n" : "CONCAT( plugincompass.n, $name )";
		if ( $last_user && preg_match( '/(user|author|owner|member)_id$/', $column->Field ) ) {
			$values[ $name ] = "IF( $name > 0, $last_user + plugincompass.n, $name )";
		} elseif ( ! preg_match( '/auto_increment|virtual|stored/i', $column->Extra ) ) {
			$values[ $name ] = $changed[ $column->Field ] ?? ( $is_unique ? $other : $name );
		}
	}
	$numbers = implode( ' UNION ALL ', preg_filter( '/.+/', 'SELECT $0 AS n', range( 1, $count ) ) );
	$columns = implode( ', ', array_keys( $values ) );
	$wpdb->query( "INSERT IGNORE INTO `$table` ( $columns ) SELECT " . implode( ', ', $values ) . " FROM ( SELECT * FROM `$table` WHERE $where LIMIT 1 ) AS one, ( $numbers ) AS plugincompass" );
}

/** With the rows of other tables that belong to it: for each table, its key and its other columns. */
function copy_with_parts( $table, $key, $where, $count, array $changed, array $parts ) {
	global $wpdb;
	$last = (int) $wpdb->get_var( "SELECT MAX( $key ) FROM $table" );
	$id   = (int) $wpdb->get_var( "SELECT MAX( $key ) FROM $table WHERE $where" );
	copy_row( $table, "$key = $id", $count, $changed );
	foreach ( $parts as $other => [ $owner, $columns ] ) {
		$wpdb->query( "INSERT IGNORE INTO $other ( $owner, $columns ) SELECT copy.$key, $columns FROM $other, $table AS copy WHERE $owner = $id AND copy.$key > $last" );
	}
}

return static function ( array $arguments ) {
	leave_out_plugins( 'all' );
	reply_when_loaded(
		static function () use ( $arguments ) {
			global $wpdb;
			$wpdb->suppress_errors();
			$count = (int) $arguments['count'];
			$meta  = 'meta_key, meta_value';
			foreach ( $arguments['post_types'] as $type ) {
				$parts = array( $wpdb->postmeta => array( 'post_id', $meta ), $wpdb->term_relationships => array( 'object_id', 'term_taxonomy_id' ) );
				$where = $wpdb->prepare( "post_type = %s AND post_status = 'publish'", $type );
				copy_with_parts( $wpdb->posts, 'ID', $where, $count, array( 'post_name' => "CONCAT( post_name, '-', n )" ), $parts );
			}
			// A site grows by more members, and not by a thousand rows of one.
			$last_user = $arguments['for_new_users'] ? (int) $wpdb->get_var( "SELECT MAX( ID ) FROM $wpdb->users" ) : null;
			$named     = array( 'user_login' => 'CONCAT( user_login, n )', 'user_nicename' => 'CONCAT( user_nicename, n )', 'user_email' => 'CONCAT( n, user_email )' );
			copy_with_parts( $wpdb->users, 'ID', 1, $count, $named, array( $wpdb->usermeta => array( 'user_id', $meta ) ) );
			copy_row( $wpdb->comments, 1, $count );
			foreach ( $arguments['tables'] as $table ) {
				copy_row( $wpdb->prefix . preg_replace( '/\W/', '', $table ), 1, $count, array(), $last_user );
			}
			// What was worked out from the few rows would hide the work for many.
			$wpdb->query( "DELETE FROM $wpdb->options WHERE option_name LIKE '\_transient\_%'" );
			wp_cache_flush();
			return array();
		}
	);
};
