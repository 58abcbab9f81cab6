<?php
/**
 * For cron on the host: removes expired sites when no run comes to do it.
 */

namespace PluginCompass\Host;

'cli' === PHP_SAPI || exit;
foreach ( array( 'agent', 'files', 'home', 'hosting', 'lanes', 'sites', 'templates', 'web', 'removal', 'schema', 'databases' ) as $plugincompass_part ) {
	require dirname( __DIR__ ) . "/host/$plugincompass_part.php";
}
umask( 0 );
Home::enter( $argv[1] );
reap( true );
