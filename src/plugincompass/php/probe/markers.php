<?php
/**
 * Records a query in which one of the audit's markers stands outside quotes, as part of the SQL.
 */

namespace PluginCompass;

require_once __DIR__ . '/tables/tokens.php';

add_filter(
	'query',
	static function ( $sql ) {
		if ( is_string( $sql ) && false !== strpos( $sql, 'zqa' ) ) {
			foreach ( sql_tokens( $sql ) as list( , $kind, $text ) ) {
				if ( 'word' === $kind && preg_match( '/^zqa[a-z]{4}$/D', $text ) && Journal::is_first( 'sql_marker', $text ) ) {
					Journal::write( 'sql_marker', array( 'word' => $text, 'query' => substr( $sql, 0, 600 ) ), '', Journal::stack() );
					// What follows a stray quote is no longer read as it was meant.
					break;
				}
			}
		}
		return $sql;
	},
	PHP_INT_MAX
);
