"""A customer's way through WooCommerce's two checkouts."""

import re
from typing import Any
from urllib.parse import quote

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.registry import check
from plugincompass.checks.scenarios.shortcode import page_holding
from plugincompass.checks.site.request import ANONYMOUS, Request
from plugincompass.checks.site.retelling import scenario
from plugincompass.checks.site.step import Step
from plugincompass.checks.store.block_support import has_block_support, why_not_offered
from plugincompass.checks.store.facts import Method, Store, ask_store
from plugincompass.checks.store.purchase import NotOffered, Purchase
from plugincompass.checks.store.switching import COUPON, add_coupon, enter_made_up_keys, switch_on
from plugincompass.checks.store.trying import rule_in, try_purchase
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType

GATEWAY_NOT_IN_BLOCKS = FindingType(
    "gateway_not_in_block_checkout",
    "compatibility",
    "warning",
    "The block checkout, which new stores have, never offers one of the plugin's gateways. It is "
    "a note if the plugin declares that it does not work there.",
    "Register an `AbstractPaymentMethodType` on `woocommerce_blocks_payment_method_type_registration`"
    ", with a script that calls `registerPaymentMethod()` under the gateway's id.",
)
_MOST_METHODS = 4
# Enough to pass the thresholds of fees, discounts and free shipping.
_MANY = {"quantity": "25"}


@check("checkout", "behaviour", needs=("woocommerce",), seconds=60)
async def checkout(session: AuditSession) -> None:
    """Switches on up to 4 gateways and 4 shipping methods, and buys with each on both checkouts."""
    await switch_on(session, await ask_store(session))
    store, start = await ask_store(session), await session.checkpoint("store")
    for gateway in session.at_most(_MOST_METHODS, store.gateways, "gateways"):
        await _pay_with(session, store, gateway)
        session.restore(start)
    methods = session.at_most(_MOST_METHODS, store.shipping_methods, "shipping methods")
    # With a gateway of the plugin's, the usual way has mostly been gone already.
    ways: list[str | None] = [method.id for method in methods]
    ways += [] if ways or store.gateways else [None]
    for way in ways:
        for kind in ["classic"] if store.refuses_blocks else ["classic", "block"]:
            await try_purchase(session, store, checkout=kind, shipping_method=way)
            session.restore(start)
    if _hooks_on(session, "woocommerce_.*"):
        await _browse(session, store)
        session.restore(start)
        await _buy_otherwise(session, store)
        session.restore(start)
        await _call_back(session)


def _hooks_on(session: AuditSession, pattern: str) -> bool:
    return any(re.fullmatch(pattern, hook) for hook in session.survey.hooks)


def _is_offered(purchase: Purchase | None) -> bool:
    return bool(purchase and purchase.payment_method and not isinstance(purchase.stop, NotOffered))


async def _pay_with(session: AuditSession, store: Store, gateway: Method) -> None:
    start = await session.checkpoint("gateway")
    classic = await try_purchase(session, store, payment_method=gateway.id)
    is_waiting = bool(classic and isinstance(classic.stop, NotOffered))
    # Made-up keys must not reach a real provider, and direct calls cannot be blocked.
    is_safe = not session.source.find_text("curl_exec", "fsockopen", "SoapClient", "stream_context")
    detail = " with made-up keys" if is_waiting else ""
    if is_waiting and gateway.empty_settings and is_safe:
        session.restore(start)
        await enter_made_up_keys(session, gateway)
        store, start = await ask_store(session), await session.checkpoint("gateway")
        classic = await try_purchase(
            session, store, detail, is_guess=True, payment_method=gateway.id
        )
    if not (classic and _is_offered(classic)) and has_block_support(store, session.plugin):
        return
    if lack := why_not_offered(gateway.id, store, session.plugin):
        message = f"The block checkout never offers the gateway {gateway.id}: {lack}."
        place = next((kind for kind in store.block_types if kind.own), gateway)
        fault = Fault(GATEWAY_NOT_IN_BLOCKS, session.blame.of_callback(place), message)
        fault.subject, fault.severity = gateway.id, "note" if store.refuses_blocks else None
        session.report(fault)
    elif classic:
        session.restore(start)
        # Only the gateway's script knows what it sends. Its classic fields are the best guess.
        data = {name: value for name, value in classic.entered.items() if name != "order_comments"}
        keys: dict[str, Any] = {
            "payment_method": gateway.id,
            "checkout": "block",
            "fields": data or None,
        }
        await try_purchase(
            session, store, detail, is_guess=is_waiting or classic.stop is not None, **keys
        )


async def _browse(session: AuditSession, store: Store) -> None:
    """The pages on which a cart is shown, empty and then filled."""
    classic = page_holding("[woocommerce_cart]", ANONYMOUS, [])
    told = scenario("The classic cart", "shortcode", shortcode="[woocommerce_cart]")
    adding = Request(f"/cart/?add-to-cart={store.product}")

    async def work(step: Step) -> None:
        step.evidence = rule_in(session, store)
        for request in (Request("/shop/"), Request("/cart/"), adding, classic.told_as(told)):
            if (await step.request(request)).all_records.has_crash:
                return

    await session.exercise("the shop and the cart", work)


async def _buy_otherwise(session: AuditSession, store: Store) -> None:
    """As little is entered as will do, for a large order by a customer with an account."""
    has_coupon = bool(session.source.find_text("coupon"))
    if has_coupon:
        await add_coupon(session)
    keys: dict[str, Any] = {"fields": _MANY, "coupon": COUPON if has_coupon else None}
    detail = " of a customer's large order"
    purchase = await try_purchase(session, store, detail, fills_all=False, user="customer", **keys)
    if purchase and purchase.order_id and _hooks_on(session, ".*(account|view_order|_details_).*"):
        for url in ("/my-account/", "/my-account/orders/", "/my-account/view-order/{order_id}/"):
            told = scenario(f"Open {url}", "endpoint", "customer", url=url)
            request = Request(url.format(order_id=purchase.order_id), user="customer")
            await session.visit(url, request.told_as(told), rule_in(session, store))


async def _call_back(session: AuditSession) -> None:
    """What a provider sends is unknown, so only what no input could prevent counts."""
    hooks = [c for hook, c in session.survey.hooks.items() if hook.startswith("woocommerce_api_")]
    for callback in session.at_most(_MOST_METHODS, hooks, "callbacks for providers"):
        request = Request(f"/?wc-api={quote(callback.hook.removeprefix('woocommerce_api_'))}")
        await session.visit(callback.hook, request, await session.probe_rule(callback))
