<?php
/**
 * Finds where one SQL statement names tables, as opposed to columns, indexes and aliases.
 */

namespace PluginCompass;

require_once __DIR__ . '/tokens.php';

final class TableNames {
	const MODIFIERS   = array( 'IF', 'NOT', 'EXISTS', 'LOW_PRIORITY', 'HIGH_PRIORITY', 'DELAYED', 'IGNORE', 'INTO', 'TABLE', 'LATERAL', 'TO', 'AS' );
	const LIST_ENDS   = array( 'WHERE', 'SET', 'GROUP', 'ORDER', 'HAVING', 'LIMIT', 'UNION', 'VALUES', 'WINDOW', 'INTO', 'RETURNING', 'WITH', 'DUPLICATE', 'COLUMN', 'INDEX', 'KEY' );
	const SYSTEM_DATA = array( 'information_schema', 'performance_schema', 'mysql', 'sys' );

	/** By offset: the name, and whether the statement is aimed at it rather than reading from it. */
	public $tables = array();
	/** By offset: names that stand for a table or an alias, as `t` does in `t.id`. */
	public $references = array();
	/** As keys: aliases of tables, and the names that WITH defines. */
	public $aliases = array();
	public $defined = array();
	public $verb    = '';

	/** What the next name is: `target`, `source`, `alias`, `reference` or nothing. */
	private $next = '';
	/** For these brackets: what follows a comma, and whether FROM starts tables, unlike in TRIM(). */
	private $list     = '';
	private $is_query = false;
	private $outer    = array();
	private $is_index = false;

	public function __construct( $sql ) {
		$before   = array( 0, '', '', '' );
		$earlier  = $before;
		$last_was = '';
		foreach ( sql_tokens( $sql ) as $token ) {
			list( $at, $kind, $text ) = $token;
			$is_keyword               = 'word' === $kind && '.' !== $before[1];
			$token[]                  = $is_keyword ? strtoupper( $text ) : $kind;
			if ( '.' === $kind ) {
				$this->dot( $before, $last_was );
			} elseif ( 'word' !== $kind && 'quoted' !== $kind ) {
				if ( '(' === $kind && 'AS' === $before[3] && 'WITH' === $this->verb ) {
					$this->defined[ $earlier[2] ] = true;
				}
				$this->mark( $kind );
			} elseif ( $is_keyword && $this->keyword( $token[3], $before[3], $earlier[3] ) ) {
				$last_was = '';
			} else {
				$last_was = $this->next;
				$this->name( $at, $text );
			}
			$earlier = $before;
			$before  = $token;
		}
	}

	private function name( $at, $name ) {
		$is_table = 'target' === $this->next || 'source' === $this->next;
		if ( $is_table ) {
			$this->tables[ $at ] = array( $name, 'target' === $this->next );
		} elseif ( 'alias' === $this->next ) {
			$this->aliases[ $name ] = true;
		} elseif ( 'reference' === $this->next ) {
			$this->references[ $at ] = $name;
		}
		$this->next = $is_table ? 'alias' : '';
	}

	private function dot( array $before, $last_was ) {
		list( $at, $kind, $name ) = $before;
		if ( isset( $this->tables[ $at ] ) ) {
			// That was a database, and its table follows.
			unset( $this->tables[ $at ] );
			$this->next = in_array( strtolower( $name ), self::SYSTEM_DATA, true ) ? '' : $last_was;
		} elseif ( 'quoted' === $kind || ( 'word' === $kind && ! is_numeric( $name ) ) ) {
			$this->references[ $at ] = $name;
		}
	}

	private function mark( $mark ) {
		if ( '(' === $mark ) {
			$this->outer[]  = array( $this->list, $this->is_query );
			$this->is_query = false;
			$this->expect( 'source' === $this->next ? 'source' : '', true );
		} elseif ( ')' === $mark ) {
			list( $this->list, $this->is_query ) = array_pop( $this->outer ) ?? array( '', false );
			$this->next                          = 'source' === $this->list ? 'alias' : '';
		} else {
			$this->next = ',' === $mark ? $this->list : '';
		}
	}

	private function expect( $what, $is_list = false ) {
		$this->next = $what;
		$this->list = $is_list ? $what : '';
		return true;
	}

	/** Acts on a word that steers the search. False if it is just a name. */
	private function keyword( $word, $before, $earlier ) {
		$is_first   = '' === $this->verb;
		$this->verb = $is_first ? $word : $this->verb;
		$verb       = $this->verb;
		$is_ddl     = 'CREATE' === $verb || 'DROP' === $verb;
		if ( 'alias' === $this->next ? 'AS' === $word : $this->next && in_array( $word, self::MODIFIERS, true ) ) {
			return true;
		}
		switch ( $word ) {
			case 'SELECT':
			case 'SHOW':
				$this->is_query = true;
				return $this->expect( '' );
			case 'DELETE':
				$this->is_query = true;
				return $this->expect( $is_first ? 'reference' : '', true );
			case 'IN':
			case 'FROM':
				if ( 'SHOW' === $verb ) {
					return $this->expect( in_array( $before, array( 'COLUMNS', 'FIELDS', 'INDEX', 'INDEXES', 'KEYS' ), true ) ? 'target' : '' );
				}
				return 'FROM' === $word && $this->is_query && $this->expect( 'DELETE' === $before ? 'target' : 'source', true );
			case 'STRAIGHT_JOIN':
			case 'JOIN':
				return 'FOR' !== $before && ( 'JOIN' === $word || $this->list ) && $this->expect( 'source', true );
			case 'USING':
				if ( 'DELETE' !== $verb || 'target' !== $this->list ) {
					return false;
				}
				// In DELETE FROM a USING t AS a, the first list only refers to the second.
				foreach ( $this->tables as $at => $table ) {
					$this->references[ $at ] = $table[0];
				}
				$this->tables = array();
				return $this->expect( 'source', true );
			case 'UPDATE':
				return $this->expect( $is_first || ')' === $before || 'EXPLAIN' === $before ? 'target' : '', true );
			case 'INSERT':
			case 'REPLACE':
			case 'TRUNCATE':
			case 'DESCRIBE':
			case 'DESC':
				return $is_first && $this->expect( 'target' );
			case 'EXPLAIN':
				return $is_first && $this->expect( 'source' );
			case 'TABLES':
			case 'VIEW':
			case 'TABLE':
				$names_one = 'TABLE' === $word || ( ! $this->tables && ! $this->is_query && ! $this->next && 'UNLOCK' !== $verb );
				return $names_one && $this->expect( 'target', 'CREATE' !== $verb && 'ALTER' !== $verb && 'LOAD' !== $verb );
			case 'REFERENCES':
				return $this->expect( 'target' );
			case 'LIKE':
				$copies = 'CREATE' === $verb && 1 === count( $this->tables ) && ! $this->is_query;
				return $copies && ( 'alias' === $this->next || '(' === $before ) && $this->expect( 'target' );
			case 'RENAME':
				return 'ALTER' === $verb && $this->expect( 'target' );
			case 'TO':
				return 'RENAME' === $verb && $this->expect( 'target', true );
			case 'ON':
				return $this->is_index && ! $this->tables && $this->expect( 'target' );
		}
		if ( $is_ddl && ! $this->tables && ! $this->next && ( 'INDEX' === $word || 'TRIGGER' === $word ) ) {
			$this->is_index = true;
		}
		// An index hint sits within a list of tables, and does not end it.
		$is_hint = in_array( $before, array( 'USE', 'FORCE', 'IGNORE' ), true ) || ( 'FOR' === $before && 'INDEX' === $earlier );
		return ! $is_hint && in_array( $word, self::LIST_ENDS, true ) && $this->expect( '' );
	}
}
