"""A shortcode or block that prints: make it return."""

from collections.abc import Iterator

from tree_sitter import Node

from plugincompass.findings import types
from plugincompass.findings.fault import Fault
from plugincompass.fixes.editing import Change, Source, merged, php_sources, source_of
from plugincompass.fixes.shortcode_wrapper import wrap_callback
from plugincompass.models.result import RunResult
from plugincompass.plugins.bundle import Bundle
from plugincompass.source.plugin_source import PluginSource
from plugincompass.source.tree import (
    FUNCTIONS,
    argument,
    calls,
    enclosing,
    last_part,
    name_of,
    string_value,
    text,
    within,
)


def return_output(fault: Fault, plugin: Bundle, result: RunResult) -> Iterator[Change]:
    """A function with a name may have other callers, a theme among them, so it is left as it is."""
    if not ((file := fault.origin.file) and file in plugin.files):
        return
    whole = PluginSource(plugin)
    function = whole.function_at(file, fault.origin.line or 0)
    if function and _is_inline(function):
        yield from _edit_function(plugin, file, function)
        return
    sources = php_sources(plugin)
    found = _registrations(fault, sources, function)
    for source, callback in found:
        wrap_callback(source, callback, function)
    yield merged(sources)
    # A loader of the plugin's own registers it. Its name is then written there and nowhere else.
    name = name_of(function) if function and not found else ""
    if function and name and len([*whole.identifiers(name), *whole.strings(name)]) <= 2:
        yield from _edit_function(plugin, file, function)


def _is_inline(function: Node) -> bool:
    holder = function.parent.type if function.parent else ""
    is_closure = function.type == "anonymous_function"
    return is_closure and holder in ("argument", "array_element_initializer")


def _registrations(
    fault: Fault, sources: list[Source], function: Node | None
) -> list[tuple[Source, Node]]:
    """Those of the fault's tag, or else those that name its function."""
    listing = _block_callbacks if fault.type is types.BLOCK_ECHOES else _shortcode_callbacks
    every = [(source, *found) for source in sources for found in listing(source)]
    tagged = {(source.name, text(node)) for source, tag, node in every if tag == fault.subject}
    if tagged:
        # With its aliases, which have the same fault.
        return [(source, node) for source, _, node in every if (source.name, text(node)) in tagged]
    named = [(s, node) for s, _, node in every if function and _names(node, function)]
    return [(source, node) for source, node in named if source.name == fault.origin.file] or named


def _names(callback: Node, function: Node) -> bool:
    words = (last_part(text(node)) for node in within(callback, "string_content", "name"))
    return callback == function or name_of(function) in words


def _shortcode_callbacks(source: Source) -> Iterator[tuple[str | None, Node]]:
    for call in calls(source.root, "add_shortcode") if b"add_shortcode" in source.content else ():
        if callback := argument(call, 1):
            yield string_value(argument(call, 0)), callback


def _block_callbacks(source: Source) -> Iterator[tuple[str | None, Node]]:
    if b"render_callback" not in source.content:
        return
    for entry in within(source.root, "array_element_initializer"):
        key, value = entry.named_children[0], entry.named_children[-1]
        if key != value and string_value(key) == "render_callback":
            call = enclosing(entry, "function_call_expression")
            yield string_value(argument(call, 0)) if call else None, value


def _edit_function(plugin: Bundle, file: str, function: Node) -> Iterator[Change]:
    body = function.child_by_field_name("body")
    for repair in (_return_the_echo, _buffer):
        source = source_of(plugin, file)
        if not body or body.type != "compound_statement" or not repair(source, body):
            continue
        if text(returns := function.child_by_field_name("return_type")) == "void" and returns:
            source.replace(returns, "string")
        yield source.change()


def _statements(body: Node) -> list[Node]:
    return [node for node in body.named_children if node.type != "comment"]


def _return_the_echo(source: Source, body: Node) -> bool:
    """The plain case: it builds its HTML, and echoes it as its last act."""
    last = (_statements(body) or [body])[-1]
    printing = [
        *within(
            body,
            "echo_statement",
            "text",
            "print_intrinsic",
            "include_expression",
            "require_expression",
        )
    ]
    is_only_output = printing == [last] and not calls(body, "printf", "_e", "esc_html_e")
    if last.type != "echo_statement" or last.named_children[-1].type == "sequence_expression":
        return False
    if not (is_only_output or calls(last, "ob_get_clean")):
        return False
    source.replace(last.children[0], "return")
    return True


def _buffer(source: Source, body: Node) -> bool:
    statements = _statements(body)
    if not statements or calls(
        body, "ob_get_clean", "ob_get_contents", "ob_end_clean", "ob_end_flush"
    ):
        return False
    if not any(within(body, "echo_statement", "text", "print_intrinsic", "expression_statement")):
        return False
    opening, closing = body.children[0], body.children[-1]
    outer = source.indent_at(body)
    started = calls(body, "ob_start")
    if not started:
        source.splice(opening.end_byte, opening.end_byte, source.lines("\n\tob_start();", outer))
    for exit in within(body, "return_statement", stop_at=(*FUNCTIONS, "class_declaration")):
        if not started or exit.start_byte > started[0].start_byte:
            value = next((text(node) for node in exit.named_children if node.type != "comment"), "")
            source.replace(exit, f"return ob_get_clean(){f' . ( {value} )' if value else ''};")
    if statements[-1].type != "return_statement":
        end = len(source.content[: closing.start_byte].rstrip())
        source.splice(end, end, source.lines("\n\treturn ob_get_clean();", outer))
    return True
