<?php
/**
 * Gives one site's prefix to the names, other than tables', that a whole database or server shares:
 * constraints, triggers, routines, events, sequences and locks.
 */

namespace PluginCompass;

require_once __DIR__ . '/statement.php';

final class ObjectNames {
	const LOCKS     = array( 'GET_LOCK', 'RELEASE_LOCK', 'IS_FREE_LOCK', 'IS_USED_LOCK' );
	const SEQUENCES = array( 'NEXTVAL', 'LASTVAL', 'SETVAL' );
	/** After these, a name and a bracket are no call. */
	const NO_CALL   = array( 'INTO', 'TABLE', 'EXISTS', 'KEY', 'INDEX', 'UNIQUE', 'REFERENCES' );
	/** The catalogue's columns that hold such names, in information_schema and in SHOW. */
	const COLUMNS   = array( 'TRIGGER_NAME', 'ROUTINE_NAME', 'SPECIFIC_NAME', 'EVENT_NAME' );
	const SHOWN     = array( 'NAME', 'TRIGGER' );

	private $own;
	private $foreign;
	private $exists;
	private $known;
	private $statement;
	private $created;

	/** `$exists` tells whether the database has a `constraint` or an `index` of some name. */
	public function __construct( $own_prefix, array $foreign_prefixes, callable $exists ) {
		$this->own     = $own_prefix;
		$this->foreign = $foreign_prefixes;
		$this->exists  = $exists;
	}

	/**
	 * Gives the statement to run, and the functions that it creates, each as `name()`.
	 * `$known` has as its keys the earlier ones, and the site's unprefixed tables.
	 */
	public function apply( $sql, array $known ) {
		if ( self::is_ordinary( $sql, $known ) ) {
			return array( $sql, array() );
		}
		$this->known     = $known;
		$this->created   = array();
		$this->statement = $statement = new Statement( $sql );
		$reads_catalogue = false !== stripos( $sql, 'information_schema' );
		$is_listing      = 'SHOW' === $statement->word( 0 ) && ( in_array( $statement->word( 1 ), array( 'TRIGGERS', 'EVENTS' ), true ) || $statement->reads( 2, 'STATUS' ) && 'TABLE' !== $statement->word( 1 ) );
		for ( $at = 0; $at < $statement->size; $at++ ) {
			$this->program( $at );
			$this->constraint( $at );
			$this->call( $at );
			( $reads_catalogue || $is_listing ) && $this->lookup( $at, $is_listing );
		}
		return array( $statement->edited(), $this->created );
	}

	private static function is_ordinary( $sql, array $known ) {
		$suspects = array_merge( self::LOCKS, self::SEQUENCES, array( 'VALUE\s+FOR', 'information_schema' ) );
		foreach ( preg_grep( '/\(\)$/', array_keys( $known ) ) as $function ) {
			$suspects[] = preg_quote( substr( $function, 0, -2 ), '/' );
		}
		return preg_match( '/^\s*+(?:SELECT|INSERT|UPDATE|DELETE|REPLACE)\b/i', $sql ) && 0 === preg_match( '/' . implode( '|', $suspects ) . '/i', $sql );
	}

	private function program( $at ) {
		$statement = $this->statement;
		$word      = $statement->word( $at );
		if ( $statement->names_program( $at ) || ( 'CALL' === $word && $statement->starts_statement( $at ) ) ) {
			$name = $statement->name_from( $at + 1 );
			if ( 'FUNCTION' === $word && 'CREATE' === $statement->word( 0 ) && $this->scoped( $statement->name( $name ) ) !== $statement->name( $name ) ) {
				$this->created[] = strtolower( $statement->name( $name ) ) . '()';
			}
			// The server's own procedures are called with their database's name.
			if ( ! $statement->reads( $name - 2, 'SYS', '.' ) && ! $statement->reads( $name - 2, 'MYSQL', '.' ) ) {
				$this->rename( $name, 'TRIGGER' === $word );
			}
		} elseif ( $statement->reads( $at, 'ROW', 'FOLLOWS' ) || $statement->reads( $at, 'ROW', 'PRECEDES' ) ) {
			$this->rename( $at + 2, true );
		} elseif ( $statement->reads( $at, 'RENAME', 'TO' ) && $statement->reads( 0, 'ALTER', 'EVENT' ) ) {
			$this->rename( $statement->name_from( $at + 2 ) );
		} elseif ( $statement->reads( $at, 'NEXT', 'VALUE', 'FOR' ) || $statement->reads( $at, 'PREVIOUS', 'VALUE', 'FOR' ) ) {
			$this->rename( $statement->name_from( $at + 3 ) );
		}
	}

	/** Unique keys and indexes belong to their table, and keep their names. */
	private function constraint( $at ) {
		$statement = $this->statement;
		$word      = $statement->word( $at );
		if ( $statement->reads( $at, 'FOREIGN', 'KEY' ) ) {
			// MariaDB names the constraint after this, where it has no name of its own.
			$this->rename( $statement->name_from( $at + 2 ), true );
		} elseif ( ! in_array( $word, array( 'CONSTRAINT', 'CHECK', 'INDEX', 'KEY' ), true ) ) {
			return;
		} elseif ( in_array( $statement->word( $at - 1 ), array( 'DROP', 'ALTER', 'RENAME' ), true ) ) {
			// A foreign key may have made an index of its own name.
			$name = $statement->name_from( $at + 1 );
			$kind = 'INDEX' === $word || 'KEY' === $word ? 'index' : 'constraint';
			$this->was_renamed( $kind, $statement->name( $name ) ) && $this->rename( $name, true );
		} elseif ( 'CONSTRAINT' === $word ) {
			$name = $statement->name_from( $at + 1 );
			in_array( $statement->word( $name + 1 ), array( 'FOREIGN', 'CHECK' ), true ) && $this->rename( $name, true );
		}
	}

	private function call( $at ) {
		$statement = $this->statement;
		if ( '(' !== $statement->word( $at + 1 ) ) {
			return;
		}
		if ( in_array( $statement->word( $at ), self::LOCKS, true ) ) {
			// The name may be any expression, and may already be as long as the server allows.
			$statement->wrap_argument( $at + 2, "CONCAT('$this->own', MD5(", '))' );
		} elseif ( in_array( $statement->word( $at ), self::SEQUENCES, true ) ) {
			$this->rename( $statement->name_from( $at + 2 ) );
		} elseif ( isset( $this->known[ strtolower( $statement->name( $at ) ) . '()' ] ) && ! in_array( $statement->word( $at - 1 ), self::NO_CALL, true ) ) {
			$this->rename( $at );
		}
	}

	/** Plugins ask the catalogue whether a name exists before they create it. */
	private function lookup( $at, $is_listing ) {
		$statement = $this->statement;
		$column    = strtoupper( $statement->name( $at ) );
		$is_named  = in_array( $column, $is_listing ? self::SHOWN : self::COLUMNS, true ) || ( $is_listing && ( 'STATUS' === $column || 'EVENTS' === $column ) );
		$is_table  = in_array( $column, $is_listing ? array( 'TABLE', 'TRIGGERS' ) : array( 'TABLE_NAME', 'REFERENCED_TABLE_NAME', 'EVENT_OBJECT_TABLE' ), true );
		if ( ! $is_named && ! $is_table && 'CONSTRAINT_NAME' !== $column ) {
			return;
		}
		foreach ( $statement->compared_with( $at ) as $literal => $name ) {
			if ( $is_table ) {
				$rest = $this->without_foreign_prefix( $name );
				if ( 0 !== strpos( $name, $this->own ) && ( $rest !== $name || isset( $this->known[ $name ] ) ) ) {
					$statement->replace( $literal, $this->own . $rest );
				}
			} elseif ( $is_named || $this->was_renamed( 'constraint', $name ) ) {
				$scoped = $this->scoped( $name, ! $is_named || 0 === strpos( $column, 'TRIGGER' ) );
				$scoped === $name || $statement->replace( $literal, $scoped );
			}
		}
	}

	private function was_renamed( $kind, $name ) {
		$scoped = $this->scoped( $name, true );
		return $scoped !== $name && ( $this->exists )( $kind, $scoped );
	}

	private function rename( $at, $goes_with_table = false ) {
		$name   = $this->statement->name( $at );
		$scoped = $this->scoped( $name, $goes_with_table );
		$scoped === $name || $this->statement->replace( $at, $scoped );
	}

	/** What is dropped with its table may have the prefix anywhere. The rest is found by it, so it comes first. */
	private function scoped( $name, $goes_with_table = false ) {
		$found = strpos( $name, $this->own );
		// A name that no server takes must fail here too.
		if ( '' === $name || strlen( $name ) > 64 || 0 === $found || ( $found && $goes_with_table ) ) {
			return $name;
		}
		$rest = $this->without_foreign_prefix( $name );
		// The same for any usual prefix, so that a clone arrives at its template's names.
		$room = min( 44, 64 - strlen( $this->own ) );
		if ( strlen( $rest ) > $room ) {
			$rest = substr( preg_replace( '/\W/', '', $rest ), 0, $room - 9 ) . '_' . substr( md5( strtolower( $rest ) ), 0, 8 );
		}
		return $this->own . $rest;
	}

	private function without_foreign_prefix( $name ) {
		foreach ( $this->foreign as $prefix ) {
			if ( 0 === strpos( $name, $prefix ) ) {
				return (string) substr( $name, strlen( $prefix ) );
			}
		}
		return $name;
	}
}
