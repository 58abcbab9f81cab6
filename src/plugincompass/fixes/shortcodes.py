"""A shortcode that prints: make it return."""

from collections.abc import Iterator

from tree_sitter import Node

from plugincompass.findings.fault import Fault
from plugincompass.fixes.editing import Change, Source, source_of
from plugincompass.models.result import RunResult
from plugincompass.plugins.bundle import Bundle
from plugincompass.source.tree import FUNCTIONS, calls, text, within


def return_output(fault: Fault, plugin: Bundle, result: RunResult) -> Iterator[Change]:
    if not (fault.origin.file and fault.origin.file in plugin.files):
        return
    for repair in (_return_the_echo, _buffer):
        source = source_of(plugin, fault.origin.file)
        found = [
            function
            for function in within(source.root, *FUNCTIONS)
            if function.start_point.row < (fault.origin.line or 0) <= _header_end(function) + 1
        ]
        body = found[0].child_by_field_name("body") if len(found) == 1 else None
        if not body or body.type != "compound_statement" or not repair(source, body):
            continue
        if text(returns := found[0].child_by_field_name("return_type")) == "void" and returns:
            source.replace(returns, "string")
        yield source.change()


def _header_end(function: Node) -> int:
    return (function.child_by_field_name("parameters") or function).start_point.row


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
