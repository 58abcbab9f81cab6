"""What a test site cannot do, as an ordinary site can. It is the host's, and never the plugin's."""

from dataclasses import replace

from plugincompass.findings import types
from plugincompass.findings.blame import Blame
from plugincompass.findings.fault import Fault
from plugincompass.findings.php_messages import Cause, parse_message
from plugincompass.findings.records import HttpCall, PhpError, Records

_RAISERS = ("trigger_error", "wp_trigger_error")


def unanswered_call(call: HttpCall, blame: Blame) -> Fault | None:
    origin = blame.of_stack(call.stack)
    if origin.source == "core":
        return None
    # The query often holds a key.
    what, origin = f"{call.method} {call.url.partition('?')[0]}", replace(origin, source="host")
    if call.outcome == "blocked":
        return Fault(types.HTTP_BLOCKED, origin, f"Blocked {what}", subject=what)
    message = "The site is not served in the way that the plugin called it, so that call failed."
    return Fault(types.SELF_CHECK_UNTESTED, origin, message)


def is_complaint_of_blocked_call(error: PhpError, records: Records, blame: Blame) -> bool:
    """Whether WordPress raised it in the very file of its own that made a call which we blocked."""
    raisers = [frame for frame in error.stack[:3] if frame.function in _RAISERS]
    if not raisers or blame.of_frame(raisers[-1]).source != "core":
        return False
    return any(
        call.outcome == "blocked" and raisers[-1].file in (frame.file for frame in call.stack[:6])
        for call in records.of_request(error.request).of(HttpCall)
    )


def read_only_core(error: PhpError, blame: Blame) -> Fault | None:
    php, site = parse_message(error.message), blame.site
    if php.cause is not Cause.NOT_WRITABLE:
        return None
    # rename() names two paths, and mkdir() none.
    path = php.name.rpartition(",")[2]
    if not path.startswith(site.core_dir) or path.startswith(site.content_dir):
        return None
    origin, shown = replace(blame.of_stack(error.stack), source="host"), blame.shorten(path)
    message = f"The plugin could not write {shown}, since WordPress's own code is read-only here."
    return Fault(types.CORE_READ_ONLY, origin, message, subject=shown)
