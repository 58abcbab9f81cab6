<?php
/**
 * One SQL statement as numbered tokens, which can be looked at in any order and edited.
 */

namespace PluginCompass;

require_once __DIR__ . '/tokens.php';

final class Statement {
	const PROGRAMS = array( 'TRIGGER', 'PROCEDURE', 'FUNCTION', 'EVENT', 'SEQUENCE' );
	const CHANGES  = array( 'INSERT', 'REPLACE', 'UPDATE', 'DELETE', 'TRUNCATE', 'CREATE', 'ALTER', 'DROP', 'RENAME', 'WITH' );

	public $size;

	private $sql;
	private $tokens;
	/** By offset: how many bytes to take out, and what to put there. */
	private $edits = array();

	public function __construct( $sql ) {
		$this->sql    = $sql;
		$this->tokens = iterator_to_array( sql_tokens( $sql ), false );
		$this->size   = count( $this->tokens );
	}

	/** A bare word in capitals, or else the token's kind. */
	public function word( $at ) {
		list( , $kind, $text ) = $this->tokens[ $at ] ?? array( 0, '', '' );
		return 'word' === $kind ? strtoupper( $text ) : $kind;
	}

	public function reads( $at, ...$words ) {
		foreach ( $words as $step => $word ) {
			if ( $this->word( $at + $step ) !== $word ) {
				return false;
			}
		}
		return true;
	}

	/** Empty where the token is no name. */
	public function name( $at ) {
		list( , $kind, $text ) = $this->tokens[ $at ] ?? array( 0, '', '' );
		return 'word' === $kind || 'quoted' === $kind ? $text : '';
	}

	/** Where a name stands, past IF NOT EXISTS and its database. */
	public function name_from( $at ) {
		while ( in_array( $this->word( $at ), array( 'IF', 'NOT', 'EXISTS' ), true ) ) {
			++$at;
		}
		return '.' === $this->word( $at + 1 ) ? $at + 2 : $at;
	}

	/** Whether this is the kind in CREATE EVENT or the like, and not a column of that name. */
	public function names_program( $at ) {
		if ( ! in_array( $this->word( $at ), self::PROGRAMS, true ) ) {
			return false;
		}
		// A definer is at most a name, an @ and a host, or CURRENT_USER().
		for ( $first = $at - 3; $first >= $at - 6; $first-- ) {
			if ( $this->reads( $first, 'DEFINER', '=' ) && ! array_intersect( array_map( array( $this, 'word' ), range( $first, $at - 1 ) ), array_merge( self::PROGRAMS, array( 'VIEW' ) ) ) ) {
				$at = $first;
				break;
			}
		}
		$verb = $at - ( $this->reads( $at - 2, 'OR', 'REPLACE' ) ? 3 : 1 );
		return 'CREATE' === $this->word( $verb ) || ( in_array( $this->word( $verb ), array( 'ALTER', 'DROP' ), true ) && $this->starts_statement( $verb ) );
	}

	/** Whether a verb here starts the statement, or one in its body. ALTER TABLE has verbs of its own. */
	public function starts_statement( $at ) {
		if ( 0 === $at || in_array( $this->word( $at - 1 ), array( ';', 'BEGIN', 'DO', 'LOOP', 'REPEAT' ), true ) ) {
			return true;
		}
		// CALL is a reserved word, so it is never a column.
		return 'CALL' === $this->word( $at ) ? '.' !== $this->word( $at - 1 ) : in_array( $this->word( $at - 1 ), array( 'THEN', 'ELSE' ), true );
	}

	/** The text in pieces: a trigger's, routine's or event's body is cut into its statements. */
	public function pieces() {
		if ( ! array_filter( range( 1, 9 ), array( $this, 'names_program' ) ) ) {
			return array( $this->sql );
		}
		$pieces   = array();
		$done     = 0;
		$has_verb = false;
		for ( $at = 1; $at < $this->size; $at++ ) {
			$is_end  = ';' === $this->word( $at );
			$is_verb = ! $has_verb && in_array( $this->word( $at ), self::CHANGES, true ) && '(' !== $this->word( $at + 1 )
				&& ! in_array( $this->word( $at - 1 ), array( 'BEFORE', 'AFTER', 'OR', 'FOR', '.' ), true );
			if ( $is_end || $is_verb ) {
				$pieces[] = substr( $this->sql, $done, $this->tokens[ $at ][0] - $done );
				$done     = $this->tokens[ $at ][0];
				$has_verb = $is_verb;
			}
		}
		return array_merge( $pieces, array( substr( $this->sql, $done ) ) );
	}

	/** By position, the names in quotes that follow this column's =, LIKE or IN. */
	public function compared_with( $at ) {
		$is_list = $this->reads( $at + 1, 'IN', '(' );
		$names   = array();
		if ( $is_list || in_array( $this->word( $at + 1 ), array( '=', 'LIKE' ), true ) ) {
			$at += $is_list ? 3 : 2;
			do {
				$text = $this->literal( $at );
				if ( preg_match( '/^\w[\w$%\\\\-]*$/D', $text ) ) {
					$names[ $at ] = str_replace( '\\', '', $text );
				}
				$at += 2;
			} while ( $is_list && ',' === $this->word( $at - 1 ) );
		}
		return $names;
	}

	private function literal( $at ) {
		if ( 'literal' !== $this->word( $at ) ) {
			return '';
		}
		$start = $this->tokens[ $at ][0];
		return (string) substr( $this->sql, $start + 1, end_of_quotes( $this->sql, $start, $this->sql[ $start ] . '\\' ) - $start - 1 );
	}

	/** Replaces a name, or what a literal holds. */
	public function replace( $at, $text ) {
		list( $offset, $kind, $old ) = $this->tokens[ $at ];
		if ( 'literal' === $kind ) {
			$this->edits[ $offset + 1 ] = array( strlen( $this->literal( $at ) ), $text );
		} else {
			$this->edits[ $offset ] = array( strlen( $old ), $text );
		}
	}

	/** Puts text around a call's first argument, which starts here, unless it is there already. */
	public function wrap_argument( $at, $before, $after ) {
		$start = $this->tokens[ $at - 1 ][0] + 1;
		if ( substr( $this->sql, $start, strlen( $before ) ) === $before ) {
			return;
		}
		for ( $depth = 0; $at < $this->size; $at++ ) {
			$word = $this->word( $at );
			if ( 0 === $depth && ( ',' === $word || ')' === $word ) ) {
				// On the bracket itself, since the argument may get an edit of its own.
				$this->edits[ $start - 1 ]             = array( 1, "($before" );
				$this->edits[ $this->tokens[ $at ][0] ] = array( 0, $after );
				return;
			}
			$depth += (int) ( '(' === $word ) - (int) ( ')' === $word );
		}
	}

	public function edited() {
		ksort( $this->edits );
		$result = '';
		$done   = 0;
		foreach ( $this->edits as $offset => list( $length, $text ) ) {
			$result .= substr( $this->sql, $done, $offset - $done ) . $text;
			$done    = $offset + $length;
		}
		return $result . substr( $this->sql, $done );
	}
}
