# WooCommerce is installed because of the plugin's Requires Plugins header.
test_scenarios:
  - name: The gateway is registered
    type: custom
    wp_cli_command: wp eval 'echo implode(" ", array_keys(WC()->payment_gateways->payment_gateways()));'
    assertions:
      contains: [custom_gateway]

  - name: Its settings page loads
    type: admin_page
    url: /wp-admin/admin.php?page=wc-settings&tab=checkout&section=custom_gateway
    selector: "#woocommerce_custom_gateway_title"

  - name: The checkout offers it
    type: custom
    wp_cli_command: >-
      curl -sfL -c "$TMPDIR/cart"
      "{site_url}/checkout/?add-to-cart=$(wp eval 'echo wc_get_product_id_by_sku("test-product");')"
    selector: "#payment_method_custom_gateway"

  - name: Paying holds the order and mails the shop
    type: custom
    wp_cli_command: >-
      wp eval '$order = wc_create_order();
      WC()->payment_gateways->payment_gateways()["custom_gateway"]->process_payment($order->get_id());
      echo wc_get_order($order->get_id())->get_status();'
    assertions:
      contains: [on-hold]
      mail_contains: [New order]
