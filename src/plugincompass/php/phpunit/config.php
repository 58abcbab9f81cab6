<?php
/**
 * The wp-tests-config.php of every suite: this site's WordPress, content folder and database.
 */

namespace PluginCompass;

require_once dirname( __DIR__ ) . '/site.php';
require_once dirname( __DIR__ ) . '/journal.php';
require_once dirname( __DIR__ ) . '/root.php';

( static function () {
	Site::$config = Site::read( getenv( 'PLUGINCOMPASS_SITE' ) );

	$fixed = Site::$config['constants'] + array(
		'ABSPATH'        => getenv( 'PLUGINCOMPASS_ABSPATH' ),
		'WP_CONTENT_DIR' => Site::$config['content_dir'],
	);
	foreach ( $fixed as $name => $value ) {
		defined( $name ) || define( $name, $value );
		if ( constant( $name ) !== $value ) {
			echo "The suite defines $name itself. Leave that to wp-tests-config.php, which PluginCompass supplies.\n";
			exit( 1 );
		}
	}
	$defaults = array(
		'PLUGINCOMPASS_CODE'              => dirname( __DIR__ ),
		// The site's probe would take over the errors and mail that tests expect to see.
		'WPMU_PLUGIN_DIR'                 => __DIR__ . '/mu-plugins',
		'WP_DEBUG'                        => true,
		'WP_PHP_BINARY'                   => 'php',
		'WP_TESTS_DOMAIN'                 => 'example.org',
		'WP_TESTS_EMAIL'                  => 'admin@example.org',
		'WP_TESTS_TITLE'                  => 'Test Blog',
		'WP_TESTS_PHPUNIT_POLYFILLS_PATH' => getenv( 'WP_TESTS_PHPUNIT_POLYFILLS_PATH' ),
	);
	foreach ( array_filter( $defaults ) as $name => $value ) {
		defined( $name ) || define( $name, $value );
	}
} )();

$table_prefix = 'wptests_';
