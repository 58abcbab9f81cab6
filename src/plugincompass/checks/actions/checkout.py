"""The checkout scenario: buy the store's product."""

from dataclasses import replace

from plugincompass.checks.actions.output import Output, page_output
from plugincompass.checks.actions.store.buying import buy
from plugincompass.checks.actions.store.facts import StoredOrder, ask_order, ask_store
from plugincompass.checks.actions.store.purchase import Purchase
from plugincompass.checks.site.step import Step
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.scenario import Scenario


async def check_out(step: Step, scenario: Scenario) -> Output:
    session = step.session
    if not (store := await ask_store(session)).is_there:
        raise InvalidRequest(
            "invalid_request",
            f"The checkout scenario {scenario.name!r} needs WooCommerce, which is not active.",
            "Add woocommerce to required_plugins.",
        )
    await buy(purchase := Purchase(step, scenario, store))
    id, page = purchase.order_id, purchase.last_page
    order = await ask_order(session, id) if id else StoredOrder()
    session.captured |= {"order_id": id or None, "order_key": order.key or None}
    method = purchase.payment_method or scenario.payment_method or "no payment"
    step.result.command = f"{scenario.checkout or 'classic'} checkout with {method}"
    step.show(page)
    wanted = (scenario.order_status or "").removeprefix("wc-")
    if purchase.stop and (wanted or not scenario.assertions.any_status):
        step.fail(f"Expected {purchase.stop}.")
    elif wanted and order.status != wanted:
        step.fail(f"Expected the order to be {wanted}; got {order.status or 'no order'}.")
    purchase.order = order
    return replace(page_output(page), purchase=purchase)
