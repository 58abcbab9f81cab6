<?php
/**
 * Prints what the embedded host needs to know about this PHP.
 */

echo "\n", json_encode(
	array(
		'binary'     => PHP_BINARY,
		'version'    => PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION . '.' . PHP_RELEASE_VERSION,
		'extensions' => array_map( 'strtolower', get_loaded_extensions() ),
		'files'      => array_merge(
			array( (string) ini_get( 'extension_dir' ), (string) php_ini_loaded_file() ),
			array_map( 'trim', explode( ',', (string) php_ini_scanned_files() ) )
		),
	)
);
