<?php
/**
 * Loaded into every `wp` that a scenario runs.
 */

namespace PluginCompass;

require_once __DIR__ . '/gate.php';
require_once dirname( __DIR__ ) . '/site.php';
require_once dirname( __DIR__ ) . '/journal.php';
require_once __DIR__ . '/guard.php';
require_once __DIR__ . '/db-query.php';
