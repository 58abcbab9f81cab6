<?php
// A stand-in for Bedrock's class, with the same name and the same strictness.
namespace Roots\WPConfig;

class Config {
	private static $values = array();

	public static function define( $name, $value ) {
		if ( defined( $name ) ) {
			throw new \RuntimeException( "$name may not be defined twice." );
		}
		self::$values[ $name ] = $value;
	}

	public static function apply() {
		foreach ( self::$values as $name => $value ) {
			defined( $name ) || define( $name, $value );
		}
	}
}
