"""Buying the store's product, from its page to the thank-you page."""

from plugincompass.checks.actions.store.block import buy_in_blocks
from plugincompass.checks.actions.store.classic import buy_classic
from plugincompass.checks.actions.store.purchase import Purchase, Stopped
from plugincompass.checks.forms.sending import CannotFill
from plugincompass.checks.site.control import FailsWithoutPlugin
from plugincompass.checks.site.login import Login
from plugincompass.checks.site.request import Request, is_visitor
from plugincompass.findings import types
from plugincompass.findings.interpret import interpret
from plugincompass.models.scenario import Scenario


async def buy(purchase: Purchase) -> None:
    """What ended it early is left in `purchase.stop`."""
    await _go_through(purchase)
    await _refuse_if_the_store_crashes_alone(purchase)


async def _go_through(purchase: Purchase) -> None:
    session = purchase.step.session
    if is_visitor(purchase.user):
        # A new guest, whose cart is empty.
        session.logins[purchase.user] = Login()
    try:
        await (buy_in_blocks if purchase.asked.checkout == "block" else buy_classic)(purchase)
        # The block checkout can show the confirmation by itself.
        if not purchase.redirect and purchase.asked.checkout != "block":
            raise Stopped("an address to go on to; the payment succeeded without one")
        is_relative = purchase.redirect.startswith("/") and not purchase.redirect.startswith("//")
        if is_relative or session.client.is_own(purchase.redirect):
            page = await purchase.send(Request(purchase.redirect))
            if page.status >= 400 or page.redirect_loop:
                came = "redirects without end" if page.redirect_loop else f"HTTP {page.status}"
                raise Stopped(f"a page after the payment; got {came}")
    except Stopped as stop:
        purchase.stop = stop
    except CannotFill as lack:
        purchase.stop = Stopped(str(lack))


async def _refuse_if_the_store_crashes_alone(purchase: Purchase) -> None:
    """The usual control repeats requests, but their nonces are one guest's. This one shops anew."""
    step, session = purchase.step, purchase.step.session
    faults = interpret(await step.records(), session.blame)
    if not (crashes := [f for f in faults if f.type in types.FATAL and not f.is_plugins]):
        return
    plain = Scenario(name="Control", type="checkout", checkout=purchase.asked.checkout)
    async with step.control() as control:
        await _go_through(Purchase(control, plain, purchase.store))
        without = {fault.subject for fault in interpret(await control.records(), session.blame)}
    if (crash := crashes[0]).subject in without:
        raise FailsWithoutPlugin(
            crash.type.code,
            f"The checkout fails without the plugin too: {crash.message}",
            "Try another version of WordPress, PHP or WooCommerce.",
            crash.origin.source,
        )
