"""Stylesheets that the plugin ships and no page names."""

import posixpath
import re

from plugincompass.checks.inspections.session import AuditSession, inspection
from plugincompass.findings import types
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.policy import Doubt
from plugincompass.source import tree
from plugincompass.source.plugin_source import PluginSource, Spot

_NOT_MEANT_TO_LOAD = re.compile(
    r"(^|/)(vendor|node_modules|tests?|docs?|src|lib)/|rtl\.(min\.)?css$"
)
# In a larger plugin most stylesheets belong to screens that the audit never reaches.
_FEW_STYLESHEETS = 6
_MAY_ENQUEUE = re.compile("style|block|enqueue")


@inspection("stylesheets", "behaviour", "last")
async def stylesheets(session: AuditSession) -> None:
    """Looks for stylesheets that no page loaded, in a plugin that ships six or fewer."""
    seen, files = (
        (session.audit.site_map.observed, session.observed, session.audit.observed_in_scenarios),
        session.plugin.files,
    )
    # A plugin that stops early has had no chance to load them.
    if any(observed.has_crashed for observed in seen):
        session.log.is_complete = False
        return
    stems = {_stem(name) for observed in seen for name in observed.loaded_assets}
    sheets = [
        name for name in files if name.endswith(".css") and not _NOT_MEANT_TO_LOAD.search(name)
    ]
    if len({_stem(name) for name in sheets}) > _FEW_STYLESHEETS:
        return
    indirect = b"".join(
        text for name, text in files.items() if name.endswith((".css", "block.json"))
    )
    for name in sorted(sheets, key=len):
        base = name.rpartition("/")[2]
        if _stem(name) not in stems and base.encode() not in indirect and files[name].strip():
            stems.add(_stem(name))
            origin = session.blame.of_text(base) or Origin("plugin", name)
            message = f"{name} did not load on any page that was tried."
            fault = Fault(types.STYLESHEET_NEVER_LOADED, origin, message, subject=name)
            fault.doubt = (
                Doubt.NOTHING_TO_CHANGE if _may_load_elsewhere(name, session.source) else None
            )
            session.report(fault)


def _may_load_elsewhere(sheet: str, source: PluginSource) -> bool:
    """Whether some code would load it, under a setting or on a page that no step opened."""
    stem = posixpath.basename(_stem(sheet))
    scripts = (
        text for name, text in source.plugin.files.items() if name.endswith((".js", ".json"))
    )
    if any(f"{stem}.".encode() in text for text in scripts):
        return True
    mentions = [
        spot for spot in source.nodes_holding(".css") if _may_name(tree.text(spot.node), stem)
    ]
    return any(_is_put_to_use(mention, source) for mention in mentions)


def _may_name(string: str, stem: str) -> bool:
    """A string that is only the ending completes a name that is put together."""
    base = posixpath.basename(string.partition(".css")[0]).removesuffix(".min")
    return base in ("", stem) or "%" in base or base.startswith(("-", "_")) or stem in string


def _is_put_to_use(mention: Spot, source: PluginSource) -> bool:
    function = tree.enclosing(mention.node, *tree.FUNCTIONS)
    if function and (name := tree.name_of(function)) and not name.startswith("__"):
        # A function that nothing calls or hooks.
        is_named = any(source.strings(name)) or len(list(source.identifiers(name))) > 1
        if not is_named and function.type == "function_definition":
            return False
    calls = tree.calls(tree.statement_of(mention.node), "wp_register_style")
    handle = tree.string_value(tree.argument(calls[0], 0)) if calls else None
    if not handle:
        return True
    users = (tree.enclosing(spot.node, *tree.CALLS) for spot in source.strings(handle))
    # The handle is often the text domain as well.
    return any(
        not call or _MAY_ENQUEUE.search(tree.called_name(call))
        for call in users
        if call != calls[0]
    )


def _stem(name: str) -> str:
    return posixpath.normpath(name).removesuffix(".css").removesuffix(".min")
