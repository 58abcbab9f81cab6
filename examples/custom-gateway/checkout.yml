# plugincompass test examples/custom-gateway --spec examples/custom-gateway/checkout.yml
test_mode: visual
visual_tests:
  - name: A customer pays by invoice
    url: /product/test-product/
    actions:
      - {action: click, selector: .single_add_to_cart_button}
      - {action: goto, url: /checkout/}
      - {action: fill, selector: "#billing_first_name", value: Test}
      - {action: fill, selector: "#billing_last_name", value: Customer}
      - {action: fill, selector: "#billing_address_1", value: 2 Test Street}
      - {action: fill, selector: "#billing_city", value: San Francisco}
      - {action: fill, selector: "#billing_postcode", value: "94110"}
      - {action: fill, selector: "#billing_phone", value: "4155550100"}
      - {action: fill, selector: "#billing_email", value: customer@example.com}
      - {action: check, selector: "#payment_method_custom_gateway"}
      - {action: screenshot, name: checkout}
      - {action: click, selector: "#place_order"}
      - {action: wait, url: /checkout/order-received/*}
      - {action: screenshot, name: order-received}
    assertions:
      text_contains: [Your order has been received, Pay by invoice]
      no_console_errors: true
