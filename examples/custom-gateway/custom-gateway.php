<?php
/**
 * Plugin Name: Custom Gateway
 * Description: Lets customers order now and pay by invoice.
 * Version: 1.0.0
 * Requires PHP: 7.4
 * Requires Plugins: woocommerce
 * License: MIT
 * Text Domain: custom-gateway
 */

defined( 'ABSPATH' ) || exit;

add_filter(
	'woocommerce_payment_gateways',
	function ( $gateways ) {
		require_once __DIR__ . '/includes/class-custom-gateway.php';
		$gateways[] = Custom_Gateway::class;
		return $gateways;
	}
);

add_action(
	'before_woocommerce_init',
	function () {
		Automattic\WooCommerce\Utilities\FeaturesUtil::declare_compatibility( 'custom_order_tables', __FILE__ );
	}
);
