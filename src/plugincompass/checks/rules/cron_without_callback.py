"""An event that nothing is hooked on when wp-cron.php runs it. That request is the only judge."""

from collections.abc import Iterator

from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.findings.blame import first_origin
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import CronEvent

CRON_WITHOUT_CALLBACK = FindingType(
    "cron_without_callback",
    "behaviour",
    "warning",
    "The plugin schedules an event that nothing is hooked on.",
    "Add its action whenever the plugin loads, under exactly this name.",
)


@rule()
def cron_without_callback(trace: Trace) -> Iterator[Suspicion]:
    for hook in [event.hook for event in trace.records.of(CronEvent) if not event.has_callback]:
        calls = trace.source.calls_naming(hook, "wp_schedule_event", "wp_schedule_single_event")
        if origin := first_origin(calls) or trace.blame.of_name(hook):
            message = f"The event {hook} is scheduled, and nothing is hooked on it when cron runs."
            yield Suspicion(Fault(CRON_WITHOUT_CALLBACK, origin, message, subject=hook))
