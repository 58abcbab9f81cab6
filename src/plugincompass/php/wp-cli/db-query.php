<?php
/**
 * `wp db query` through WordPress's own connection, since the mysql client cannot reach SQLite
 * and many hosts lack it. Prints as that client does when piped: tabs, and a line of names.
 */

namespace PluginCompass;

function split_statements( $sql ) {
	$quoted  = '\'(?:[^\'\\\\]++|\\\\.)*+\'|"(?:[^"\\\\]++|\\\\.)*+"|`[^`]*+`';
	$comment = '/\*.*?\*/|(?:--\s|\#)[^\n]*+';
	return array_filter( array_map( 'trim', preg_split( "~(?:$quoted|$comment)(*SKIP)(*FAIL)|;~s", $sql ) ), 'strlen' );
}

function print_rows( array $rows, $with_names ) {
	if ( $rows && $with_names ) {
		\WP_CLI::line( implode( "\t", array_keys( (array) $rows[0] ) ) );
	}
	foreach ( $rows as $row ) {
		$cells = array();
		foreach ( $row as $cell ) {
			$cells[] = null === $cell ? 'NULL' : strtr( $cell, array( "\t" => '\t', "\n" => '\n' ) );
		}
		\WP_CLI::line( implode( "\t", $cells ) );
	}
}

function db_query( $arguments, $options ) {
	global $wpdb;
	$flags      = array_intersect( $arguments, array( '-N', '-s', '-ss', '-sN', '-Ns', '-B' ) );
	$arguments  = array_values( array_diff( $arguments, $flags ) );
	$with_names = ! preg_grep( '/N|ss/', $flags ) && empty( $options['skip-column-names'] ) && ( $options['column-names'] ?? true );
	$wpdb->suppress_errors();
	foreach ( split_statements( $arguments[0] ?? stream_get_contents( STDIN ) ) as $statement ) {
		$wpdb->query( $statement );
		if ( $wpdb->last_error ) {
			$reason = preg_match( '/SQLSTATE[^<\n]*|Failed to parse[^<\n]*/', $wpdb->last_error, $found ) ? $found[0] : $wpdb->last_error;
			\WP_CLI::error( 'Query failed: ' . html_entity_decode( wp_strip_all_tags( $reason ), ENT_QUOTES ) );
		}
		print_rows( (array) $wpdb->last_result, $with_names );
	}
}

( static function () {
	$runner = \WP_CLI::get_runner();
	if ( array( 'db', 'query' ) !== array_slice( $runner->arguments, 0, 2 ) ) {
		return;
	}
	// Like the real command, this one must work beside a plugin that cannot load.
	putenv( 'PLUGINCOMPASS_WITHOUT=all' );
	// The real one runs as soon as wp-config.php is read; under another name it waits for WordPress.
	\WP_CLI::add_command( 'plugincompass-query', __NAMESPACE__ . '\db_query' );
	$rename = function () {
		array_splice( $this->arguments, 0, 2, 'plugincompass-query' );
	};
	$rename->call( $runner );
} )();
