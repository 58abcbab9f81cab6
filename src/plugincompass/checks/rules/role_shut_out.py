"""The plugin ends wp-admin or its ajax for a lower role with a server error.

To send a role away on purpose, a plugin redirects or answers 403. Its control is the same page
for the administrator.
"""

from collections.abc import Iterator

from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.html import visible_text
from plugincompass.checks.rules.rule import Control, Suspicion, disproved_if, rule
from plugincompass.checks.site.request import ADMINISTRATOR, DASHBOARD
from plugincompass.findings import types
from plugincompass.findings.fault import Fault
from plugincompass.findings.records import WpDie

HEARTBEAT = "ajax action heartbeat"
_HINT = (
    "Check that the request is the plugin's own before you check the capability. To close wp-admin "
    "to a role, redirect, or give wp_die() the status 403."
)


@rule()
def role_shut_out(trace: Trace) -> Iterator[Suspicion]:
    action, page = trace.action, trace.page
    is_for_all = trace.url == DASHBOARD.url or action.label == HEARTBEAT
    if action.check != "roles" or not is_for_all or page.status != 500:
        return
    for stop in page.records.of(WpDie)[:1] if trace.is_sound else ():
        if (origin := trace.blame.of_stack(stop.stack)).source == "plugin":
            said = visible_text(page.text)[:160]
            message = f"The {action.label} answers HTTP 500 to the role {action.user}: {said}"
            asking = (*trace.journey[:-1], action.with_keys(user=ADMINISTRATOR))
            control = Control(asking, disproved_if(lambda other: other.page.status == 500))
            yield Suspicion(
                Fault(types.PAGE_FAILED, origin, message, _HINT), [control], {"assertions": None}
            )
