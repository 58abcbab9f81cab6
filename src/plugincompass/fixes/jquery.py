"""`$` in a script, where WordPress's jQuery does not define it."""

import re
from collections.abc import Iterator

from plugincompass.findings.fault import Fault, ScriptError
from plugincompass.fixes.editing import Change, merged, php_sources, source_of
from plugincompass.models.result import RunResult
from plugincompass.plugins.bundle import Bundle
from plugincompass.source.tree import arguments, calls, text, within

_OPENING = "( function ( $ ) {"


def wrap_jquery(fault: Fault, plugin: Bundle, result: RunResult) -> Iterator[Change]:
    name = fault.origin.file or ""
    lacks_dollar = isinstance(fault.details, ScriptError) and fault.details.lacks_dollar
    if not (lacks_dollar and name.endswith(".js") and name in plugin.files):
        return
    script = source_of(plugin, name)
    dollars = [node for node in within(script.root, "identifier") if text(node) == "$"]
    if _OPENING.encode() in script.content[:100] or not dollars:
        return
    if any(re.search("declaration|import|export", node.type) for node in script.root.children):
        # A wrapper would hide the script's globals from other scripts and from onclick attributes.
        if any(node.parent and node.parent.child_by_field_name("name") == node for node in dollars):
            return
        for node in dollars:
            script.replace(node, "jQuery")
    else:
        start = 3 if script.content.startswith(b"\xef\xbb\xbf") else 0
        end = len(script.content.rstrip())
        script.splice(start, start, script.lines(f"{_OPENING}\n"))
        script.splice(end, end, script.lines("\n} )( jQuery );"))
    if change := script.change():
        yield change | _depend_on_jquery(plugin, name.rpartition("/")[2])


def _depend_on_jquery(plugin: Bundle, base: str) -> Change:
    sources = php_sources(plugin, base)
    for source in sources:
        for call in calls(source.root, "wp_enqueue_script", "wp_register_script"):
            given = arguments(call)
            if len(given) < 2 or base not in text(given[1]):
                continue
            if len(given) == 2:
                source.splice(given[1].end_byte, given[1].end_byte, ", array( 'jquery' )")
            elif "".join(text(given[2]).split()) in ("array()", "[]", "false", "null", "''"):
                source.replace(given[2], "array( 'jquery' )")
    return merged(sources)
