<?php
/**
 * Lists what the plugin has added to WooCommerce, and what one order holds.
 */

namespace PluginCompass;

/** A gateway or a shipping method, placed at its constructor. */
function store_method( $method ) {
	$empty = array();
	foreach ( (array) $method->get_form_fields() as $key => $field ) {
		$is_text = is_array( $field ) && preg_match( '/text$|password/', $field['type'] ?? 'text' );
		$is_text && '' === $method->get_option( $key ) && $empty[] = (string) $key;
	}
	return describe_callback( array( $method, '__construct' ) ) + array(
		'id'             => (string) $method->id,
		'option'         => (string) $method->get_option_key(),
		'supports'       => array_values( array_filter( (array) $method->supports, 'is_string' ) ),
		'empty_settings' => $empty,
		'payment'        => describe_callback( array( $method, 'process_payment' ) ),
	);
}

function own_store_methods( $methods ) {
	$is_own = static function ( $method ) {
		return $method instanceof \WC_Settings_API && describe_callback( array( $method, '__construct' ) )['own'];
	};
	return array_map( __NAMESPACE__ . '\store_method', array_values( array_filter( (array) $methods, $is_own ) ) );
}

/** Null where this release of WooCommerce has no such part. */
function blocks_service( $name ) {
	$class = "Automattic\\WooCommerce\\Blocks\\$name";
	return class_exists( $class ) ? \Automattic\WooCommerce\Blocks\Package::container()->get( $class ) : null;
}

function block_payment_types() {
	$registry = blocks_service( 'Payments\PaymentMethodRegistry' );
	$types    = array();
	foreach ( $registry ? $registry->get_all_registered() : array() as $name => $type ) {
		$found = describe_callback( array( $type, 'is_active' ) ) + array( 'id' => (string) $name, 'is_active' => true );
		try {
			$found['is_active'] = (bool) $type->is_active();
			$found['data']      = $found['own'] && $found['is_active'] ? (string) wp_json_encode( $type->get_payment_method_data() ) : '';
		} catch ( \Throwable $error ) {
			// If it throws on the checkout page too, it is reported there.
			$found['data'] = '';
		}
		$types[] = $found;
	}
	return $types;
}

function block_checkout_fields() {
	$service = blocks_service( 'Domain\Services\CheckoutFields' );
	$fields  = array();
	foreach ( $service ? $service->get_additional_fields() : array() as $id => $field ) {
		$fields[] = array(
			'id'          => (string) $id,
			'label'       => (string) $field['label'],
			'type'        => (string) $field['type'],
			'in_address'  => 'address' === $field['location'],
			'is_required' => ! empty( $field['required'] ),
			'options'     => array_map( 'strval', array_column( $field['options'] ?? array(), 'value' ) ),
			'attributes'  => (object) array_change_key_case( array_map( 'strval', array_filter( $field['attributes'] ?? array(), 'is_scalar' ) ) ),
		);
	}
	return $fields;
}

function features_declared_incompatible() {
	$list = array( 'Automattic\WooCommerce\Utilities\FeaturesUtil', 'get_compatible_features_for_plugin' );
	return is_callable( $list ) ? array_values( $list( Site::$config['probe']['plugin'] )['incompatible'] ) : array();
}

function stored_order( $id ) {
	global $wpdb;
	$order = wc_get_order( $id );
	$keys  = static function ( $table, $column ) use ( $wpdb, $id ) {
		return $wpdb->get_col( $wpdb->prepare( "SELECT meta_key FROM $table WHERE $column = %d AND meta_key IS NOT NULL", $id ) );
	};
	$is_hpos = 'yes' === get_option( 'woocommerce_custom_orders_table_enabled' );
	return ! $order ? array( 'status' => '' ) : array(
		'status'    => (string) $order->get_status(),
		'key'       => (string) $order->get_order_key(),
		'is_hpos'   => $is_hpos,
		'meta'      => $is_hpos ? $keys( "{$wpdb->prefix}wc_orders_meta", 'order_id' ) : array(),
		'post_meta' => $keys( $wpdb->postmeta, 'post_id' ),
	);
}

return static function ( array $arguments ) {
	reply_when_loaded(
		static function () use ( $arguments ) {
			if ( ! class_exists( 'WooCommerce', false ) ) {
				return array( 'is_there' => false );
			}
			if ( isset( $arguments['order'] ) ) {
				return stored_order( (int) $arguments['order'] );
			}
			return array(
				'product'          => (int) wc_get_product_id_by_sku( 'test-product' ),
				'gateways'         => own_store_methods( WC()->payment_gateways()->payment_gateways() ),
				'shipping_methods' => own_store_methods( WC()->shipping()->get_shipping_methods() ),
				'block_types'      => block_payment_types(),
				'block_fields'     => block_checkout_fields(),
				'incompatible'     => features_declared_incompatible(),
			);
		}
	);
};
