<?php
/**
 * Splits SQL into tokens. It uses no regular expression, since those give up on very long literals.
 */

namespace PluginCompass;

/**
 * Yields each token's offset, kind and text. The kind is `word`, `quoted` (a name in backticks,
 * given without them), `literal` (given without its text) or the punctuation mark itself.
 */
function sql_tokens( $sql ) {
	$space = " \t\r\n\f\v";
	$marks = "$space'\"`(),.;#/*-+=<>!%&|^~:?{}[]\\";
	$size  = strlen( $sql );
	for ( $at = strspn( $sql, $space ); $at < $size; $at = $end + strspn( $sql, $space, min( $end, $size ) ) ) {
		$first = $sql[ $at ];
		$end   = $at + strcspn( $sql, $marks, $at );
		if ( $end > $at ) {
			yield array( $at, 'word', substr( $sql, $at, $end - $at ) );
		} elseif ( "'" === $first || '"' === $first ) {
			$end = end_of_quotes( $sql, $at, "$first\\" ) + 1;
			yield array( $at, 'literal', '' );
		} elseif ( '`' === $first ) {
			$end = end_of_quotes( $sql, $at, '`' ) + 1;
			yield array( $at + 1, 'quoted', (string) substr( $sql, $at + 1, $end - $at - 2 ) );
		} elseif ( '#' === $first || '--' === rtrim( substr( $sql, $at, 3 ) ) ) {
			$end = $at + strcspn( $sql, "\n", $at );
		} elseif ( '/*!' === substr( $sql, $at, 3 ) ) {
			// MySQL runs what such a comment holds.
			$end = $at + 3 + strspn( $sql, '0123456789', $at + 3 );
		} elseif ( '/*' === substr( $sql, $at, 2 ) ) {
			$close = strpos( $sql, '*/', $at + 2 );
			$end   = false === $close ? $size : $close + 2;
		} else {
			$end = $at + 1;
			yield array( $at, $first, $first );
		}
	}
}

/** The offset of the closing quote. A backslash, or a doubled quote, takes the next byte with it. */
function end_of_quotes( $sql, $start, $stops ) {
	$size = strlen( $sql );
	for ( $at = $start + 1; $at < $size; $at += 2 ) {
		$at += strcspn( $sql, $stops, $at );
		if ( $at < $size && '\\' !== $sql[ $at ] && ( $sql[ $at + 1 ] ?? '' ) !== $sql[ $at ] ) {
			return $at;
		}
	}
	return $size;
}
