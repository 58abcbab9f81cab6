"""A customer's way through WooCommerce's two checkouts."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from plugincompass.checks.actions.action import Action, Basis, Journey, opening, scenario
from plugincompass.checks.actions.store.block_support import has_block_support, why_not_offered
from plugincompass.checks.actions.store.facts import Method, Store
from plugincompass.checks.actions.store.purchase import NotOffered, Purchase
from plugincompass.checks.explore.plans import Steps, offering
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.explore.store import (
    asking_store,
    buying,
    evaluating,
    made_up_keys,
    opening_store,
)
from plugincompass.checks.registry import check
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.policy import Doubt

GATEWAY_NOT_IN_BLOCKS = FindingType(
    "gateway_not_in_block_checkout",
    "compatibility",
    "warning",
    "The block checkout, which new stores have, never offers one of the plugin's gateways. It is "
    "a note if the plugin declares that it does not work there.",
    "Register an `AbstractPaymentMethodType` on `woocommerce_blocks_payment_method_type_registration`"
    ", with a script that calls `registerPaymentMethod()` under the gateway's id.",
)
_CHECK = "checkout"
_COUPON = "audit-sample"
# Enough to pass the thresholds of fees, discounts and free shipping.
_MANY = {"quantity": "25"}


@check(_CHECK, "behaviour", needs=("woocommerce",))
@offering()
def checkout(state: State, site: SiteMap) -> Iterator[Steps]:
    """Switches on the plugin's gateways and shipping methods, and buys with each on both checkouts."""
    if state.is_fresh and state.survey.has_woocommerce:
        yield _with_each_method(site)
        if state.survey.hooked("woocommerce_.*"):
            yield _otherwise(state, site)


def _with_each_method(site: SiteMap) -> Steps:
    start, store, _ = yield from opening_store(_CHECK)
    for gateway in store.gateways:
        yield from _paying(start, store, gateway, site)
    # With a gateway of the plugin's, the usual way has mostly been gone already.
    ways: list[str | None] = [method.id for method in store.shipping_methods]
    for way in ways or [None] * (not store.gateways):
        for kind in ["classic"] if store.refuses_blocks else ["classic", "block"]:
            yield from buying(start, store, site, _CHECK, checkout=kind, shipping_method=way)


def _is_offered(purchase: Purchase | None) -> bool:
    return bool(purchase and purchase.payment_method and not isinstance(purchase.stop, NotOffered))


def _paying(start: Journey, store: Store, gateway: Method, site: SiteMap) -> Steps:
    plugin, keys = site.source.plugin, dict[str, Any](payment_method=gateway.id)
    journey, classic = yield from buying(start, store, site, _CHECK, **keys)
    is_waiting = bool(classic and isinstance(classic.stop, NotOffered))
    # Made-up keys must not reach a real provider, and on an SSH host nothing stops a SOAP call.
    is_safe = not site.source.find_text("SoapClient")
    detail = " with made-up keys" if is_waiting else ""
    if is_waiting and gateway.empty_settings and is_safe:
        start = (*start, made_up_keys(gateway))
        store = yield from asking_store(start, _CHECK)
        journey, classic = yield from buying(start, store, site, _CHECK, detail, **keys)
    if not _is_offered(classic) and has_block_support(store, plugin):
        return
    if lack := why_not_offered(gateway.id, store, plugin):
        message = f"The block checkout never offers the gateway {gateway.id}: {lack}."
        place = next((kind for kind in store.block_types if kind.own), gateway)
        fault = Fault(
            GATEWAY_NOT_IN_BLOCKS,
            Origin("plugin", place.file, place.line),
            message,
            subject=gateway.id,
        )
        fault.doubt = Doubt.NOTHING_TO_CHANGE if store.refuses_blocks else None
        site.report_in_source(fault, _CHECK)
    elif classic:
        # Only the gateway's script knows what it sends. Its classic fields are the best guess.
        data = {
            n: v for n, v in journey[-1].scenario.get("fields", {}).items() if n != "order_comments"
        }
        keys |= {"fields": data} if data else {}
        keys |= {"checkout": "block", "is_guess": is_waiting or classic.stop is not None}
        yield from buying(start, store, site, _CHECK, detail, **keys)


def _otherwise(state: State, site: SiteMap) -> Steps:
    """The pages that show a cart, a large order by a customer, and the providers' calls back."""
    start, store, _ = yield from opening_store(_CHECK)
    basis = Basis.GUESSED if store.refuses_hpos else Basis.OFFERED
    for url in ("/shop/", "/cart/", f"/cart/?add-to-cart={store.product}"):
        journey = (*start, opening(url, "page", _CHECK, url, basis=basis))
        yield journey
    yield (
        *journey,
        Action(
            "classic cart",
            "other",
            _CHECK,
            scenario("shortcode", shortcode="[woocommerce_cart]"),
            basis,
        ),
    )
    keys: dict[str, Any] = {"fields": _MANY}
    if site.source.find_text("coupon"):
        code = f'$c = new WC_Coupon(); $c->set_code("{_COUPON}"); $c->set_amount(2); $c->save();'
        start, keys["coupon"] = (*start, evaluating("adding a coupon", _CHECK, code)), _COUPON
    journey, purchase = yield from buying(
        start, store, site, _CHECK, " of a large order", "customer", **keys
    )
    if purchase and purchase.order_id and state.survey.hooked(".*(account|view_order|_details_).*"):
        for url in ("/my-account/", "/my-account/orders/", "/my-account/view-order/{order_id}/"):
            yield (*journey, opening(url, "page", _CHECK, url, "customer", basis=basis))
    for hook, callback in state.survey.hooks.items():
        if hook.startswith("woocommerce_api_"):
            # What a provider sends is unknown.
            url = f"/?wc-api={quote(hook.removeprefix('woocommerce_api_'))}"
            yield (
                *start,
                opening(
                    hook, "other", _CHECK, url, basis=Basis.GUESSED, callback=callback, trust={}
                ),
            )
