<?php
/**
 * Reports which blocks ran. Each block of the plugin's deployed copy leaves its id in this global.
 */

namespace PluginCompass;

Lifetime::$reporters[] = static function () {
	return array( 'blocks' => array_keys( $GLOBALS['plugincompass_blocks'] ?? array() ) );
};
