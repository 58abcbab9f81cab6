"""Gets an audit's site to the state that every check starts from."""

from collections.abc import Sequence

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.lifecycle import switch_plugin
from plugincompass.checks.scenarios.command import run_setup
from plugincompass.checks.site.replies import StoredNames
from plugincompass.checks.site.request import DASHBOARD, Request
from plugincompass.checks.surveying import survey_site
from plugincompass.findings.records import Activated


async def _start_plugin(session: AuditSession, setup: Sequence[str]) -> bool:
    """Its faults are reported from the scenarios' site."""
    if update := session.audit.update:
        # It brings much of the audit with it, which a run without one need not import.
        from plugincompass.checks.update.updating import update_site

        return await update_site(session, update, setup, uses_it=True)
    step = session.unjudged()
    await switch_plugin(step, "activate")
    records = await step.records()
    session.observed.take_in(records)
    return bool(records.of(Activated)) and await run_setup(session, setup)


async def prepare_first_site(session: AuditSession, setup: Sequence[str]) -> bool:
    """Also asks WordPress what the plugin has registered."""
    session.audit.stored_before = (await session.call("state", StoredNames, options=[])).names
    if not await _start_plugin(session, setup):
        return False

    await survey_site(session)
    return True


async def prepare_further_site(session: AuditSession, setup: Sequence[str]) -> bool:
    """The same requests, so that a check finds the same on either site."""
    if not await _start_plugin(session, setup):
        return False
    step = session.unjudged(session.clock.limit(1 / 6))
    for request in (DASHBOARD, Request("/"), DASHBOARD):
        await step.request(request)
        if (await step.records()).has_crash:
            return False
    return True
