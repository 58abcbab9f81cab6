<?php
/**
 * Spares the SQLite drop-in most of its parsing, which would take an eighth of each request.
 *
 * A query's tree depends only on the kinds of its tokens, so each site keeps the trees that it has
 * made. Every query is still translated and run.
 */

namespace PluginCompass;

/** Does its costly preparation only once a query has to be parsed. */
final class LazyGrammar extends \WP_Parser_Grammar {
	private $written;

	public function __construct( array $written ) {
		$this->written = $written;
		// The parser reads this before any other.
		unset( $this->rule_names );
	}

	public function __get( $name ) {
		$this->rule_names = array();
		parent::__construct( $this->written );
		return $this->$name;
	}
}

final class CachingParser extends \WP_MySQL_Parser {
	const MOST_TOKENS = 400;
	const MOST_BYTES  = 1000000;

	private static $file;
	/** A line for each tree: the digest of its tokens' kinds, then the tree as JSON. */
	private static $trees;
	private static $written_grammar;
	private static $lazy_grammar;

	public static function prepare( $file ) {
		self::$file            = $file;
		self::$trees           = is_readable( $file ) ? file_get_contents( $file ) : '';
		self::$written_grammar = require dirname( WP_MYSQL_ON_SQLITE_LOADER_PATH ) . '/mysql/mysql-grammar.php';
		self::$lazy_grammar    = $grammar = new LazyGrammar( self::$written_grammar );
		\Closure::bind(
			static function () use ( $grammar ) {
				self::$mysql_grammar = $grammar;
			},
			null,
			\WP_MySQL_On_SQLite::class
		)();
	}

	public static function give_to( \WP_MySQL_On_SQLite $driver ) {
		$parser = new self( self::$lazy_grammar, array() );
		( function () use ( $parser ) {
			$this->mysql_parser = $parser;
		} )->call( $driver );
	}

	public function parse() {
		if ( $this->position || count( $this->tokens ) > self::MOST_TOKENS ) {
			return parent::parse();
		}
		$key = "\n" . md5( implode( ' ', array_column( $this->tokens, 'id' ) ) );
		$at  = strrpos( self::$trees, $key );
		if ( false !== $at ) {
			$at += strlen( $key );
			// A line that a killed request left half written is no JSON.
			$outline = json_decode( substr( self::$trees, $at, strcspn( self::$trees, "\n", $at ) ), true, 4096 );
			if ( $outline ) {
				return $this->node_of( $outline );
			}
		}
		$tree = parent::parse();
		if ( $tree && strlen( self::$trees ) < self::MOST_BYTES && is_writable( dirname( self::$file ) ) ) {
			$line         = $key . json_encode( self::outline_of( $tree ), 0, 4096 );
			self::$trees .= $line;
			@file_put_contents( self::$file, $line, FILE_APPEND );
		}
		return $tree;
	}

	/** A node is its rule and then its children. A token is 0, since tokens come in their order. */
	private static function outline_of( \WP_Parser_Node $node ) {
		$outline = array( $node->rule_id );
		foreach ( $node->get_children() as $child ) {
			$outline[] = $child instanceof \WP_Parser_Node ? self::outline_of( $child ) : 0;
		}
		return $outline;
	}

	private function node_of( array $outline ) {
		$grammar = self::$written_grammar;
		$node    = new \WP_Parser_Node( $outline[0], $grammar['rules_names'][ $outline[0] - $grammar['rules_offset'] ] );
		for ( $i = 1; isset( $outline[ $i ] ); ++$i ) {
			$node->append_child( $outline[ $i ] ? $this->node_of( $outline[ $i ] ) : $this->tokens[ $this->position++ ] );
		}
		return $node;
	}
}
