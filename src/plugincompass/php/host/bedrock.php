<?php
/**
 * Bedrock's Config class throws at a constant that exists, where define() would only warn. A test
 * site defines its constants first, and they must win.
 */

namespace Roots\WPConfig;

/** PHP prefers this to the global function, within that class's namespace alone. */
function defined( $name ) {
	return isset( $GLOBALS['wpdb'] ) && \defined( $name );
}
