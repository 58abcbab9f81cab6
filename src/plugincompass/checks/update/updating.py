"""Starting a site on the previous release, and updating it."""

from collections.abc import Sequence

from plugincompass.checks.audit_session import AuditSession, AuditState
from plugincompass.checks.lifecycle import activate, switch_plugin
from plugincompass.checks.replacing import replace_plugin
from plugincompass.checks.scenarios.command import run_line, run_setup
from plugincompass.checks.site.request import ADMINISTRATOR, DASHBOARD, Request
from plugincompass.checks.site.session import SessionOptions, SiteSession
from plugincompass.checks.update.state import Update
from plugincompass.checks.update.using import use_release
from plugincompass.findings.fault import Fault
from plugincompass.findings.records import Activated, Fatal, Write
from plugincompass.findings.types import UPDATE_DEACTIVATES
from plugincompass.models.events import ignore_event
from plugincompass.models.problems import HostError
from plugincompass.source.plugin_source import PluginSource


async def update_site(
    session: SiteSession, update: Update, setup: Sequence[str], *, uses_it: bool
) -> bool:
    """False if the new release cannot be started. Faults of the old one are reported nowhere."""
    options = SessionOptions(
        PluginSource(update.previous), session.clock, session.secrets, keeps_behaviour=False
    )
    old = AuditSession(session.site, options, ignore_event, AuditState())
    try:
        left_over = await _start_previous(old, setup)
        if uses_it:
            await use_release(old, update)
        session.holds_guessed_words = old.holds_guessed_words
        notice = Request("/", user=ADMINISTRATOR, follow=False)
        await old.unjudged().request(notice.with_call("updating", plugin=old.plugin.basename))
        await old.apply_checkpoints()
        await replace_plugin(old, await update.deployed())
    finally:
        await old.close()
    before, now = update.previous.version or "the previous release", session.plugin.version
    async with session.step("Plugin updates", "activation", cpu_share=1) as step:
        step.result.output = f"Updated from {before} to {now or 'this one'}."
        # A visitor may come before the administrator, whose visit is when many plugins migrate.
        step.is_binding = False
        await step.request(Request("/"))
        await step.request(DASHBOARD)
        if uses_it:
            update.writes += (await step.records()).of(Write)
        if update.previous.main_file != session.plugin.main_file:
            message = (
                f"The main file was {update.previous.main_file}, so the plugin is now inactive."
            )
            step.report(Fault(UPDATE_DEACTIVATES, session.blame.main_file, message))
    if update.previous.main_file != session.plugin.main_file and not await activate(session):
        return False
    return await run_setup(session, left_over)


async def _start_previous(old: AuditSession, setup: Sequence[str]) -> Sequence[str]:
    """Gives the set-up lines from the first that fails on it: they are for the new release."""
    step = old.unjudged()
    page = await switch_plugin(step, "activate")
    if not (records := await step.records()).of(Activated):
        cause = next(
            (old.blame.shorten(f.message) for f in records.of(Fatal)), f"HTTP {page.status}"
        )
        raise HostError(
            "previous_release_failed",
            f"The release in upgrade_from cannot be activated, so no update was tested: {cause[:300]}",
            "Name a release that works on this PHP and WordPress, or choose older ones.",
            "dependency",
        )
    for request in (DASHBOARD, Request("/")):
        await old.unjudged(old.clock.limit(1 / 6)).request(request)
    for number, line in enumerate(setup):
        if (await run_line(old.unjudged(), line)).exit_code != 0:
            return setup[number:]
    return ()
