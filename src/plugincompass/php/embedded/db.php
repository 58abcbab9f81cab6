<?php
/**
 * Plugin Name: SQLite database
 */

require_once PLUGINCOMPASS_SQLITE . '/wp-includes/sqlite/db.php';
