"""Script files that a page loads, and that no browser could run."""

import posixpath
from urllib.parse import unquote

from plugincompass.checks.inspections.session import AuditSession, inspection
from plugincompass.findings import types
from plugincompass.findings.browser_errors import syntax_hint
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.inline_code import SYNTAX_ERROR
from plugincompass.source.script_parser import Script, syntax_errors

_JAVASCRIPT = ("", "module", "text/javascript", "application/javascript")


@inspection("script-syntax", "behaviour", "last", reads_pages=True)
async def script_syntax(session: AuditSession) -> None:
    """Parses each of the plugin's script files that a page loads. It needs no browser."""
    plugin, scripts = session.plugin, {}
    for visit in session.audit.site_map.visits:
        for tag in visit.trace.page.document.css("script[src]") if visit.is_page else ():
            path = unquote((tag.attributes["src"] or "").partition("?")[0])
            name = posixpath.normpath(path).partition(f"/wp-content/plugins/{plugin.slug}/")[2]
            kind = (tag.attributes.get("type") or "").lower()
            if name in plugin.files and name.endswith((".js", ".mjs")) and kind in _JAVASCRIPT:
                scripts[name] = Script(plugin.files[name], kind == "module")
    for name, (words, line) in (await syntax_errors(scripts) if scripts else {}).items():
        message = f"{name} is loaded, and has a {SYNTAX_ERROR}: {words[:200]}"
        origin = Origin("plugin", name, line)
        session.report(Fault(types.JS_EXCEPTION, origin, message, syntax_hint(words), SYNTAX_ERROR))
