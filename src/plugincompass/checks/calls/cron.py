"""Runs of the plugin's scheduled events, through wp-cron.php."""

import hashlib
import shlex
from functools import partial

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.steering import has_more_to_reach
from plugincompass.checks.site.request import Request
from plugincompass.checks.site.retelling import command, scenario
from plugincompass.checks.site.session import PAGE_CPU_SHARE
from plugincompass.checks.site.step import Step
from plugincompass.findings.blame import first_origin
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import CronEvent
from plugincompass.source.tree import php_string

CRON_WITHOUT_CALLBACK = FindingType(
    "cron_without_callback",
    "behaviour",
    "warning",
    "The plugin schedules an event that nothing is hooked on.",
    "Add its action whenever the plugin loads, under exactly this name.",
)
_ITS_ARGUMENTS = "current( current( array_column( _get_cron_array(), $h ) ) ?: [] )['args'] ?? []"


async def run_events(session: AuditSession, when: str = "") -> None:
    hooks = session.survey.hooks
    own = [
        hook
        for hook in session.survey.front.events
        if hook in hooks or (not hook.startswith("wp_") and session.blame.of_name(hook))
    ]
    for hook in session.at_most(10, own, "cron events"):
        if not when or has_more_to_reach(session, hooks.get(hook)):
            await session.exercise(
                f"cron event {hook}{when}", partial(_run, hook), None, PAGE_CPU_SHARE
            )


async def _run(hook: str, step: Step) -> None:
    # WP-CLI loads wp-admin's functions, which real cron lacks, so it only makes the event due.
    due = f"wp_schedule_single_event( time() - 900, $h = {php_string(hook)}, {_ITS_ARGUMENTS} );"
    step.told_as = (
        command(f"Make {hook} due", f"wp eval {shlex.quote(due)}"),
        scenario("Run cron", "endpoint", url="/wp-cron.php"),
    )
    only_this = {"X-PluginCompass-Cron": hashlib.md5(hook.encode()).hexdigest()}
    await step.request_and_await_end(Request("/wp-cron.php", headers=only_this))
    # Only this request can tell, since a plugin may load its callback for cron alone.
    events, source = (await step.records()).of(CronEvent), step.session.source
    scheduling = source.calls_naming(hook, "wp_schedule_event", "wp_schedule_single_event")
    origin = first_origin(scheduling) or step.session.blame.of_name(hook)
    if origin and events and not any(event.has_callback for event in events):
        message = f"The event {hook} is scheduled, and nothing is hooked on it when cron runs."
        step.report(Fault(CRON_WITHOUT_CALLBACK, origin, message, subject=hook))
