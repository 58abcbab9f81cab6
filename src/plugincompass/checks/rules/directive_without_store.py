"""A control whose Interactivity directive names a store that no script defines. Nothing is thrown.

It needs no control, since it counts only where each of the plugin's stores is named by a literal.
"""

import re
from collections.abc import Iterator

from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType

STORE_MISSING = FindingType(
    "store_missing",
    "behaviour",
    "error",
    "A control's Interactivity directive names a store that none of the plugin's scripts defines.",
    "Give store() the same name as data-wp-interactive.",
    example='<div data-wp-interactive="dish-scaler"> // But view.js calls store( "dishScaler" ).',
)
# A bundler writes the call as (0,api.store)(...).
_STORE = re.compile(rb"""\bstore\)?\(\s*(?:(["'])([\w/-]+)\1\s*[,)])?""")
_ACTION = re.compile(r'data-wp-on--[\w-]+="actions\.')
_OTHERS_STORES = ("core/", "woocommerce")


@rule()
def directive_without_store(trace: Trace) -> Iterator[Suspicion]:
    if trace.action.kind != "content" or "data-wp-on--" not in trace.page.text:
        return
    files = trace.source.plugin.files.values()
    scripts = [content for content in files if b"@wordpress/interactivity" in content]
    stores = {name.decode() for script in scripts for _, name in _STORE.findall(script)}
    if not stores or "" in stores:
        return
    for region in trace.page.document.css("[data-wp-interactive]"):
        name, markup = region.attributes.get("data-wp-interactive") or "", region.html or ""
        # A region within it has a store of its own.
        has_action = markup.count("data-wp-interactive") == 1 and _ACTION.search(markup)
        # A minified script calls store() by another name.
        quoted = re.compile(rb"""\(\s*["'`]%b["'`]""" % re.escape(name.encode(errors="replace")))
        if not has_action or any(map(quoted.search, scripts)) or name.startswith(_OTHERS_STORES):
            continue
        if origin := trace.blame.of_text(f'data-wp-interactive="{name}"'):
            message = f"The {trace.action.label} uses the store {name}, but the plugin's scripts "
            message += f"define only {', '.join(sorted(stores))}."
            yield Suspicion(Fault(STORE_MISSING, origin, message, subject=name))
