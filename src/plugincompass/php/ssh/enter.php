<?php
/**
 * Takes a request on an SSH host into its site. `$site` is the record that the gate found.
 */

namespace PluginCompass {

	require_once dirname( __DIR__ ) . '/site.php';
	require_once dirname( __DIR__ ) . '/host/bedrock.php';
	require_once __DIR__ . '/front.php';
	require_once __DIR__ . '/workers.php';

	Front::enter( $site );
	Site::open( $site );
	// The SSH user must be able to remove what the web server's user writes.
	umask( 0 );
	define( 'FS_CHMOD_DIR', 0777 );
	define( 'FS_CHMOD_FILE', 0666 );
	if ( 'cli' !== PHP_SAPI ) {
		if ( Site::instruction( 'errand' ) ) {
			require __DIR__ . '/errands.php';
		}
		Workers::admit();
	}
	require_once dirname( __DIR__ ) . '/bootstrap.php';

	// The rest of the host's wp-config.php now defines again what the bootstrap has defined.
	set_error_handler( static function () {
		return true;
	} );
	$GLOBALS['plugincompass_hooks'] = $GLOBALS['wp_filter'] ?? array();
}

namespace {

	/** Called last by the host's wp-config.php. Undoes the hooks that it has added. */
	function plugincompass_table_prefix() {
		if ( isset( $GLOBALS['plugincompass_hooks'] ) ) {
			restore_error_handler();
			$GLOBALS['wp_filter'] = $GLOBALS['plugincompass_hooks'];
			unset( $GLOBALS['plugincompass_hooks'] );
			// Only now has the host named its database.
			PluginCompass\Checkpoints\follow_instructions();
			PluginCompass\Root::enter();
		}
		return PluginCompass\Site::$config['table_prefix'];
	}
}
