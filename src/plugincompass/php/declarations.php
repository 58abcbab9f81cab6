<?php
/**
 * Reads what PHP files declare and which hooks they fire, without running them.
 */

namespace PluginCompass;

final class Declarations {
	const ANY_NUMBER = 99;
	const NAME       = '/^[\w\\\\\x80-\xff]+$/D';

	/** Each function, class and method comes with the version in its comment, if that is wanted. */
	public $found = array( 'functions' => array(), 'classes' => array(), 'constants' => array(), 'hooks' => array() );

	private $tokens;
	private $namespace;
	private $imports;

	public function read( $code, $with_versions ) {
		$this->tokens    = array();
		$this->namespace = '';
		$this->imports   = array();
		$versions        = array();
		foreach ( @token_get_all( $code ) as $token ) {
			if ( ! is_array( $token ) ) {
				$this->tokens[] = $token;
			} elseif ( T_DOC_COMMENT === $token[0] && $with_versions ) {
				$versions[ count( $this->tokens ) ] = preg_match( '/@since\s+(\d+\.[\d.]*\d)?/', $token[1], $part ) ? $part[1] ?? '' : '';
			} elseif ( T_ENCAPSED_AND_WHITESPACE === $token[0] ) {
				$this->tokens[] = "'$token[1]'";
			} elseif ( ! in_array( $token[0], array( T_WHITESPACE, T_COMMENT, T_DOC_COMMENT, T_INLINE_HTML ), true ) ) {
				$this->tokens[] = $token[1];
			}
		}
		$depth   = 0;
		$since   = '';
		$classes = array();
		foreach ( $this->tokens as $at => $token ) {
			$since  = $versions[ $at ] ?? $since;
			$before = $this->tokens[ $at - 1 ] ?? '';
			$next   = $this->tokens[ $at + 1 ] ?? '';
			$class  = $classes[ $depth ] ?? null;
			if ( '::' === $before || '->' === $before || '?->' === $before ) {
				$depth += '{' === $token;
				continue;
			}
			switch ( $word = ltrim( strtolower( $token ), '\\' ) ) {
				case '{':
				case '${':
					++$depth;
					$since = '';
					break;
				case '}':
					unset( $classes[ $depth-- ] );
					break;
				case ';':
					$since = '';
					break;
				case 'namespace':
					if ( '{' === $next || ( '\\' !== $next && preg_match( self::NAME, $next ) && 'function' !== $before ) ) {
						$this->namespace = ltrim( implode( '', $this->up_to( $at, ';', '{' ) ) . '\\', '\\' );
						$this->imports   = array();
					}
					break;
				case 'use':
					if ( $class ) {
						$this->add_parents( $class, $this->up_to( $at, ';', '{' ) );
						$this->add_aliases( $class, $at );
					} elseif ( ')' !== $before ) {
						$this->import( $this->up_to( $at, ';' ) );
					}
					break;
				case 'class':
				case 'interface':
				case 'trait':
				case 'enum':
					if ( 'function' !== $before && ( 'new' === $before || preg_match( self::NAME, $next ) ) ) {
						$name                  = 'new' === $before ? 'class@anonymous' : $this->namespace . $next;
						$classes[ $depth + 1 ] = $name;
						$this->found['classes'][ $name ]['since'] = $since;
						$header = $this->up_to( $at, '{' );
						$start  = array_keys( array_intersect( array_map( 'strtolower', $header ), array( 'extends', 'implements' ) ) );
						$this->add_parents( $name, $start ? array_slice( $header, $start[0] ) : array() );
						if ( 'enum' === $word ) {
							$this->add_parents( $name, array( '\\BackedEnum' ) );
						}
					}
					break;
				case 'function':
					$name = '&' === $next ? $this->tokens[ $at + 2 ] ?? '' : $next;
					if ( $class ) {
						$this->found['classes'][ $class ]['methods'][ strtolower( $name ) ] = $since;
					} elseif ( 'use' !== $before && preg_match( self::NAME, $name ) ) {
						$this->found['functions'][ $this->namespace . $name ] = $since;
					}
					break;
				case 'case':
					if ( $class ) {
						$this->found['classes'][ $class ]['constants'][] = $next;
					}
					break;
				case 'const':
					$words = 'use' === $before ? array() : $this->up_to( $at, ';' );
					foreach ( array_keys( $words, '=', true ) as $sign ) {
						if ( $class ) {
							$this->found['classes'][ $class ]['constants'][] = $words[ $sign - 1 ] ?? '';
						} else {
							$this->found['constants'][] = $this->namespace . ( $words[ $sign - 1 ] ?? '' );
						}
					}
					break;
				case 'define':
					$this->found['constants'][] = $this->pattern( $this->arguments( $at )[0] ?? array() );
					break;
				case 'class_alias':
					$alias = $this->pattern( $this->arguments( $at )[1] ?? array() );
					$this->found['classes'][ ltrim( $alias, '\\' ) ]['parents'][] = '?';
					break;
				case 'do_action':
				case 'apply_filters':
				case 'do_action_ref_array':
				case 'apply_filters_ref_array':
				case 'do_action_deprecated':
				case 'apply_filters_deprecated':
					$this->add_hook( $this->arguments( $at ), in_array( $word, array( 'do_action', 'apply_filters' ), true ), $since );
			}
		}
	}

	private function up_to( $at, ...$ends ) {
		$words = array();
		while ( isset( $this->tokens[ ++$at ] ) && ! in_array( $this->tokens[ $at ], $ends, true ) ) {
			$words[] = $this->tokens[ $at ];
		}
		return $words;
	}

	/** The tokens of each argument of a call, without those inside further brackets. */
	private function arguments( $at ) {
		$arguments = array();
		$position  = 0;
		$depth     = (int) ( '(' === ( $this->tokens[ ++$at ] ?? '' ) );
		while ( $depth && isset( $this->tokens[ ++$at ] ) ) {
			$token  = $this->tokens[ $at ];
			$depth += in_array( $token, array( '(', '[', '{', '${', '#[' ), true ) - in_array( $token, array( ')', ']', '}' ), true );
			if ( 1 === $depth && ',' === $token ) {
				++$position;
			} elseif ( 1 === $depth ) {
				$arguments[ $position ][] = $token;
			}
		}
		return $arguments;
	}

	/** A name, with a star for each part that is computed. */
	private function pattern( array $tokens ) {
		$name = '';
		foreach ( array_diff( $tokens, array( '.', '"' ) ) as $token ) {
			$name .= in_array( $token[0], array( '"', "'" ), true ) ? str_replace( '\\\\', '\\', substr( $token, 1, -1 ) ) : '*';
		}
		return preg_replace( '/\*+/', '*', $name );
	}

	private function add_hook( array $arguments, $are_listed, $since ) {
		$name = $this->pattern( $arguments[0] ?? array() );
		// An action with no argument passes an empty string.
		$count = $are_listed && ! in_array( '...', array_column( $arguments, 0 ), true ) ? max( 1, count( $arguments ) - 1 ) : self::ANY_NUMBER;
		$known = $this->found['hooks'][ $name ] ?? array( 0, '' );

		$this->found['hooks'][ $name ] = array( max( $count, $known[0] ), $known[1] ?: $since );
	}

	private function import( array $words ) {
		$prefix = '';
		foreach ( explode( ',', str_replace( '{', '{,', implode( '', preg_replace( '/^(as|function|const)$/iD', ' ', $words ) ) ) ) as $clause ) {
			if ( '{' === substr( $clause, -1 ) ) {
				$prefix = substr( $clause, 0, -1 );
			} elseif ( ' ' !== substr( $prefix . $clause, 0, 1 ) ) {
				$parts = explode( ' ', rtrim( $clause, '}' ) );
				$this->imports[ strtolower( $parts[1] ?? preg_replace( '/.*\\\\/', '', $parts[0] ) ) ] = ltrim( $prefix . $parts[0], '\\' );
			}
		}
	}

	private function add_parents( $class, array $words ) {
		foreach ( array_filter( explode( ',', implode( '', preg_replace( '/^(extends|implements)$/iD', ',', $words ) ) ) ) as $name ) {
			$parts    = explode( '\\', $name, 2 );
			$parts[0] = '' === $parts[0] ? '' : $this->imports[ strtolower( $parts[0] ) ] ?? $this->namespace . $parts[0];

			$this->found['classes'][ $class ]['parents'][] = ltrim( implode( '\\', $parts ), '\\' );
		}
	}

	/** The names that a class gives to its traits' methods. */
	private function add_aliases( $class, $at ) {
		$at   += count( $this->up_to( $at, ';', '{' ) ) + 1;
		$words = '{' === ( $this->tokens[ $at ] ?? '' ) ? $this->up_to( $at, '}' ) : array();
		foreach ( array_keys( $words, ';', true ) as $end ) {
			$this->found['classes'][ $class ]['methods'][ strtolower( $words[ $end - 1 ] ?? '' ) ] = '';
		}
	}
}
