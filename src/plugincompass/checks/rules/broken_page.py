"""A page of the plugin's that breaks off, redirects for ever, or is refused to its own menu link.

The plugin's own exit or redirect is in the trace, so it needs no control. That of a refused page is
the menu, which an earlier step may have taken the page out of.
"""

import re
from collections.abc import Iterator

from plugincompass.checks.actions.action import scenario
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.html import visible_text
from plugincompass.checks.rules.endings import Remains, early_ending, stopped_at
from plugincompass.checks.rules.locating import of_callback
from plugincompass.checks.rules.rule import Control, Suspicion, disproved_if, last_changed, rule
from plugincompass.findings import types
from plugincompass.findings.fault import Fault
from plugincompass.findings.records import Redirect, WpDie


@rule()
def broken_page(trace: Trace) -> Iterator[Suspicion]:
    action, page, blame = trace.action, trace.page, trace.blame
    if action.kind not in ("page", "own page", "content", "link", "form") or not trace.is_sound:
        return
    senders = (blame.of_stack(redirect.stack).source for redirect in page.records.of(Redirect))
    ending = early_ending(page, blame) if page.status == 200 else None
    if page.redirect_loop and "plugin" in senders:
        message = f"The {action.label} redirects for ever, at {blame.shorten_url(page.url)}."
        origin = stopped_at(page.records, blame, Redirect)
        yield Suspicion(Fault(types.PAGE_FAILED, origin, message, doubt=action.doubt))
    elif action.kind == "own page" and action.check == "admin-pages" and page.status >= 400:
        message = f"The {action.label} answers HTTP {page.status}. {visible_text(page.text)[:200]}"
        hint = "Check the capability and slug that it is registered with."
        origin = of_callback(blame, action.callback)
        dashboard = scenario("endpoint", action.user, url="/wp-admin/")
        link = trace.url.rpartition("page=")[2].partition("&")[0]
        is_unlisted = disproved_if(
            lambda menu: not re.search(rf"page={re.escape(link)}[&'\"]", menu.page.text)
        )
        control = Control(last_changed(trace.journey, scenario=dashboard), is_unlisted)
        fault = Fault(types.PAGE_FAILED, origin, message, hint, action.label)
        yield Suspicion(fault, [control] if trace.previous else [])
    elif ending and action.kind in ("own page", "content"):
        # It may refuse its own content with wp_die(), or in words.
        is_refused = page.records.of(WpDie) and ending.remains is not Remains.DUMP
        if not is_refused and (ending.is_never_meant or ending.remains is Remains.NOTHING):
            fault = ending.fault(f"The {action.label}", page)
            yield Suspicion(fault, proof={"assertions": {"contains": ["</html>"]}})
