"""Stylesheets that the plugin ships and no page names."""

import posixpath
import re

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.registry import EVERYTHING, check
from plugincompass.findings import types
from plugincompass.findings.fault import Fault, Origin

_NOT_MEANT_TO_LOAD = re.compile(
    r"(^|/)(vendor|node_modules|tests?|docs?|src|lib)/|rtl\.(min\.)?css$"
)
# In a larger plugin most stylesheets belong to screens that the audit never reaches.
_FEW_STYLESHEETS = 6


@check("stylesheets", "behaviour", after=(EVERYTHING,), seconds=5)
async def stylesheets(session: AuditSession) -> None:
    """Looks for stylesheets that no page loaded, in a plugin that ships six or fewer."""
    seen, files = (session.observed, session.audit.observed_in_scenarios), session.plugin.files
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
            session.report(Fault(types.STYLESHEET_NEVER_LOADED, origin, message, subject=name))


def _stem(name: str) -> str:
    return posixpath.normpath(name).removesuffix(".css").removesuffix(".min")
