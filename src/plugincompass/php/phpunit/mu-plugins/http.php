<?php
/**
 * Plugin Name: PluginCompass's rules for outgoing HTTP
 */

require_once PLUGINCOMPASS_CODE . '/probe/http.php';
