<?php
/**
 * The gateway. It is loaded only once WooCommerce asks for gateways.
 */

defined( 'ABSPATH' ) || exit;

class Custom_Gateway extends WC_Payment_Gateway {
	public function __construct() {
		$this->id                 = 'custom_gateway';
		$this->method_title       = __( 'Invoice', 'custom-gateway' );
		$this->method_description = __( 'Holds each order until its invoice is paid.', 'custom-gateway' );
		$this->form_fields        = array(
			'enabled' => array(
				'title'   => __( 'Offer at checkout', 'custom-gateway' ),
				'type'    => 'checkbox',
				'default' => 'yes',
			),
			'title'   => array(
				'title'   => __( 'Title', 'custom-gateway' ),
				'type'    => 'text',
				'default' => __( 'Pay by invoice', 'custom-gateway' ),
			),
		);
		$this->init_settings();
		$this->title       = $this->get_option( 'title' );
		$this->description = __( 'We will send you an invoice.', 'custom-gateway' );
		add_action( 'woocommerce_update_options_payment_gateways_' . $this->id, array( $this, 'process_admin_options' ) );
	}

	public function process_payment( $order_id ) {
		$order = wc_get_order( $order_id );
		$order->update_status( 'on-hold', __( 'Awaiting payment of the invoice.', 'custom-gateway' ) );
		if ( WC()->cart ) {
			WC()->cart->empty_cart();
		}
		return array(
			'result'   => 'success',
			'redirect' => $this->get_return_url( $order ),
		);
	}
}
