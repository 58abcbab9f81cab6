<?php
/**
 * Rewrites one SQL statement so that it names only what belongs to one site. It keeps no state.
 */

namespace PluginCompass;

require_once __DIR__ . '/names.php';
require_once __DIR__ . '/objects.php';

final class Confinement {
	const REFUSAL = "SIGNAL SQLSTATE '42000' SET MESSAGE_TEXT = 'A test site may not drop or alter the database, which other sites share'";
	/** Spaces and comments before a statement's first word. */
	const LEAD = '(?:\s++|/\*!\d*+|/\*.*?\*/|(?:--\s|\#)[^\n]*+)*+';

	private $own;
	private $foreign;
	private $database;
	private $objects;

	/** `$exists` tells whether the database has a `constraint` or an `index` of some name. */
	public function __construct( $own_prefix, $host_prefix, $database, callable $exists ) {
		$this->own      = $own_prefix;
		$this->foreign  = array_filter( array( $host_prefix, 'wp_' ) );
		$this->database = $database;
		$this->objects  = new ObjectNames( $own_prefix, $this->foreign, $exists );
	}

	/**
	 * Gives the statement to run, and the unprefixed tables and functions that it creates.
	 * `$unprefixed` has as its keys those that were created earlier.
	 */
	public function apply( $sql, array $unprefixed ) {
		list( $sql, $created ) = $this->objects->apply( $sql, $unprefixed );
		$has_body              = preg_match( '~^' . self::LEAD . '(?:CREATE|ALTER)\b~is', $sql );
		$result                = '';
		foreach ( $has_body ? ( new Statement( $sql ) )->pieces() : array( $sql ) as $piece ) {
			list( $piece, $tables ) = $this->confine_tables( $piece, $unprefixed + array_fill_keys( $created, true ) );
			$result                .= $piece;
			$created                = array_merge( $created, $tables );
		}
		return array( $result, $created );
	}

	private function confine_tables( $sql, array $unprefixed ) {
		if ( $this->is_ordinary( $sql, $unprefixed ) ) {
			return array( $sql, array() );
		}
		if ( preg_match( '~^' . self::LEAD . '(?:DROP|ALTER|CREATE\s+OR\s+REPLACE)' . self::LEAD . '(?:DATABASE|SCHEMA)\b~is', $sql ) ) {
			return array( self::REFUSAL, array() );
		}
		$listing = '~^' . self::LEAD . 'SHOW\s+((?:FULL\s+)?TABLES|TABLE\s+STATUS)\b\s*(?:(?:FROM|IN)\s+(?:`[^`]*+`|[\w$]++))?\s*(.*)~is';
		if ( preg_match( $listing, $sql, $part ) ) {
			return array( $this->listing( strtoupper( $part[1] ), rtrim( $part[2], "; \t\r\n" ) ), array() );
		}
		return $this->rename( $sql, $unprefixed );
	}

	/** Spares nearly all of WordPress's queries the parsing. */
	private function is_ordinary( $sql, array $unprefixed ) {
		$own      = preg_quote( $this->own, '/' );
		$suspects = array();
		foreach ( array_merge( $this->foreign, array_keys( $unprefixed ) ) as $suspect ) {
			$suspects[] = preg_quote( (string) $suspect, '/' );
		}
		return preg_match( "/^\s*+(?:SELECT\b|(?:INSERT INTO|UPDATE|DELETE FROM) `?$own)/", $sql )
			&& 0 === preg_match( "/(?<!\w)(?!$own)(?:" . implode( '|', $suspects ) . ')/', $sql );
	}

	private function rename( $sql, array $unprefixed ) {
		$found   = new TableNames( $sql );
		$creates = in_array( $found->verb, array( 'CREATE', 'RENAME', 'ALTER' ), true );
		$created = array();
		$mapped  = array();
		$edits   = array();
		foreach ( $found->tables as $at => list( $name, $is_target ) ) {
			if ( 0 === strpos( $name, $this->own ) || isset( $found->defined[ $name ] ) ) {
				continue;
			}
			$prefix = $this->foreign_prefix( $name );
			$is_new = '' === $prefix && ! isset( $unprefixed[ $name ] );
			// An unknown name that is only read may be DUAL, or a function such as JSON_TABLE.
			if ( $is_new && ! $is_target ) {
				continue;
			}
			if ( $is_new && $creates ) {
				$created[] = $name;
			}
			$mapped[ $name ] = strlen( $prefix );
			$edits[ $at ]    = strlen( $prefix );
		}
		foreach ( $found->references as $at => $name ) {
			if ( isset( $mapped[ $name ] ) && ! isset( $found->aliases[ $name ] ) ) {
				$edits[ $at ] = $mapped[ $name ];
			}
		}
		ksort( $edits );
		$result = '';
		$done   = 0;
		foreach ( $edits as $at => $replaced ) {
			$result .= substr( $sql, $done, $at - $done ) . $this->own;
			$done    = $at + $replaced;
		}
		return array( $result . substr( $sql, $done ), array_values( array_unique( $created ) ) );
	}

	private function foreign_prefix( $name ) {
		foreach ( $this->foreign as $prefix ) {
			if ( 0 === strpos( $name, $prefix ) ) {
				return $prefix;
			}
		}
		return '';
	}

	/** SHOW TABLES or SHOW TABLE STATUS, with its LIKE or WHERE clause. */
	private function listing( $what, $clause ) {
		$is_status = 'STATUS' === substr( $what, -6 );
		$column    = $is_status ? '`Name`' : '`Tables_in_' . str_replace( '`', '``', $this->database ) . '`';
		// Unescaped, wp_7_% would match wp_70_posts too.
		$own      = str_replace( '_', '\_', $this->own );
		$only_own = "WHERE $column LIKE '$own%'";
		if ( '' === $clause || 0 === strpos( $clause, $only_own ) ) {
			return "SHOW $what " . ( $clause ?: $only_own );
		}
		if ( preg_match( '/^WHERE\b\s*(.*)/is', $clause, $part ) ) {
			return "SHOW $what $only_own AND ($part[1]\n)";
		}
		if ( ! preg_match( '/^LIKE\s*([\'"])(?!%)([^\'"]*+)\1$/iD', $clause, $part ) ) {
			return "SHOW $what $only_own AND $column $clause";
		}
		list( $prefix, $rest ) = $this->split_pattern( $part[2] );
		if ( $is_status || $prefix === $this->own ) {
			return "SHOW $what LIKE '$own$rest'";
		}
		// Plugins compare the answer with the name that they asked for, so it is given back.
		$name = "CONCAT('$prefix', SUBSTRING(TABLE_NAME, " . ( strlen( $this->own ) + 1 ) . ')) AS ' . $column;
		$type = 'TABLES' === $what ? '' : ', TABLE_TYPE AS Table_type';
		return "SELECT $name$type FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME LIKE '$own$rest'";
	}

	/** A LIKE pattern's table prefix, however its underscores are escaped, and the rest. */
	private function split_pattern( $pattern ) {
		foreach ( array_merge( array( $this->own ), $this->foreign ) as $prefix ) {
			if ( preg_match( '/^' . str_replace( '_', '\\\\{0,2}_', preg_quote( $prefix, '/' ) ) . '(.*)/s', $pattern, $part ) ) {
				return array( $prefix, $part[1] );
			}
		}
		return array( '', $pattern );
	}
}
