"""The classic checkout, with the requests that its script makes."""

import re
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser

from plugincompass.checks.actions.store.purchase import (
    ADDRESS_FIELD,
    Purchase,
    Stopped,
    add_from_product_page,
    chosen_rate,
    json_of,
    words_of,
)
from plugincompass.checks.forms.parsing import Control, Form, forms_in
from plugincompass.checks.forms.sending import Entries, submission
from plugincompass.checks.site.request import Page, Request

_FRAGMENTS = (".woocommerce-checkout-review-order-table", ".woocommerce-checkout-payment")
# The script's names for the parts of an address.
_REVIEWED = {"country": "country", "state": "state", "postcode": "postcode", "city": "city"}
_REVIEWED |= {"address": "address_1", "address_2": "address_2"}
_RATE = "shipping_method[0]"


async def buy_classic(purchase: Purchase) -> None:
    await add_from_product_page(purchase)
    page = await purchase.send(Request("/checkout/"))
    form, asked = _form(purchase, page, {}), purchase.asked
    if asked.coupon:
        fields = {"security": _nonce(page, "apply_coupon"), "coupon_code": asked.coupon}
        answer = await purchase.send(Request("/?wc-ajax=apply_coupon").with_form(fields))
        if re.search("woocommerce-error|is-error", answer.text):
            raise Stopped(f"the coupon to be accepted; got {words_of(answer.text)}")
    form = await _review(purchase, page, form, {})
    choices = {}
    if asked.shipping_method:
        cart = json_of(await purchase.send(Request("/wp-json/wc/store/v1/cart")))
        choices[_RATE] = chosen_rate(cart, asked.shipping_method)
        form = await _review(purchase, page, form, choices)
    offered = [option for one in form.fields.get("payment_method", ()) for option in one.options]
    if method := purchase.choose_payment(offered):
        choices["payment_method"] = method
    values = purchase.fill(form)
    purchase.require_given_fields()
    names = {control.name for control in form.controls}
    entries = Entries({name: value for name, value in (values | choices).items() if name in names})
    request = submission(form, entries, page.url, purchase.user)
    purchase.placing = placing = await purchase.send(replace(request, follow=False))
    # The script also finds the reply among other output.
    within = re.search(r'{"result.*}', placing.text)
    purchase.reply = reply = json_of(placing) or json_of(Page("", text=within[0] if within else ""))
    if not reply:
        raise Stopped(f"JSON from Place order; got HTTP {placing.status}: {placing.text[:200]!r}")
    if reply.get("result") != "success":
        raise Stopped(f"an order; it was refused with {words_of(reply.get('messages'))}")
    purchase.redirect = str(reply.get("redirect") or "")
    in_address = re.search(r"order-(?:received|pay)[/=](\d+)", purchase.redirect)
    purchase.order_id = str(reply.get("order_id") or (in_address[1] if in_address else ""))


def _nonce(page: Page, action: str) -> str:
    found = re.search(rf'"{action}_nonce":"(\w+)"', page.text)
    return found[1] if found else ""


async def _review(purchase: Purchase, page: Page, form: Form, choices: dict[str, str]) -> Form:
    """The script asks for the totals, rates and gateways that go with the address."""
    fields = {"security": _nonce(page, "update_order_review"), "has_full_address": "true"}
    for prefix, kind in (("", "billing"), ("s_", "shipping")):
        fields |= {prefix + name: purchase.address(kind)[key] for name, key in _REVIEWED.items()}
    checked = form.shown("payment_method")
    fields["payment_method"] = purchase.asked.payment_method or next(iter(checked), "")
    names = {control.name for control in form.controls} - {"payment_method"}
    typed = {name: value for name, value in purchase.fill(form).items() if name in names}
    fields["post_data"] = submission(form, Entries(typed), page.url, purchase.user).body.decode()
    answer = await purchase.send(
        Request("/?wc-ajax=update_order_review").with_form(fields | choices)
    )
    fragments = json_of(answer).get("fragments")
    if not isinstance(fragments, dict):
        said = answer.text[:200]
        raise Stopped(f"JSON with the order's totals; got HTTP {answer.status}: {said!r}")
    return _form(purchase, page, fragments)


def _form(purchase: Purchase, page: Page, fragments: dict[str, object]) -> Form:
    """As the script sends it: without buttons, and with the address typed in."""
    node = LexborHTMLParser(page.text).css_first("form.checkout, form[name=checkout]")
    if not node:
        where = page.url.removeprefix(purchase.step.session.site.facts.url)
        raise Stopped(f"the checkout's form; got HTTP {page.status} at {where} without it")
    fresh = {name: str(fragments[name]) for name in _FRAGMENTS if name in fragments}
    for selector in fresh:
        if stale := node.css_first(selector):
            stale.decompose()
    markup = (node.html or "").removesuffix("</form>") + "".join(fresh.values())
    form = forms_in(markup, page.url)[0]
    controls = [_with_address(purchase, c) for c in form.controls if c.kind != "submit"]
    action = purchase.step.session.client.absolute("/?wc-ajax=checkout")
    return replace(form, action=action, method="POST", is_multipart=False, controls=controls)


def _with_address(purchase: Purchase, control: Control) -> Control:
    """The list of states changes with the country, so neither is held to its list."""
    if not (named := ADDRESS_FIELD.fullmatch(control.name)):
        return control
    return Control(control.name, "text", [purchase.address(named[1])[named[2]]])
