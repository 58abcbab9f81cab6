"""One customer's way through the store: what was asked for, and how far it got."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from plugincompass.checks.actions.store.facts import Store, StoredOrder
from plugincompass.checks.forms.filling import Style, fill_in
from plugincompass.checks.forms.parsing import Form, forms_in
from plugincompass.checks.forms.sending import CannotFill, Entries, Value, submission
from plugincompass.checks.html import texts_of, visible_text
from plugincompass.checks.json_paths import NotThere, parse_json
from plugincompass.checks.site.request import Page, Request
from plugincompass.checks.site.step import Step
from plugincompass.models.scenario import Scenario

PRODUCT_URL = "/product/test-product/"
CASH = "cod"
_ADDRESS = {
    "first_name": "Test",
    "last_name": "Customer",
    "company": "Test Company",
    "address_1": "2 Test Street",
    "address_2": "Floor 3",
    "city": "San Francisco",
    "state": "CA",
    "postcode": "94110",
    "country": "US",
    "phone": "4155550100",
    "email": "customer@example.com",
}
ADDRESS_FIELD = re.compile(rf"(billing|shipping)_({'|'.join(_ADDRESS)})")
_STORES_OWN_FIELD = re.compile(
    rf"{ADDRESS_FIELD.pattern}|payment_method|shipping_method\[\d+\]|ship_to_different_address"
    r"|createaccount|quantity|coupon_code|wc-.*-(payment-token|new-payment-method)"
)
_CARD = {r"(card|cc).?(num|no)": "4242424242424242", r"cv[cv]": "123", r"card.?expiry$": "12 / 39"}
_COMPLAINTS = ".woocommerce-error, .wc-block-components-notice-banner.is-error"


class Stopped(Exception):
    """The customer got no further. The message ends a sentence that starts with "Expected"."""


class NotOffered(Stopped):
    """The checkout lacks the gateway or the shipping method."""


@dataclass
class Purchase:
    step: Step
    asked: Scenario
    store: Store
    # Values for the fields that nobody insists on, which were left as they were.
    optional: dict[str, Value] = field(default_factory=dict)
    # The names of the fields that the customer has seen.
    seen: set[str] = field(default_factory=set)
    payment_method: str = ""
    # The answer to Place order, and its JSON.
    placing: Page | None = None
    reply: dict[str, Any] = field(default_factory=dict)
    order_id: str = ""
    order: StoredOrder = field(default_factory=StoredOrder)
    redirect: str = ""
    stop: Stopped | None = None

    @property
    def user(self) -> str:
        return self.asked.acting_user

    @property
    def given(self) -> Mapping[str, Value]:
        return self.asked.fields or {}

    @property
    def last_page(self) -> Page:
        return self.step.pages[-1][1]

    def address(self, kind: str) -> dict[str, str]:
        billing = {key: self.given.get(f"billing_{key}", text) for key, text in _ADDRESS.items()}
        return {key: str(self.given.get(f"{kind}_{key}", text)) for key, text in billing.items()}

    async def send(self, request: Request) -> Page:
        page = await self.step.request(replace(request, user=self.user))
        if page.all_records.has_crash or not page.status:
            url = request.url.removeprefix(self.step.session.site.facts.url)
            raise Stopped(f"an answer from {url}; the request broke off")
        return page

    def fill(self, form: Form) -> dict[str, Value]:
        """The values for the fields that are not WooCommerce's own, and those that were given."""
        self.seen |= {control.name for control in form.controls}
        added = [c for c in form.controls if not _STORES_OWN_FIELD.fullmatch(c.name)]
        for control in added:
            if control.attributes.get("aria-required") == "true" or control.name == "terms":
                control.attributes["required"] = ""
        own = replace(form, controls=[control for control in added if control.kind != "file"])
        values = dict(fill_in(own, Style(), only=()).fields)
        self.optional |= {n: v for n, v in fill_in(own, Style()).fields.items() if n not in values}
        self.optional |= {
            n: v for n in own.fields for word, v in _CARD.items() if re.search(word, n)
        }
        return values | {name: value for name, value in self.given.items() if name in self.seen}

    def require_given_fields(self) -> None:
        if lacking := sorted(self.given.keys() - self.seen):
            known = ", ".join(sorted(filter(None, self.seen)))
            raise CannotFill(f"a field named {lacking[0]!r}; the product and checkout have {known}")

    def choose_payment(self, offered: list[str]) -> str:
        usual = CASH if CASH in offered else next(iter(offered), "")
        self.payment_method = self.asked.payment_method or usual
        if self.asked.payment_method and self.payment_method not in offered:
            others = ", ".join(offered) or "none"
            raise NotOffered(f"the payment method {self.payment_method}; on offer are: {others}")
        return self.payment_method


async def add_from_product_page(purchase: Purchase) -> None:
    page = await purchase.send(Request(PRODUCT_URL))
    if not (forms := forms_in(page.text, page.url, "form [name=add-to-cart]")):
        raise Stopped(f"an Add to cart button at {PRODUCT_URL}; got HTTP {page.status} without one")
    form = forms[0]
    values = {n: v for n, v in purchase.fill(form).items() if n in {c.name for c in form.controls}}
    button = next((one for one in form.buttons if one.name == "add-to-cart"), None)
    request = submission(form, Entries(values, button=button), page.url, purchase.user)
    if not purchase.step.session.client.is_own(request.url):
        raise Stopped("a product that is sold here; its form goes to another site")
    added = await purchase.send(request)
    if complaints := texts_of(added.text, _COMPLAINTS):
        raise Stopped(f"the product in the cart; got {complaints[0][:300]!r}")


def json_of(page: Page) -> dict[str, Any]:
    """Empty unless the page is a JSON object."""
    with suppress(NotThere):
        return whole if isinstance(whole := parse_json(page.text), dict) else {}
    return {}


def words_of(message: object) -> str:
    text = visible_text(message)[:300] if isinstance(message, str) else ""
    return repr(text) if text else "no reason"


def rates_of(cart: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Those of the first package in a cart of the Store API."""
    packages = cart.get("shipping_rates") or [{}]
    return list(packages[0].get("shipping_rates", []))


def chosen_rate(cart: Mapping[str, Any], wanted: str) -> str:
    for rate in (rates := rates_of(cart)):
        if wanted in (rate.get("method_id"), rate.get("rate_id")):
            return str(rate["rate_id"])
    others = ", ".join(str(rate.get("rate_id")) for rate in rates) or "none"
    raise NotOffered(f"the shipping method {wanted}; on offer are: {others}")
