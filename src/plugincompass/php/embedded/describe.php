<?php
/**
 * Prints what the embedded host needs to know about this PHP.
 */

echo "\n", json_encode(
	array(
		'binary'     => PHP_BINARY,
		'version'    => PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION . '.' . PHP_RELEASE_VERSION,
		'extensions' => array_map( 'strtolower', get_loaded_extensions() ),
		'files'      => array_values(
			array_filter(
				array_merge(
					array( ini_get( 'extension_dir' ), php_ini_loaded_file() ),
					array_map( 'trim', explode( ',', (string) php_ini_scanned_files() ) )
				)
			)
		),
	)
);
