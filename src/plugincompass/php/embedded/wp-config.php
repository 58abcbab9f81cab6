<?php
/**
 * The embedded host's wp-config.php. The environment names the site.
 */

require getenv( 'PLUGINCOMPASS_CODE' ) . '/embedded/configure.php';
$table_prefix = PluginCompass\Site::$config['table_prefix'];
require_once ABSPATH . 'wp-settings.php';
