<?php
/**
 * Lists what one part of the site defines, in any file, loaded or not: `php`, `core`, or a plugin's
 * folder. With no part, it gives a fingerprint of each one but the plugin under test.
 */

namespace PluginCompass;

return static function ( array $arguments ) {
	$part = $arguments['part'] ?? null;
	if ( null === $part ) {
		reply( array( 'parts' => fingerprints(), 'extensions' => array_map( 'strtolower', get_loaded_extensions() ) ) );
	} elseif ( 'php' === $part ) {
		reply( array_filter( built_into_php() ) );
	} else {
		require_once dirname( __DIR__ ) . '/declarations.php';
		$declarations = new Declarations();
		foreach ( files_of( $part ) as $file ) {
			$code = (string) @file_get_contents( $file );
			// Tokens take a hundred times the room of their text, and files so large hold only data.
			if ( strlen( $code ) < 1000000 ) {
				$declarations->read( $code, 'core' === $part );
			}
		}
		reply( array_filter( $declarations->found ) );
	}
	exit;
};

function files_of( $part ) {
	$files = 'core' === $part ? preg_grep( '/wp-config\.php$/', glob( ABSPATH . '*.php' ), PREG_GREP_INVERT ) : array();
	foreach ( 'core' === $part ? array( ABSPATH . WPINC, ABSPATH . 'wp-admin' ) : array( dirname( WP_PLUGIN_DIR ) . "/$part" ) as $folder ) {
		$inside = new \RecursiveDirectoryIterator( $folder, \FilesystemIterator::SKIP_DOTS | \FilesystemIterator::FOLLOW_SYMLINKS | \FilesystemIterator::CURRENT_AS_PATHNAME );
		$files  = array_merge( $files, preg_grep( '/\.(php|inc|phtml)$/', iterator_to_array( new \RecursiveIteratorIterator( $inside ), false ) ) );
	}
	sort( $files );
	return $files;
}

function fingerprints() {
	$reader = md5_file( __FILE__ ) . md5_file( dirname( __DIR__ ) . '/declarations.php' );
	$parts  = array(
		'php'  => array( PHP_VERSION, get_loaded_extensions(), ini_get( 'disable_functions' ) ),
		'core' => array( $GLOBALS['wp_version'], array_map( 'filesize', files_of( 'core' ) ) ),
	);
	$active = array_merge( (array) get_option( 'active_plugins' ), array_keys( (array) get_site_option( 'active_sitewide_plugins', array() ) ) );
	foreach ( array_diff( array_map( 'dirname', $active ), array( '.', dirname( Site::$config['probe']['plugin'] ) ) ) as $folder ) {
		if ( is_dir( WP_PLUGIN_DIR . "/$folder" ) ) {
			$parts[ "plugins/$folder" ] = array_map( 'md5_file', files_of( "plugins/$folder" ) );
		}
	}
	foreach ( $parts as $part => $facts ) {
		$parts[ $part ] = md5( $reader . json_encode( $facts ) );
	}
	return $parts;
}

function built_into_php() {
	$constants = get_defined_constants( true );
	unset( $constants['user'] );
	$classes = array();
	foreach ( array_merge( get_declared_classes(), get_declared_interfaces() ) as $name ) {
		$class = new \ReflectionClass( $name );
		if ( $class->isInternal() ) {
			$classes[ $name ] = array( 'constants' => array_keys( $class->getConstants() ), 'parents' => array_values( class_parents( $name ) ) );
			foreach ( $class->getMethods() as $method ) {
				$classes[ $name ]['methods'][ strtolower( $method->name ) ] = '';
			}
		}
	}
	$functions = array_merge( get_defined_functions()['internal'], preg_split( '/\W+/', (string) ini_get( 'disable_functions' ), -1, PREG_SPLIT_NO_EMPTY ) );
	return array(
		'functions' => array_fill_keys( $functions, '' ),
		'classes'   => $classes,
		'constants' => array_keys( array_merge( ...array_values( $constants ) ) ),
	);
}
