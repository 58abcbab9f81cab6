"""An order in wp-admin: its screen, its list, its statuses and their mails."""

from dataclasses import replace
from functools import partial

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.calling import ANY_ANSWER, Caller
from plugincompass.checks.forms.parsing import Form, forms_in
from plugincompass.checks.forms.sending import Entries, submission
from plugincompass.checks.registry import check
from plugincompass.checks.site import evidence
from plugincompass.checks.site.request import ADMINISTRATOR, Request
from plugincompass.checks.site.retelling import scenario
from plugincompass.checks.site.step import Step
from plugincompass.checks.store.facts import Store, ask_order, ask_store
from plugincompass.checks.store.order_data import lost_data, old_screen_uses, reads_as_post
from plugincompass.checks.store.purchase import Purchase
from plugincompass.checks.store.screens import save_added_fields, store_screen
from plugincompass.checks.store.switching import switch_on
from plugincompass.checks.store.trying import try_purchase
from plugincompass.checks.usage.reading_back import report_lost_values
from plugincompass.checks.usage.screens import View, needs_outside_service, open_screen
from plugincompass.checks.usage.submitting import told_of
from plugincompass.findings.records import Records

_LIST = "/wp-admin/admin.php?page=wc-orders"
# In an order that sends each of WooCommerce's mails.
_FIRST_STATUSES = ("wc-on-hold", "wc-processing", "wc-completed")
_LAST_STATUSES = ("wc-processing", "wc-cancelled", "wc-pending", "wc-failed", "wc-refunded")
_MOST_ACTIONS = 4


@check("orders", "behaviour", needs=("woocommerce",), seconds=59)
async def orders(session: AuditSession) -> None:
    """Places an order, uses its screen and list under HPOS, and tries its statuses and mails."""
    store = await ask_store(session)
    if store.refuses_hpos:
        session.skip("orders", "the plugin declares that it does not work with HPOS")
        return
    for fault in old_screen_uses(session):
        session.report(fault)
    await switch_on(session, store)
    new = store_screen("screen of a new order", f"{_LIST}&action=new")
    if not (purchase := await _place_order(session, store)):
        session.skip("the screen and statuses of an order", "no order could be placed")
        await open_screen(session, replace(new, has_forms=False))
        return
    id, records = purchase.order_id, Records()
    records += (record for _, page in purchase.step.pages for record in page.all_records)
    order = await ask_order(session, id)
    for fault in lost_data(session, records, order):
        session.report(fault)
    screen = store_screen("order's screen", f"{_LIST}&action=edit&id={{order_id}}", order_id=id)
    view = await open_screen(session, screen)
    listing = await open_screen(session, store_screen("list of orders", _LIST))
    placed = await session.checkpoint("placed")
    records += (record for one in (view, listing) if one for record in one.page.records)
    if view and (form := _form(view, "form#order")):
        records += await _move_through_statuses(session, view, form)
        session.restore(placed)
        for action in _own_choices(session, form, "wc_order_action"):
            await _send(session, view, form, f"order action {action}", wc_order_action=action)
            session.restore(placed)
        if sent := await save_added_fields(session, view):
            await report_lost_values(session, sent)
        session.restore(placed)
    for fault in reads_as_post(session, records, order):
        session.report(fault)
    if listing and (form := _form(listing, "form#wc-orders-filter")) and "id[]" in form.fields:
        for action in _own_choices(session, form, "action"):
            chosen: dict[str, str | bool] = {"action": action, "id[]": True}
            await _send(session, listing, form, f"bulk action {action}", **chosen)
            session.restore(placed)
    await _refund(session, purchase)
    # It is the same screen, and would only repeat a crash in other words.
    if not (view and view.page.records.has_crash):
        await open_screen(session, replace(new, has_forms=False))


async def _place_order(session: AuditSession, store: Store) -> Purchase | None:
    """With the plugin's own gateway and shipping method, where they get that far."""
    start = await session.checkpoint("unordered")
    own = (
        next((gateway.id for gateway in store.gateways), None),
        next((method.id for method in store.shipping_methods), None),
    )
    for gateway, method in dict.fromkeys([own, (None, None)]):
        purchase = await try_purchase(
            session, store, ", for an order", payment_method=gateway, shipping_method=method
        )
        if purchase and purchase.order_id:
            return purchase
        session.restore(start)
    return None


def _form(view: View, selector: str) -> Form | None:
    is_whole = not view.page.records.has_crash
    return next(iter(forms_in(view.page.text, view.page.url, selector)), None) if is_whole else None


def _own_choices(session: AuditSession, form: Form, name: str) -> list[str]:
    """Those in a list of WooCommerce's that the plugin's code names."""
    options = [option for control in form.fields.get(name, ()) for option in control.options]
    named = [one for one in options if len(one) > 2 and any(session.source.strings(one))]
    return named[:_MOST_ACTIONS]


async def _move_through_statuses(session: AuditSession, view: View, form: Form) -> Records:
    offered = [option for one in form.fields.get("order_status", ()) for option in one.options]
    usual = (*_FIRST_STATUSES, *_LAST_STATUSES, "wc-checkout-draft")
    added = [status for status in offered if status not in usual][:_MOST_ACTIONS]
    records, now = Records(), form.shown("order_status")
    for status in (*_FIRST_STATUSES, *added, *_LAST_STATUSES):
        if status in offered and [status] != now:
            name = f"order set to {status.removeprefix('wc-')}"
            records += await _send(session, view, form, name, order_status=status)
            now = [status]
        if status == "wc-completed" or status in added:
            await open_screen(session, replace(view.screen, has_forms=False), f" once {status}")
    await open_screen(session, replace(view.screen, has_forms=False), " once refunded")
    return records


async def _send(
    session: AuditSession, view: View, form: Form, name: str, /, **fields: str | bool
) -> Records:
    """The screen that it leads back to is not loaded, which halves the time."""
    entries = Entries(fields)
    told = told_of(view, form, entries)
    request = submission(form, entries, view.page.url, ADMINISTRATOR)
    request = replace(request, follow=False).told_as(*told[:-1], told[-1] | {"name": f"The {name}"})
    return await session.exercise(name, partial(_judged, request)) or Records()


async def _judged(request: Request, step: Step) -> Records:
    page = await step.request(request)
    await _choose_rule(step)
    return page.records


async def _choose_rule(step: Step) -> None:
    rule = evidence.probe if await needs_outside_service(step) else evidence.as_a_person
    step.evidence = rule(step.session.source)


async def _refund(session: AuditSession, purchase: Purchase) -> None:
    """A part of the sum, through the gateway if it can do that."""
    gateway = purchase.store.gateway(purchase.payment_method)
    is_by_gateway = bool(gateway and "refunds" in gateway.supports)
    if not (is_by_gateway or any("refund" in hook for hook in session.survey.hooks)):
        return
    data = {"order_id": "{order_id}", "refund_amount": "1", "refunded_amount": "0"}
    data |= {"refund_reason": "Damaged", "api_refund": str(is_by_gateway).lower()}
    keys = {"nonce_action": "order-item", "data": data, "assertions": ANY_ANSWER}
    told = scenario(
        "A refund", "ajax", ADMINISTRATOR, action="woocommerce_refund_line_items", **keys
    )

    async def work(step: Step) -> None:
        await Caller(session, {"{order_id}": purchase.order_id}).send(step, told)
        await _choose_rule(step)

    await session.exercise("refund of an order", work)
