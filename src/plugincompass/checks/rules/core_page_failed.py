"""One of WordPress's pages that no longer works.

Its controls are the page without the plugin, and the page as the administrator: closing pages to
visitors is what a maintenance, members-only or hardening plugin is for.
"""

from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.html import visible_text
from plugincompass.checks.rules.endings import Ending, Remains, early_ending, is_json, stopped_at
from plugincompass.checks.rules.rule import Control, Suspicion, disproved_if, last_changed, rule
from plugincompass.checks.site.request import ADMINISTRATOR
from plugincompass.findings import types
from plugincompass.findings.fault import Fault
from plugincompass.findings.policy import Doubt
from plugincompass.findings.records import Deactivated, Exit, Redirect, WpDie

_NOT_HTML = ("/feed/", "/wp-json/")
_DISPENSABLE = (*_NOT_HTML, "/?s=", "/wp-login.php")


@rule()
def core_page_failed(trace: Trace) -> Iterator[Suspicion]:
    page, blame = trace.page, trace.blame
    is_broken = any(f.is_plugins and f.type.severity == "error" for f in trace.faults)
    if trace.action.kind != "core page" or is_broken:
        return
    if any(one.plugin == blame.plugin.basename for one in trace.records.of(Deactivated)):
        message = "The plugin deactivated itself, so nothing of it can be tested."
        yield Suspicion(Fault(types.PLUGIN_INACTIVE, stopped_at(trace.records, blame), message))
        return
    ending, trouble, controls = _ending(trace), _trouble(trace), []
    if ending:
        fault = ending.fault(trace.url, page)
    elif trouble:
        origin = stopped_at(trace.records, blame, Redirect if page.redirect_loop else Exit)
        message = f"{trace.url} {trouble}. {visible_text(page.text)[:200]}".strip()
        fault = Fault(types.PAGE_FAILED, origin, message, subject=trace.url)
        bare = last_changed(trace.journey, without_plugin=True)
        controls.append(Control(bare, disproved_if(lambda other: _trouble(other) == trouble)))
    else:
        return
    is_for_all = trace.action.user == ADMINISTRATOR or page.redirect_loop
    if not (is_for_all or (ending and ending.remains is Remains.DUMP)):
        is_turned_away = not ending and _is_switched_off(trace, None)
        says_closed = is_turned_away or page.status in (401, 403, 404, 410, 503)
        closed = replace(fault, type=types.PAGE_CLOSED, hint=None)
        if trace.url.startswith(_DISPENSABLE) and (says_closed or _is_switched_off(trace, ending)):
            fault = replace(closed, doubt=Doubt.MAY_BE_MEANT)
        elif says_closed or (ending and ending.remains is Remains.REFUSAL):
            fault = closed if says_closed else fault
            asking = (*trace.journey[:-1], trace.action.with_keys(user=ADMINISTRATOR))
            controls.append(Control(asking, _is_only_closed))
    # No scenario fails by itself on a page that is blank, or holds only a few words.
    is_whole_page = page.status == 200 and page.is_html and not trace.url.startswith(_NOT_HTML)
    yield Suspicion(
        fault, controls, {"assertions": {"contains": ["</html>"]}} if is_whole_page else {}
    )


def _ending(trace: Trace) -> Ending | None:
    return early_ending(trace.page, trace.blame) if trace.page.status == 200 else None


def _is_only_closed(control: Trace) -> Doubt | None:
    works = control.is_sound and control.page.status and not (_trouble(control) or _ending(control))
    return Doubt.MAY_BE_MEANT if works else None


def _is_switched_off(trace: Trace, ending: Ending | None) -> bool:
    if ending:
        return not (ending.is_never_meant or ending.is_in_content)
    # wp_die() and a REST error both answer 500, unless they are given a status.
    return bool(trace.page.records.of(WpDie)) or is_json(trace.page.text)


def _trouble(trace: Trace) -> str | None:
    page = trace.page
    if page.redirect_loop:
        return "redirects for ever"
    if page.status >= 400:
        return f"answers HTTP {page.status}"
    if page.status == 200 and not page.text.strip():
        return "is blank"
    if trace.action.user == ADMINISTRATOR and page.is_login:
        return "sends the administrator to the login page"
    return None
