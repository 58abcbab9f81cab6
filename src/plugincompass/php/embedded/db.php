<?php
/**
 * Plugin Name: SQLite database
 */

require_once PLUGINCOMPASS_CODE . '/embedded/sqlite.php';
