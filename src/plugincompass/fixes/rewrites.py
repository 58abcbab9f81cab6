"""Rewrite rules and post types that 404: register them, then flush, at activation."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from plugincompass.findings.fault import Fault
from plugincompass.fixes.editing import (
    Change,
    Source,
    main_file_from,
    merged,
    php_sources,
    source_of,
)
from plugincompass.fixes.rule_callbacks import only_registers
from plugincompass.models.result import RunResult
from plugincompass.plugins.bundle import Bundle
from plugincompass.source.plugin_source import PluginSource, Spot
from plugincompass.source.tree import (
    CALLS,
    FUNCTIONS,
    arguments,
    called_name,
    calls,
    enclosing,
    last_part,
    statement_of,
    text,
    within,
)
from plugincompass.source.wordpress import REWRITE_REGISTRARS

_WHY = "// Activation comes after init, so register the rules again before flushing them."
_WHY_LATER = "// The rules are registered once the plugin is active, so flush on the next request."


def flush_at_activation(fault: Fault, plugin: Bundle, result: RunResult) -> Iterator[Change]:
    if any(_WHY_LATER.encode() in content for content in plugin.files.values()):
        return
    sources = php_sources(plugin)
    if any(_WHY.encode() in source.content for source in sources):
        return
    registering = _registering_functions(sources)
    is_nested, is_harmless, whole = False, True, PluginSource(plugin)
    for source in sources:
        for hooking in calls(source.root, "add_action"):
            hook, callback, *_ = (*arguments(hooking), None, None)
            is_early = text(hook).strip("'\"") in ("init", "wp_loaded", "after_setup_theme")
            if callback and is_early and _registers(callback, registering):
                _also_at_activation(source, hooking, callback, plugin)
                is_harmless &= only_registers(whole, Spot(source.name, callback))
                is_nested |= enclosing(hooking, *FUNCTIONS) is not None
    changes = [merged(sources) if is_harmless else {}, _flush_on_next_request(plugin)]
    # Hooks that are added from plugins_loaded do not exist yet during activation.
    loads_late = is_nested and any(b"plugins_loaded" in source.content for source in sources)
    yield from reversed(changes) if loads_late else changes


def _registering_functions(sources: list[Source]) -> set[str]:
    """The functions and methods that register rules, themselves or through others."""
    callees = [
        (
            text(function.child_by_field_name("name")).lower(),
            {called_name(c) for c in within(function, *CALLS)},
        )
        for source in sources
        for function in within(source.root, "function_definition", "method_declaration")
    ]
    names = set(REWRITE_REGISTRARS)
    while more := {name for name, called in callees if called & names} - names:
        names |= more
    return names


def _registers(callback: Node, names: set[str]) -> bool:
    if callback.type in FUNCTIONS:
        return any(called_name(call) in names for call in within(callback, *CALLS))
    named = [text(part) for part in within(callback, "string_content", "name")]
    return bool(named) and last_part(named[-1]).lower() in names


def _also_at_activation(source: Source, hooking: Node, callback: Node, plugin: Bundle) -> None:
    statement, name = statement_of(hooking), text(callback)
    if callback.type in FUNCTIONS or "new " in name:
        # Global scope is shared with every other plugin.
        name = f"${_identifier(plugin)}_rules_{callback.start_point.row + 1}"
        indent = source.indent_at(statement)
        definition = f"{name} = {text(callback)};" + source.lines("\n") + indent
        source.splice(statement.start_byte, statement.start_byte, definition)
        source.replace(callback, name)
    main = main_file_from(source.name, plugin)
    source.insert_after(
        statement,
        f"{_WHY}\nregister_activation_hook( {main}, {' '.join(name.split())} );\n"
        f"register_activation_hook( {main}, function () {{\n\tflush_rewrite_rules();\n}} );",
    )


def _identifier(plugin: Bundle) -> str:
    return re.sub(r"\W|^(?=\d)", "_", plugin.slug)


def flush_flag(plugin: Bundle) -> str:
    """The option that asks the next request for a flush."""
    return f"{_identifier(plugin)}_needs_flush"


def _flush_on_next_request(plugin: Bundle) -> Change:
    main, flag = source_of(plugin, plugin.main_file), f"'{flush_flag(plugin)}'"
    main.insert_at_top(
        f"{_WHY_LATER}\nregister_activation_hook( __FILE__, function () {{\n"
        f"\tupdate_option( {flag}, true );\n}} );\n"
        f"add_action( 'wp_loaded', function () {{\n\tif ( get_option( {flag} ) ) {{\n"
        f"\t\tdelete_option( {flag} );\n\t\tflush_rewrite_rules();\n\t}}\n}} );"
    )
    return main.change()
