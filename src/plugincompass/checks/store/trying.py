"""One purchase by the audit, judged, and told as the scenario that repeats it."""

from typing import Any

from plugincompass.checks.assets import check_assets
from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.calling import ANY_ANSWER
from plugincompass.checks.pages import report_if_broken_off
from plugincompass.checks.site import evidence
from plugincompass.checks.site.request import ANONYMOUS
from plugincompass.checks.site.retelling import scenario
from plugincompass.checks.site.step import Step
from plugincompass.checks.store.buying import buy
from plugincompass.checks.store.facts import Store
from plugincompass.checks.store.failures import failure_of
from plugincompass.checks.store.purchase import Purchase
from plugincompass.checks.usage.screens import needs_outside_service
from plugincompass.findings import types
from plugincompass.findings.fault import Fault
from plugincompass.models.scenario import Scenario


def rule_in(
    session: AuditSession, store: Store, *, is_guess: bool = False
) -> evidence.FindingFilter:
    """No store would have HPOS on with a plugin that says that it cannot work with it."""
    certain = evidence.probe(session.source)
    if store.refuses_hpos:
        return certain
    if is_guess:
        return evidence.with_input(session.source, certain, {})
    return evidence.as_a_person(session.source)


async def try_purchase(
    session: AuditSession,
    store: Store,
    detail: str = "",
    *,
    fills_all: bool = True,
    is_guess: bool = False,
    user: str = ANONYMOUS,
    **keys: Any,
) -> Purchase | None:
    """`keys` are the scenario's. `is_guess` says that settings or payment data were made up."""
    ways = [keys[key] for key in ("payment_method", "shipping_method") if keys.get(key)]
    name = " with ".join([f"{keys.get('checkout', 'classic')} checkout", *ways]) + detail
    told = scenario(f"The {name}", "checkout", user, **keys)

    async def work(step: Step) -> Purchase:
        await buy(purchase := Purchase(step, Scenario.model_validate(told), store, fills_all))
        fields = {**purchase.entered, **purchase.given}
        filled = told | ({"fields": fields} if fields else {})
        step.told_as = (filled | {"assertions": ANY_ANSWER},)
        step.evidence = rule_in(session, store, is_guess=is_guess)
        if await needs_outside_service(step):
            step.evidence = _without_provider(session)
            session.skip(f"the rest of the {name}", "it needs an outside service; see http_mocks")
        elif not (await step.records()).has_crash:
            fault = None if is_guess or store.refuses_hpos else failure_of(purchase)
            if fault:
                fault.reproduce = step.reproduction([filled])
                step.report(fault)
            elif purchase.stop:
                session.skip(f"the rest of the {name}", f"expected {purchase.stop}")
            await _judge_pages(step)
        return purchase

    return await session.exercise(name, work)


async def _judge_pages(step: Step) -> None:
    for request, page in list(step.pages):
        if request.method == "GET" and page.is_html:
            await check_assets(step, page)
            report_if_broken_off(step, request, page)


def _without_provider(session: AuditSession) -> evidence.FindingFilter:
    """Only what is certain counts. To crash whenever the provider is down is worth a warning."""
    certain = evidence.probe(session.source)

    def keep(faults: list[Fault]) -> list[Fault]:
        kept = certain(faults)
        for fault in faults:
            is_unchecked = fault.type in types.FATAL and fault.php and "WP_Error" in fault.php.text
            if is_unchecked and fault.is_plugins:
                fault.severity = "warning"
                fault.hint = "The provider could not be reached. Test its reply with is_wp_error()."
                kept += [] if fault in kept else [fault]
        return kept

    return keep
