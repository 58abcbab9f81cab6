"""The rules that judge a purchase."""

from types import SimpleNamespace

from plugincompass.checks.actions.output import Output
from plugincompass.checks.actions.store.facts import Store, StoredOrder
from plugincompass.checks.actions.store.purchase import Purchase, Stopped
from plugincompass.checks.rules.checkout_failed import checkout_failed
from plugincompass.checks.rules.order_data import order_data
from plugincompass.findings.records import Exit
from tests.judging.support import OTHER, own
from tests.rules.support import action, trace, verdicts


def buying(*records, code="", **outcome):
    buy = action("other", "/?wc-ajax=checkout")
    placing = trace(buy, *records, code=code)
    step = SimpleNamespace(session=placing, pages=placing.pages)
    purchase = Purchase(step, None, Store(), **outcome)
    return trace(buy, *records, code=code, output=Output("", purchase=purchase))


async def test_a_reply_that_the_plugin_cut_short_fails_the_checkout():
    stop = Stopped("an order")
    spoilt = buying(Exit(stack=[own()]), stop=stop)
    assert await verdicts(checkout_failed, spoilt) == [("checkout_failed", "error")]
    assert await verdicts(checkout_failed, buying(Exit(stack=[OTHER]), stop=stop)) == []


async def test_post_meta_is_lost_to_an_order_only_under_hpos():
    code = "update_post_meta( $id, 'gift', 1 ); $order->get_meta( 'gift' );"

    def bought(is_hpos):
        order = StoredOrder(is_hpos=is_hpos, post_meta=["gift"])
        return buying(code=code, order_id="7", order=order)

    assert await verdicts(order_data, bought(True)) == [("value_lost", "error")]
    assert await verdicts(order_data, bought(False)) == []
