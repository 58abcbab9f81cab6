<?php
/**
 * Plugin Name: PluginCompass probe
 */

defined( 'ABSPATH' ) || exit;
require_once PLUGINCOMPASS_CODE . '/probe.php';
