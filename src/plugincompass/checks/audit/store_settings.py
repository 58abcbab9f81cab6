"""The plugin's settings in WooCommerce's screens, and a purchase once they are saved."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qs, quote, urlsplit

from selectolax.lexbor import LexborHTMLParser

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.forms.filling import Style, fill_in
from plugincompass.checks.forms.sample_values import TOKEN
from plugincompass.checks.registry import check
from plugincompass.checks.site.retelling import command
from plugincompass.checks.site.writes import lasting_writes
from plugincompass.checks.store.facts import Method, Store, ask_store
from plugincompass.checks.store.screens import save_added_fields, store_screen
from plugincompass.checks.store.switching import switch_on
from plugincompass.checks.store.trying import try_purchase
from plugincompass.checks.usage.finding import find_screens
from plugincompass.checks.usage.reading_back import VALUE_LOST, report_lost_values, showing
from plugincompass.checks.usage.screens import Screen, open_screen
from plugincompass.checks.usage.submitting import (
    Sent,
    is_drastic,
    is_settings,
    submit,
    with_saving_button,
)
from plugincompass.findings.fault import Fault

_SETTINGS = "/wp-admin/admin.php?page=wc-settings"
_TAB_HOOK = re.compile(
    r"woocommerce_(?:get_settings_(?!pages)([\w-]+)|(general|account|tax)_settings)"
)
_PRODUCT_HOOK = re.compile(r"woocommerce_product_(options|data)_.*|add_meta_boxes(_product)?")
_ADDS_PLACES = re.compile(r"woocommerce_(settings_tabs_array|get_settings_pages|integrations)")
_FIND_PRODUCT = command(
    "Find the product",
    """wp eval 'echo wc_get_product_id_by_sku("test-product");'""",
    capture={"product_id": {"regex": r"(\d+)\s*$"}},
)


@check("store-settings", "behaviour", needs=("woocommerce",), after=("screens",), seconds=50)
async def store_settings(session: AuditSession) -> None:
    """Saves and reads back fields in WooCommerce's settings and on a product, then buys again."""
    if not any(hook.startswith("woocommerce_") for hook in session.survey.hooks):
        return
    store, has_stored = await ask_store(session), False
    screens = [*_method_screens(store, await switch_on(session, store))]
    screens += [(screen, None) for screen in await _other_screens(session, store)]
    for screen, method in session.at_most(8, screens, "screens of WooCommerce"):
        if sent := await save_added_fields(session, await open_screen(session, screen)):
            has_stored |= sent.has_stored
            if not (method and _report_if_never_saved(session, sent, method)):
                await report_lost_values(session, sent)
    if await _save_own_settings(session) or has_stored:
        gateway = next((one.id for one in store.gateways), None)
        await try_purchase(
            session, store, " once configured", payment_method=gateway, is_guess=bool(gateway)
        )


def _method_screens(
    store: Store, numbers: dict[str, str]
) -> Iterator[tuple[Screen, Method | None]]:
    for gateway in store.gateways:
        url = f"{_SETTINGS}&tab=checkout&section={quote(gateway.id.lower())}"
        yield store_screen(f"settings of the gateway {gateway.id}", url), gateway
    for method in store.shipping_methods:
        name, url = f"settings of the shipping method {method.id}", f"{_SETTINGS}&tab=shipping"
        if method.id in numbers and "instance-settings" in method.supports:
            yield store_screen(name, f"{url}&instance_id={numbers[method.id]}"), None
        elif "settings" in method.supports:
            yield store_screen(name, f"{url}&section={quote(method.id.lower())}"), method


async def _other_screens(session: AuditSession, store: Store) -> list[Screen]:
    hooks, urls = session.survey.hooks, list[str]()
    tabs = [named[1] or named[2] for hook in hooks if (named := _TAB_HOOK.fullmatch(hook))]
    tabs += [hook.rpartition("sections_")[2] for hook in hooks if "get_sections_" in hook]
    tabs += ["email"] * ("woocommerce_email_classes" in hooks)
    tabs += ["general"] * any(map(_ADDS_PLACES.fullmatch, hooks))
    for tab in dict.fromkeys(tabs):
        url = f"{_SETTINGS}&tab={quote(tab)}"
        urls += [url, *await _added_places(session, store_screen(f"tab {tab}", url))]
    screens = [store_screen(f"settings at {u.partition('&')[2]}", u) for u in dict.fromkeys(urls)]
    if any(map(_PRODUCT_HOOK.fullmatch, hooks)) and session.source.find_text("product"):
        url, id = "/wp-admin/post.php?post={product_id}&action=edit", str(store.product)
        screens.insert(0, store_screen("editor of a product", url, _FIND_PRODUCT, product_id=id))
    return screens


async def _added_places(session: AuditSession, screen: Screen) -> list[str]:
    """The tabs and sections that the screen links to only with the plugin."""
    places = []
    for without_plugin in (False, True):
        page = await session.unjudged(without_plugin=without_plugin).request(screen.request)
        links = LexborHTMLParser(page.text).css("#mainform a[href*='page=wc-settings']")
        queries = (parse_qs(urlsplit(link.attributes["href"] or "").query) for link in links)
        places.append({(q["tab"][0], q.get("section", [""])[0]) for q in queries if "tab" in q})
    added = sorted(places[0] - places[1])
    return [f"{_SETTINGS}&tab={quote(tab)}&section={quote(part)}" for tab, part in added]


def _report_if_never_saved(session: AuditSession, sent: Sent, method: Method) -> bool:
    """WooCommerce shows a method's settings by itself, but saves them only if it is asked to."""
    answer, form = sent.attempt.answer, sent.own.form
    is_written = any(method.option in w.query for w in lasting_writes(answer.all_records))
    typed = [name for name, value in sent.entries.fields.items() if TOKEN.search(str(value))]
    is_hooked = any(
        re.fullmatch(rf"woocommerce_update_options_\w+_{re.escape(method.id)}", hook)
        or hook in ("woocommerce_update_options_payment_gateways", "woocommerce_update_options")
        for hook in session.survey.hooks
    )
    after = sent.after.again(sent.own)
    if is_written or is_hooked or not (typed and after and sent.went_through):
        return False
    name, values = typed[0], [str(sent.entries.fields[typed[0]])]
    if after.form.shown(name) != form.shown(name):
        return False
    message = f"The {sent.after.screen.name} are never saved: '{name}' keeps its old value."
    hint = "Hook process_admin_options() to woocommerce_update_options_payment_gateways_ID, or to "
    hint += "woocommerce_update_options_shipping_ID, once the id is set."
    blame = session.blame
    origin = blame.of_text("woocommerce_update_options_") or blame.of_callback(method)
    proof = [*sent.told, *showing(sent.after.screen, form.fields[name], values)]
    reproduce = sent.attempt.step.reproduction(proof)
    session.report(Fault(VALUE_LOST, origin, message, hint, name, reproduce=reproduce))
    return True


async def _save_own_settings(session: AuditSession) -> bool:
    """Those on the plugin's own screens. The check settings reads them back."""
    has_stored = False
    views = await find_screens(session)
    found = [(view, own) for view in views for own in view.forms if is_settings(view, own)]
    for known, earlier in found[:3]:
        view = await open_screen(session, known.screen, is_judged=False)
        if view and (own := view.again(earlier)):
            entries = fill_in(own.form, Style(fills_concealed=True), own.added)
            if not is_drastic(own.form, entries := with_saving_button(own.form, entries)):
                sent = await submit(session, view, own, entries, ", before a purchase")
                has_stored |= bool(sent and sent.has_stored)
    return has_stored
