<?php
/**
 * Stands in for sendmail, so that PHP's own mail() is captured like WordPress's.
 */

namespace PluginCompass;

require __DIR__ . '/site.php';
require __DIR__ . '/journal.php';

Site::open( Site::read( getenv( 'PLUGINCOMPASS_SITE' ) ) );
Journal::write( 'mail', array( 'text' => stream_get_contents( STDIN, 1024 * 1024 ) ) );
