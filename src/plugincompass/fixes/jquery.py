"""`$` in a script, where WordPress's jQuery does not define it."""

from collections.abc import Iterator

from tree_sitter import Node

from plugincompass.findings.fault import Fault, ScriptError
from plugincompass.fixes.editing import Change, merged, php_sources, source_of
from plugincompass.models.result import RunResult
from plugincompass.plugins.bundle import Bundle
from plugincompass.source.tree import arguments, calls, enclosing, text, within

_FUNCTIONS = (
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "arrow_function",
    "method_definition",
)


def name_jquery(fault: Fault, plugin: Bundle, result: RunResult) -> Iterator[Change]:
    """A wrapper would hide the script's globals from other scripts and from onclick attributes."""
    name = fault.origin.file or ""
    lacks_dollar = isinstance(fault.details, ScriptError) and fault.details.lacks_dollar
    if not (lacks_dollar and name.endswith(".js") and name in plugin.files):
        return
    script = source_of(plugin, name)
    names = within(script.root, "identifier", "shorthand_property_identifier_pattern")
    dollars = [node for node in names if text(node) == "$"]
    # Inside these, $ is the script's own.
    scopes = [enclosing(node, *_FUNCTIONS) or script.root for node in dollars if _is_bound(node)]
    for node in dollars:
        if not any(scope.start_byte <= node.start_byte < scope.end_byte for scope in scopes):
            script.replace(node, "jQuery")
    if change := script.change():
        yield change | _depend_on_jquery(plugin, name.rpartition("/")[2])


def _is_bound(dollar: Node) -> bool:
    parent = dollar.parent or dollar
    if parent.type.startswith(("formal_parameters", "import_", "array_pattern", "object_pattern")):
        return True
    fields = ("name", "parameter", *(("left",) if parent.type.startswith("assignment_") else ()))
    return any(parent.child_by_field_name(field) == dollar for field in fields)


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
