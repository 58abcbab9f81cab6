"""The checkout scenario."""

import pytest
from pydantic import ValidationError

from plugincompass.models.scenario import Scenario
from tests.engine.test_store import WOOCOMMERCE
from tests.support import custom, step

GATEWAY = """
add_filter( 'woocommerce_payment_gateways',
fn( $all ) => array( ...$all, new class() extends WC_Payment_Gateway {
    public $id = 'till';
    public $has_fields = true;
    public function payment_fields() { echo '<input name="till_card">'; }
    public function process_payment( $id ) {
        $reply = wp_remote_post( 'https://till.example/charge/' . $_POST['till_card'] );
        $charge = json_decode( wp_remote_retrieve_body( $reply ), true )['charge'] ?? '';
        if ( ! $charge ) {
            throw new Exception( 'The card was declined.' );
        }
        wc_get_order( $id )->payment_complete( $charge );
        return array( 'result' => 'success', 'redirect' => $this->get_return_url( wc_get_order( $id ) ) );
    }
} ) );
"""


def checkout(name, **keys):
    return {"name": name, "type": "checkout", **keys}


async def test_a_gateway_is_proved_end_to_end(run, make_plugin):
    result = await run(
        make_plugin(GATEWAY),
        checkout(
            "paid",
            payment_method="till",
            fields={"till_card": "good", "billing_email": "ada@example.com"},
            order_status="processing",
            expected_text="Test Product",
            assertions={"http_called": ["charge/good"], "mail_contains": ["To: ada@example.com"]},
        ),
        custom(
            "charged",
            "wp eval 'echo wc_get_order({order_id})->get_transaction_id();'",
            contains=["ch_17"],
        ),
        checkout("declined", payment_method="till", fields={"till_card": "bad"}),
        checkout("not in blocks", payment_method="till", checkout="block"),
        checkout(
            "status", checkout="block", shipping_method="free_shipping", order_status="failed"
        ),
        http_mocks=[
            {"url": "https://till.example/charge/good", "json": {"charge": "ch_17"}},
            {"url": "https://till.example/charge/bad", "status": 402, "json": {}},
        ],
        required_plugins=WOOCOMMERCE,
    )
    assert [step(result, name).failures for name in ("paid", "charged")] == [[], []]
    assert "The card was declined." in step(result, "declined").failures[0]
    assert "no payment method type" in step(result, "not in blocks").failures[0]
    assert step(result, "status").failures == ["Expected the order to be failed; got processing."]


async def test_a_checkout_needs_the_store(run, make_plugin):
    result = await run(make_plugin(), checkout("buy"))
    assert result.status == "invalid"
    assert "needs WooCommerce" in result.errors[0].message


@pytest.mark.parametrize(
    "keys",
    [
        {"type": "checkout", "url": "/checkout"},
        {"type": "checkout", "checkout": "express"},
        {"type": "endpoint", "url": "/", "payment_method": "cod"},
    ],
)
def test_a_key_that_would_not_be_read_is_refused(keys):
    with pytest.raises(ValidationError):
        Scenario.model_validate({"name": "buy", **keys})
