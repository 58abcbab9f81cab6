"""The plugin's scheduled events."""

import hashlib
from functools import partial

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import Request
from plugincompass.checks.site.session import PAGE_CPU_SHARE
from plugincompass.checks.site.step import Step
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType

CRON_WITHOUT_CALLBACK = FindingType(
    "cron_without_callback",
    "behaviour",
    "warning",
    "The plugin schedules an event that nothing is hooked on.",
    "Add its action whenever the plugin loads, under exactly this name.",
)


@check("cron", "crash", seconds=30)
async def cron(session: AuditSession) -> None:
    """Runs up to 10 scheduled events through wp-cron.php."""
    events, hooks = session.survey.front.events, session.survey.hooks
    for hook, has_callback in events.items():
        is_idle = not (has_callback or hook.startswith("wp_"))
        if is_idle and (origin := session.blame.of_name(hook)):
            message = (
                f"The event {hook} is scheduled, and nothing is hooked on it outside wp-admin."
            )
            session.report(Fault(CRON_WITHOUT_CALLBACK, origin, message, subject=hook))
    for hook in session.at_most(10, [hook for hook in events if hook in hooks], "cron events"):
        await session.exercise(f"cron event {hook}", partial(_run, hook), None, PAGE_CPU_SHARE)


async def _run(hook: str, step: Step) -> None:
    only_this = {"X-PluginCompass-Cron": hashlib.md5(hook.encode()).hexdigest()}
    await step.request_and_await_end(Request("/wp-cron.php", headers=only_this))
