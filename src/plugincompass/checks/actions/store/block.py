"""The block checkout, with the requests that it makes to the Store API."""

from collections.abc import Mapping
from typing import Any

from plugincompass.checks.actions.store.block_support import why_not_offered
from plugincompass.checks.actions.store.facts import BlockField
from plugincompass.checks.actions.store.purchase import (
    ADDRESS_FIELD,
    NotOffered,
    Purchase,
    Stopped,
    add_from_product_page,
    chosen_rate,
    json_of,
    words_of,
)
from plugincompass.checks.forms.parsing import Control, Form
from plugincompass.checks.forms.sending import Value
from plugincompass.checks.site.request import Page, Request

_API = "/wp-json/wc/store/v1"


async def buy_in_blocks(purchase: Purchase) -> None:
    asked, store = purchase.asked, purchase.store
    nonce = (await purchase.send(Request(f"{_API}/cart"))).headers.get("nonce", "")

    async def post(route: str, **body: object) -> Page:
        request = Request(f"{_API}/{route}", "POST", headers={"Nonce": nonce}, follow=False)
        return await purchase.send(request.with_json(body))

    # Only the product's page has the fields that a plugin adds to a product.
    needs_page = purchase.given or not store.product
    if needs_page or (await post("cart/add-item", id=store.product, quantity=1)).status >= 400:
        await add_from_product_page(purchase)
    await purchase.send(Request("/checkout-block/"))
    values = purchase.fill(Form("", "POST", False, {}, list(map(_control, store.block_fields))))
    addresses = _addresses(purchase, values)
    cart = _accepted(await post("cart/update-customer", **addresses), "the address")
    if asked.coupon:
        cart = _accepted(await post("cart/apply-coupon", code=asked.coupon), "the coupon")
    if asked.shipping_method:
        rate = chosen_rate(cart, asked.shipping_method)
        cart = _accepted(await post("cart/select-shipping-rate", rate_id=rate), "the rate")
    method = purchase.choose_payment([str(one) for one in cart.get("payment_methods") or ()])
    if lack := method and why_not_offered(method, store, purchase.step.session.plugin):
        raise NotOffered(f"the block checkout to offer {method}; {lack}")
    others = (field.id for field in store.block_fields if not field.in_address)
    for_gateway = [
        {"key": name, "value": value}
        for name, value in purchase.given.items()
        if name not in purchase.seen and not ADDRESS_FIELD.fullmatch(name)
    ]
    purchase.placing = placing = await post(
        "checkout",
        **addresses,
        **({"payment_method": method} if method else {}),
        additional_fields={id: values[id] for id in others if id in values},
        payment_data=for_gateway,
    )
    purchase.reply = json_of(placing)
    result = _accepted(placing, "the order").get("payment_result") or {}
    if result.get("payment_status") not in ("success", "pending"):
        raise Stopped(f"a payment; its status is {result.get('payment_status')!r}")
    purchase.order_id = str(purchase.reply.get("order_id") or "")
    purchase.redirect = str(result.get("redirect_url") or "")


def _accepted(page: Page, what: str) -> dict[str, Any]:
    if not (reply := json_of(page)):
        raise Stopped(f"JSON from the Store API; got HTTP {page.status}: {page.text[:200]!r}")
    if page.status >= 400:
        raise Stopped(f"{what} to be accepted; got {words_of(reply.get('message'))}")
    return reply


def _addresses(purchase: Purchase, values: Mapping[str, Value]) -> dict[str, dict[str, object]]:
    ids = (field.id for field in purchase.store.block_fields if field.in_address)
    added = {id: values[id] for id in ids if id in values}
    shipping = {key: text for key, text in purchase.address("shipping").items() if key != "email"}
    return {
        "billing_address": {**purchase.address("billing"), **added},
        "shipping_address": {**shipping, **added},
    }


def _control(field: BlockField) -> Control:
    options = dict.fromkeys(["1"] if field.type == "checkbox" else field.options, "")
    attributes = field.attributes | ({"required": ""} if field.is_required else {})
    return Control(field.id, field.type, [] if options else [""], options, attributes, field.label)
