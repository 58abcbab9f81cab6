<?php
/**
 * Plugin Name:       Vendor Login
 * Description:       Gives vendors a login page of their own at /vendor-login.
 * Version:           1.0.0
 * Requires at least: 6.1
 * Requires PHP:      7.4
 * Author:            The PluginCompass authors
 * License:           MIT
 * Text Domain:       vendor-login
 */

namespace VendorLogin;

defined( 'ABSPATH' ) || exit;

const VERSION     = '1.0.0';
const PLUGIN_FILE = __FILE__;

require_once __DIR__ . '/includes/settings.php';
require_once __DIR__ . '/includes/form.php';
require_once __DIR__ . '/includes/page.php';
require_once __DIR__ . '/includes/ajax.php';

register_activation_hook( __FILE__, __NAMESPACE__ . '\activate' );
register_deactivation_hook( __FILE__, __NAMESPACE__ . '\deactivate' );

function activate(): void {
	// `init` has already run, so the rule must be added here for the flush to save it.
	add_page_rule();
	flush_rewrite_rules();
}

function deactivate(): void {
	// This request still has the rule. WordPress rebuilds the list on the next one, without it.
	delete_option( 'rewrite_rules' );
}
