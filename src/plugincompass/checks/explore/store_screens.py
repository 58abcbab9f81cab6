"""WooCommerce's screens: an order with its statuses, and the settings that the plugin adds."""

import re
from collections.abc import Generator, Iterator
from dataclasses import replace
from urllib.parse import parse_qs, quote, urlsplit

from plugincompass.checks.actions.action import (
    ANY_ANSWER,
    Action,
    Journey,
    command,
    opening,
    scenario,
)
from plugincompass.checks.actions.store.facts import Store
from plugincompass.checks.explore.plans import Steps, offering
from plugincompass.checks.explore.site_map import SiteMap, State, Visit
from plugincompass.checks.explore.store import buying, opening_store
from plugincompass.checks.forms.parsing import forms_in
from plugincompass.checks.registry import check
from plugincompass.checks.rules.order_data import old_screen_uses
from plugincompass.checks.site.request import ADMINISTRATOR

_ORDERS = "/wp-admin/admin.php?page=wc-orders"
_SETTINGS = "/wp-admin/admin.php?page=wc-settings"
# In an order that sends each of WooCommerce's mails.
_FIRST_STATUSES = ("wc-on-hold", "wc-processing", "wc-completed")
_LAST_STATUSES = ("wc-processing", "wc-cancelled", "wc-pending", "wc-failed", "wc-refunded")
_TAB_HOOK = re.compile(
    r"woocommerce_(?:get_settings_(?!pages)([\w-]+)|(general|account|tax)_settings)"
)
_FIND_PRODUCT = command(
    """wp eval 'echo wc_get_product_id_by_sku("test-product");'""",
    capture={"product_id": {"regex": r"(\d+)\s*$"}},
)


def _screen(label: str, check: str, url: str, *, has_fields: bool = False) -> Action:
    return opening(label, "page", check, url, ADMINISTRATOR, may_add_fields=has_fields)


@check("orders", "behaviour", needs=("woocommerce",))
@offering()
def orders(state: State, site: SiteMap) -> Iterator[Steps]:
    """Places an order, uses its screen and list under HPOS, and tries its statuses and mails."""
    if state.is_fresh and state.survey.has_woocommerce:
        yield _using_an_order(state, site)


def _using_an_order(state: State, site: SiteMap) -> Steps:
    start, store, _ = yield from opening_store("orders")
    if store.refuses_hpos:
        site.skip("orders", "the plugin declares that it does not work with HPOS")
        return
    for fault in old_screen_uses(site.source, state.survey):
        site.report_in_source(fault, "orders")
    # With the plugin's own gateway and shipping method, where they get that far.
    own = [
        next((one.id for one in methods), None)
        for methods in (store.gateways, store.shipping_methods)
    ]
    for gateway, method in dict.fromkeys([(own[0], own[1]), (None, None)]):
        placed, purchase = yield from buying(
            start, store, site, "orders", payment_method=gateway, shipping_method=method
        )
        if purchase and purchase.order_id:
            break
    else:
        site.skip(
            "the screen and statuses of an order", "no order could be placed", is_untried=True
        )
        return
    screen = _screen(
        "order's screen", "orders", f"{_ORDERS}&action=edit&id={{order_id}}", has_fields=True
    )
    shown = yield (*placed, screen)
    # It is the same screen, and would only repeat a crash in other words.
    if shown.trace.is_sound:
        yield (*start, _screen("screen of a new order", "orders", f"{_ORDERS}&action=new"))
        yield from _statuses(shown)
        yield from _own_choices(shown, "form#order", "wc_order_action", {})
    listed = yield (*placed, _screen("list of orders", "orders", _ORDERS))
    yield from _own_choices(listed, "form#wc-orders-filter", "action", {"id[]": True})
    paid_with = store.gateway(purchase.payment_method)
    is_by_gateway = bool(paid_with and "refunds" in paid_with.supports)
    if is_by_gateway or state.survey.hooked(".*refund.*"):
        data = {"order_id": "{order_id}", "refund_amount": "1", "refunded_amount": "0"}
        data |= {"refund_reason": "Damaged", "api_refund": str(is_by_gateway).lower()}
        more = {"nonce_action": "order-item", "data": data, "assertions": ANY_ANSWER}
        refund = scenario("ajax", ADMINISTRATOR, action="woocommerce_refund_line_items", **more)
        yield (*placed, Action("refund of an order", "other", "orders", refund))


def _choices(shown: Visit, selector: str, name: str) -> list[str]:
    forms = forms_in(shown.trace.page.text, shown.trace.page.url, selector)
    return [
        option for form in forms[:1] for one in form.fields.get(name, ()) for option in one.options
    ]


def _choosing(label: str, selector: str, fields: dict[str, object]) -> Action:
    sending = scenario(
        "form", ADMINISTRATOR, selector=selector, fields=fields, assertions=ANY_ANSWER
    )
    return Action(label, "other", "orders", sending, continues=True)


def _own_choices(shown: Visit, selector: str, name: str, more: dict[str, object]) -> Steps:
    """Those in a list of WooCommerce's that the plugin's code names."""
    for choice in _choices(shown, selector, name):
        if len(choice) > 2 and any(shown.trace.source.strings(choice)):
            yield (
                *shown.journey,
                _choosing(f"order action {choice}", selector, {name: choice, **more}),
            )


def _statuses(shown: Visit) -> Steps:
    """Each save leads back to the order's screen, from which the next goes on."""
    offered, journey = _choices(shown, "form#order", "order_status"), shown.journey
    added = [
        s for s in offered if s not in (*_FIRST_STATUSES, *_LAST_STATUSES, "wc-checkout-draft")
    ]
    for status in (s for s in (*_FIRST_STATUSES, *added, *_LAST_STATUSES) if s in offered):
        setting = _choosing(
            f"order set to {status.removeprefix('wc-')}", "form#order", {"order_status": status}
        )
        if (yield (*journey, setting)).trace.is_sound:
            journey = (*journey, setting)


@check("store-settings", "behaviour", needs=("woocommerce",), reads_pages=True)
@offering()
def store_settings(state: State, site: SiteMap) -> Iterator[Steps]:
    """Saves and reads back fields in WooCommerce's settings and on a product, then buys again."""
    if state.survey.has_woocommerce and state.survey.hooked("woocommerce_.*"):
        yield _opening_settings(state, site) if state.is_fresh else _buying_again(state, site)


def _buying_again(state: State, site: SiteMap) -> Steps:
    start, store, _ = yield from opening_store("store-settings")
    gateway = next((one.id for one in store.gateways), None)
    journey = (
        *start,
        *(action for action in state.journey if action.key not in {a.key for a in start}),
    )
    yield from buying(
        journey, store, site, "store-settings", payment_method=gateway, is_guess=bool(gateway)
    )


def _opening_settings(state: State, site: SiteMap) -> Steps:
    check, survey = "store-settings", state.survey
    start, store, numbers = yield from opening_store(check)
    tabs = [named[1] or named[2] for hook in survey.hooks if (named := _TAB_HOOK.fullmatch(hook))]
    tabs += [hook.rpartition("sections_")[2] for hook in survey.hooks if "get_sections_" in hook]
    tabs += ["email"] * ("woocommerce_email_classes" in survey.hooks)
    tabs += ["general"] * bool(
        survey.hooked("woocommerce_(settings_tabs_array|get_settings_pages|integrations)")
    )
    places = list(_method_places(store, numbers))
    for tab in dict.fromkeys(tabs):
        places += [
            f"tab={quote(tab)}",
            *(yield from _added_places(start, f"{_SETTINGS}&tab={quote(tab)}")),
        ]
    for place in dict.fromkeys(places):
        yield (
            *start,
            _screen(f"settings at {place}", check, f"{_SETTINGS}&{place}", has_fields=True),
        )
    if survey.hooked(
        "woocommerce_product_(options|data)_.*|add_meta_boxes(_product)?"
    ) and site.source.find_text("product"):
        editor = _screen(
            "editor of a product",
            check,
            "/wp-admin/post.php?post={product_id}&action=edit",
            has_fields=True,
        )
        yield (*start, Action("finding the product", "other", check, _FIND_PRODUCT), editor)


def _method_places(store: Store, numbers: dict[str, str]) -> Iterator[str]:
    yield from (f"tab=checkout&section={quote(gateway.id.lower())}" for gateway in store.gateways)
    for method in store.shipping_methods:
        if method.id in numbers and "instance-settings" in method.supports:
            yield f"tab=shipping&instance_id={numbers[method.id]}"
        elif "settings" in method.supports:
            yield f"tab=shipping&section={quote(method.id.lower())}"


def _added_places(start: Journey, url: str) -> Generator[Journey, Visit, list[str]]:
    """The tabs and sections that the screen links to only with the plugin."""
    screen, places = _screen(url, "store-settings", url), []
    for action in (screen, replace(screen, without_plugin=True)):
        links = (yield (*start, action)).trace.page.document.css(
            "#mainform a[href*='page=wc-settings']"
        )
        queries = (parse_qs(urlsplit(link.attributes["href"] or "").query) for link in links)
        places.append({(q["tab"][0], q.get("section", [""])[0]) for q in queries if "tab" in q})
    return [
        f"tab={quote(tab)}&section={quote(part)}" for tab, part in sorted(places[0] - places[1])
    ]
