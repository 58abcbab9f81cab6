"""With the real WooCommerce, which cannot be in this repository: name its folder to run these."""

import os

import pytest

from plugincompass.plugins.spec_file import read_spec
from tests.support import ROOT, codes, custom

FOLDER = os.environ.get("PLUGINCOMPASS_TEST_WOOCOMMERCE")
WOOCOMMERCE = [{"plugin_slug": "woocommerce", "activate": True, "source_url": FOLDER}]
GATEWAY = ROOT / "examples/custom-gateway"
pytestmark = pytest.mark.skipif(not FOLDER, reason="PLUGINCOMPASS_TEST_WOOCOMMERCE is not set")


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
