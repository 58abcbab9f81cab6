<?php
/**
 * Runs before PHPUnit, so that a suite cannot point WordPress's test library at another database.
 */

define( 'WP_TESTS_CONFIG_FILE_PATH', __DIR__ . '/config.php' );
