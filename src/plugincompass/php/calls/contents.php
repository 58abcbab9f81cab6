<?php
/**
 * Lists posts, terms and the rows of tables that are not WordPress's, without their ids.
 */

namespace PluginCompass;

return static function () {
	leave_out_plugins( 'all' );
	reply_when_loaded(
		static function () {
			global $wpdb;
			$most    = 2000;
			$queries = array(
				'posts' => "SELECT post_type, post_title FROM $wpdb->posts WHERE post_title <> '' AND post_type <> 'revision' AND post_status NOT IN ('trash', 'auto-draft')",
				'terms' => "SELECT taxonomy, name, parent FROM $wpdb->terms t JOIN $wpdb->term_taxonomy x ON x.term_id = t.term_id",
			);
			foreach ( $wpdb->get_col( 'SHOW TABLES' ) as $table ) {
				$name = preg_replace( '/^' . preg_quote( $wpdb->base_prefix, '/' ) . '/', '', $table );
				if ( ! in_array( $table, $wpdb->tables(), true ) && preg_match( '/^\w+$/D', $table ) ) {
					$queries[ $name ] = "SELECT * FROM `$table`";
					$columns          = array_column( (array) $wpdb->get_results( "SHOW COLUMNS FROM `$table`", ARRAY_A ), 'Extra', 'Field' );
					$ids[ $name ]     = preg_grep( '/auto_increment/i', $columns );
				}
			}
			$tables = array();
			foreach ( $queries as $name => $query ) {
				$rows = (array) $wpdb->get_results( "$query LIMIT $most", ARRAY_A );
				// A part of a table cannot be compared with another part.
				foreach ( count( $rows ) < $most ? $rows : array() as $row ) {
					$tables[ $name ][] = (object) array_map(
						static function ( $value ) {
							return strlen( (string) $value ) > 200 ? substr( $value, 0, 160 ) . md5( $value ) : (string) $value;
						},
						array_diff_key( $row, $ids[ $name ] ?? array() )
					);
				}
			}
			return array( 'tables' => (object) $tables );
		}
	);
};
