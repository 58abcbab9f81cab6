<?php
/**
 * This site's wp-config.php. Constants that are added with a plain value take effect.
 */

// The real settings are elsewhere, so this file is read and not run.
return defined( 'ABSPATH' ) || require __DIR__ . '/wp-load.php';

define( 'DB_NAME', 'wordpress' );
define( 'DB_USER', 'wordpress' );
define( 'DB_PASSWORD', '' );
define( 'DB_HOST', 'localhost' );

$table_prefix = 'wp_';

define( 'WP_DEBUG', true );

/* That's all, stop editing! Happy publishing. */

if ( ! defined( 'ABSPATH' ) ) {
	define( 'ABSPATH', __DIR__ . '/' );
}

require_once ABSPATH . 'wp-settings.php';
