"""A store: WooCommerce if PLUGINCOMPASS_TEST_WOOCOMMERCE names its folder, or else its stand-in."""

import re

from plugincompass.plugins.spec_file import read_spec
from tests.support import ROOT, codes, custom, line_of, required_plugin

WOOCOMMERCE = [required_plugin("woocommerce")]
GATEWAY = ROOT / "examples/custom-gateway"
# Each at_*() is undefined, and stands where only one of the audit's ways through the store leads.
EXTENSION = """
    add_action( 'woocommerce_shipping_init', function () {
        if ( class_exists( 'Bike_Courier' ) ) { return; }
        class Bike_Courier extends WC_Shipping_Method {
            public function __construct( $instance = 0 ) {
                parent::__construct( $instance );
                $this->id                   = 'bike';
                $this->title                = 'Bike';
                $this->supports             = array( 'shipping-zones', 'instance-settings' );
                $this->instance_form_fields = array( 'rider' => array( 'type' => 'text' ) );
            }
            public function calculate_shipping( $package = array() ) {
                $this->add_rate( array( 'label' => 'Bike', 'cost' => 4 ) );
            }
            public function process_admin_options() { at_shipping_settings(); }
        }
    } );
    add_filter( 'woocommerce_shipping_methods', fn( $all ) => $all + array( 'bike' => 'Bike_Courier' ) );
    add_action( 'woocommerce_init', fn() => woocommerce_register_additional_checkout_field(
        array( 'id' => 'sample/bell', 'label' => 'Bell', 'location' => 'order', 'required' => true ) ) );
    add_action( 'woocommerce_after_order_notes', function () { echo '<input name="gift_words">'; } );
    add_action( 'woocommerce_checkout_process', function () {
        if ( ! empty( $_POST['gift_words'] ) && WC()->cart->get_cart_contents_count() > 20 ) {
            at_large_gift();
        }
    } );
    add_action( 'woocommerce_order_status_cancelled', function () { at_status(); } );
    add_action( 'woocommerce_order_refunded', function () {
        if ( wp_doing_ajax() ) { at_refund(); }
    } );
    add_filter( 'woocommerce_order_actions', fn( $all ) => $all + array( 'ring_bell' => 'Ring' ) );
    add_action( 'woocommerce_order_action_ring_bell', function () { at_order_action(); } );
    add_filter( 'woocommerce_settings_tabs_array', fn( $all ) => $all + array( 'bikes' => 'Bikes' ), 50 );
    add_action( 'woocommerce_settings_bikes', function () { at_tab(); } );
    add_action( 'woocommerce_api_courier', function () { at_callback(); } );
    add_action( 'woocommerce_applied_coupon', fn( $code ) => wp_mail( 'a@example.com', 'Used', $code ) );
"""


def page(url, **fields):
    return {"name": url, "type": "endpoint", "url": url, **fields}


async def test_the_store_is_ready_and_the_gateway_works(run_on_both):
    result = await run_on_both(
        GATEWAY,
        custom(
            "Gateway registered",
            "wp eval 'var_dump(array_keys(WC()->payment_gateways->payment_gateways()));'",
            contains=["custom_gateway"],
        ),
        page(
            "/checkout", assertions={"status_code": 200, "not_contains": ["Fatal error", "Warning"]}
        ),
        page("/shop", expected_text="Test Mug"),
        page("/product/test-product", selector=".add_to_cart_button"),
        page("/checkout-block", selector=".wp-block-woocommerce-checkout"),
        *read_spec(GATEWAY / "plugincompass.yml")["test_scenarios"],
        required_plugins=WOOCOMMERCE,
    )
    assert result.errors == []


async def test_the_store_hides_no_missing_flush(run_on_both, make_plugin):
    plugin = make_plugin(
        "add_action( 'init', fn() => add_rewrite_rule( 'mine', 'index.php?p=1', 'top' ) );"
    )
    result = await run_on_both(plugin, page("/shop"), page("/mine"), required_plugins=WOOCOMMERCE)
    assert (codes(result.errors), result.errors[0].step) == (["scenario_failed"], "/mine")


async def test_a_customer_orders_in_the_browser(run_on_both):
    tests = read_spec(GATEWAY / "checkout.yml")["visual_tests"]
    result = await run_on_both(
        GATEWAY, test_mode="visual", visual_tests=tests, required_plugins=WOOCOMMERCE
    )
    assert result.errors == []


async def test_the_specifications_checkout_example_passes_as_written(run_on_both):
    actions = [
        {"action": "goto", "url": "/product/test-product"},
        {"action": "click", "selector": ".add_to_cart_button"},
        {"action": "wait", "timeout": 2000},
        {"action": "goto", "url": "/checkout"},
        {"action": "screenshot", "name": "checkout-gateway"},
    ]
    assertions = {"visible": ["#payment_method_custom_gateway"], "no_console_errors": True}
    test = {"url": "/checkout", "actions": actions, "assertions": assertions}
    result = await run_on_both(
        GATEWAY, test_mode="both", visual_tests=[test], required_plugins=WOOCOMMERCE
    )
    assert result.errors == []


async def test_the_audit_goes_each_way_through_the_store(run, make_plugin):
    plugin = make_plugin(EXTENSION)
    result = await run(
        plugin,
        enable_checks=["checkout", "orders", "store-settings"],
        required_plugins=WOOCOMMERCE,
    )
    places = {line_of(plugin, name): name for name in re.findall(r"at_\w+\(\)", EXTENSION)}
    assert {places.get(error.line, error.message) for error in result.errors} == {*places.values()}
    for checkout in ("classic", "block"):
        assert f"{checkout} checkout with bike" in result.audit.exercised
    assert not [line for line in result.audit.skipped if "with bike" in line]
    assert "audit-sample" in result._artifacts["mail.txt"]
