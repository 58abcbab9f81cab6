<?php
// A database that is down is the host's trouble, and must not look like the plugin's.
defined( 'ABSPATH' ) || exit;
PluginCompass\Journal::write( 'database_down' );
http_response_code( 500 );
echo "The test site's database cannot be reached.\n";
exit( 1 );
