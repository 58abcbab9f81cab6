"""What a test site cannot do, as an ordinary site can. It is the host's, and never the plugin's."""

import re
from collections.abc import Iterable
from dataclasses import replace

from plugincompass.findings import types
from plugincompass.findings.blame import Blame
from plugincompass.findings.fault import Fault
from plugincompass.findings.php_messages import Cause, parse_message
from plugincompass.findings.records import Fatal, Frame, HttpCall, Mail, PhpError, Records
from plugincompass.source import tree

_RAISERS = ("trigger_error", "wp_trigger_error")


def unanswered_calls(records: Records, blame: Blame) -> list[HttpCall]:
    """WordPress's own update checks do not count."""
    return [
        call
        for call in records.of(HttpCall)
        if call.outcome in ("blocked", "unreachable")
        and blame.of_stack(call.stack).source != "core"
    ]


def follows_unanswered_call(fatal: Fatal, request: Records, blame: Blame) -> bool:
    """It tripped over the failed reply, or in a function that had been waiting for that reply."""
    if not (calls := unanswered_calls(request, blame)):
        return False
    php = parse_message(fatal.message)
    waiting = _plugins_functions((frame for call in calls for frame in call.stack), blame)
    crashed = _plugins_functions([*fatal.stack, *php.trace], blame)
    return "WP_Error" in php.text or bool(waiting & crashed)


def _plugins_functions(frames: Iterable[Frame], blame: Blame) -> set[tuple[str, int | None]]:
    """Each by its file and first byte. The code outside any function counts as one."""
    found = set()
    for origin in map(blame.of_frame, frames):
        if origin.file and (node := blame.source.node_at(origin.file, origin.line)):
            function = tree.enclosing(node, *tree.FUNCTIONS)
            found.add((origin.file, function.start_byte if function else None))
    return found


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


def stopped_mail(mail: Mail, blame: Blame) -> Fault | None:
    """For what the plugin gave to PHP's own mail(), which has no parts."""
    is_wordpress_mail = mail.to or mail.subject or mail.body
    if is_wordpress_mail or (origin := blame.of_stack(mail.stack)).source != "plugin":
        return None
    hint = "It is in the run's mail.txt, and mail assertions see it."
    return Fault(types.HTTP_BLOCKED, replace(origin, source="host"), "Blocked mail()", hint, "mail")


def is_complaint_of_blocked_call(error: PhpError, records: Records, blame: Blame) -> bool:
    """Whether it says that a URL which we blocked did not open, or WordPress raised it in the very
    file of its own that made such a call."""
    calls = records.of_request(error.request).of(HttpCall)
    blocked = [call for call in calls if call.outcome == "blocked"]
    if re.search("failed to (open stream|load)", error.message, re.I):
        said = error.message.replace("...@", "")
        return any(re.sub("//[^/]*@", "//", call.url)[:200] in said for call in blocked)
    raisers = [frame for frame in error.stack[:3] if frame.function in _RAISERS]
    if not raisers or blame.of_frame(raisers[-1]).source != "core":
        return False
    return any(raisers[-1].file in (frame.file for frame in call.stack[:6]) for call in blocked)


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
