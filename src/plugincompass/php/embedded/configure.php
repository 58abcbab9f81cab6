<?php
/**
 * Opens the embedded site that the environment names, with its own database.
 */

namespace PluginCompass;

require_once dirname( __DIR__ ) . '/site.php';

Site::$config || Site::open( Site::read( getenv( 'PLUGINCOMPASS_SITE' ) ) );
( static function () {
	foreach ( Site::$config['constants'] as $name => $value ) {
		defined( $name ) || define( $name, $value );
	}
} )();
require_once dirname( __DIR__ ) . '/bootstrap.php';
Checkpoints\follow_instructions();
Root::enter();
