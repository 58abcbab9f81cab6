<?php
/**
 * For `wp eval-file`: turns a fresh WooCommerce into a store that is ready for checkout.
 */

// Any plugin can be installed under WooCommerce's slug.
defined( 'WP_CLI' ) && class_exists( 'WC_Install' ) || exit;

$settings = array(
	'woocommerce_coming_soon'                       => 'no',
	'woocommerce_onboarding_profile'                => array( 'skipped' => true ),
	'woocommerce_task_list_hidden_lists'            => array( 'setup', 'extended' ),
	'woocommerce_allow_tracking'                    => 'no',
	'woocommerce_show_marketplace_suggestions'      => 'no',
	'woocommerce_feature_order_attribution_enabled' => 'no',
	'woocommerce_store_address'                     => '1 Test Street',
	'woocommerce_store_city'                        => 'San Francisco',
	'woocommerce_store_postcode'                    => '94110',
	'woocommerce_default_country'                   => 'US:CA',
	'woocommerce_currency'                          => 'USD',
	'woocommerce_enable_guest_checkout'             => 'yes',
	// WooCommerce hides the choice of payment unless a tested gateway has a rival.
	'woocommerce_cod_settings'                      => array( 'enabled' => 'yes' ),
);
array_map( 'update_option', array_keys( $settings ), $settings );
delete_transient( '_wc_activation_redirect' );

// Most gateways support only the classic checkout, so it takes the usual URL.
WC_Install::create_pages();
$checkout = get_post( wc_get_page_id( 'checkout' ) );
wp_insert_post(
	wp_slash(
		array(
			'post_type'    => 'page',
			'post_status'  => 'publish',
			'post_name'    => 'checkout-block',
			'post_title'   => 'Block checkout',
			'post_content' => $checkout->post_content,
		)
	)
);
$checkout->post_content = '<!-- wp:shortcode -->[woocommerce_checkout]<!-- /wp:shortcode -->';
wp_update_post( $checkout );

( new WC_Shipping_Zone( 0 ) )->add_shipping_method( 'free_shipping' );

// In one category, each product's page offers the others with an Add to cart button.
$category = wp_insert_term( 'Test products', 'product_cat' )['term_id'];
foreach ( array( 'Test Product' => 10, 'Test Mug' => 12, 'Test Poster' => 20, 'Test Shirt' => 25 ) as $name => $price ) {
	$product = new WC_Product_Simple();
	$product->set_props(
		array(
			'name'          => $name,
			'sku'           => sanitize_title( $name ),
			'regular_price' => $price,
			'category_ids'  => array( $category ),
			'status'        => 'publish',
		)
	);
	$product->save();
}

// A flush that is left pending would hide the tested plugin's missing one.
update_option( 'woocommerce_queue_flush_rewrite_rules', 'no' );
wp_clear_scheduled_hook( 'woocommerce_flush_rewrite_rules' );
