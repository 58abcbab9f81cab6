"""A guard around one use of WooCommerce. Where WooCommerce is loaded it changes nothing."""

from collections.abc import Iterator

from tree_sitter import Node

from plugincompass.findings.fault import Fault
from plugincompass.findings.php_messages import Cause
from plugincompass.fixes.editing import Change, Source, source_of
from plugincompass.plugins.bundle import Bundle
from plugincompass.source import tree
from plugincompass.source.plugin_source import PluginSource

_NOTHING = {"array": "array()", "iterable": "array()", "bool": "false", "int": "0", "float": "0"}
_PRINTING = ("echo_statement", "text", "print_intrinsic")


def guard_use(fault: Fault, plugin: Bundle) -> Iterator[Change]:
    file, php = fault.origin.file, fault.php
    if not (php and file and file in plugin.files):
        return
    whole, name = PluginSource(plugin), php.short_name
    # One of the plugin's own that only looks like WooCommerce's.
    if any(whole.declarations(name, "function_definition", *tree.CLASSES)):
        return
    asking = "function_exists" if php.cause is Cause.UNDEFINED_FUNCTION else "class_exists"
    exists = f"{asking}( {tree.php_string(name)} )"
    for guard in (_skip_statement, _return_early, _skip_expression):
        source = source_of(plugin, file)
        uses = [
            node
            for node in tree.within(source.root, "name")
            if tree.text(node) == name and _is_on_line(node, fault.origin.line)
        ]
        scope = tree.enclosing(uses[0], *tree.FUNCTIONS) if uses else None
        if not uses or exists in tree.text(scope or source.root):
            return
        if guard(source, _whole_use(uses[0]), exists, whole):
            yield source.change()


def _is_on_line(name: Node, line: int | None) -> bool:
    """PHP gives a class's first line for a parent that is named further down."""
    heading = tree.enclosing(name, "base_clause")
    first = heading.parent if heading and heading.parent else name
    return tree.line_of(first) <= (line or 0) <= tree.line_of(name)


def _whole_use(name: Node) -> Node:
    """With what is asked of its result, as in WC()->cart->get_total()."""
    use = name.parent if name.parent and name.parent.type == "qualified_name" else name
    use = use.parent or use
    while (parent := use.parent) and parent.named_children[0] == use:
        if not parent.type.startswith(("member_", "nullsafe_", "subscript_", "parenthesized_")):
            break
        use = parent
    while use.type == "parenthesized_expression":
        use = use.named_children[0]
    return use


def _is_certain(use: Node) -> bool:
    """Whether its statement cannot run without it, and so has never worked without WooCommerce."""
    node, statement = use, tree.statement_of(use)
    while (parent := node.parent) and node != statement:
        operator = tree.text(parent.child_by_field_name("operator")).lower()
        chooses = operator in ("&&", "||", "??", "??=", "and", "or") or parent.type.startswith(
            ("conditional_", "match_", "nullsafe_", "arrow_", "else_", "if_", "while_", "for")
        )
        if chooses and (
            parent.type.startswith(("arrow_", "else_")) or parent.named_children[0] != node
        ):
            return False
        node = parent
    return True


def _is_question(use: Node) -> bool:
    return use.type == "function_call_expression" and tree.called_name(use).startswith("is_")


def _skip_statement(source: Source, use: Node, exists: str, whole: PluginSource) -> bool:
    statement = tree.statement_of(use)
    is_plain = statement.type in ("expression_statement", "echo_statement")
    assigns = any(
        tree.within(statement, "assignment_expression", "augmented_assignment_expression")
    )
    if assigns or _is_question(use) or not (is_plain and _is_certain(use)):
        return False
    if not tree.text(statement).endswith(";"):
        return False
    code = source.lines(f"if ( {exists} ) {{\n\tCODE\n}}", source.indent_at(statement))
    source.replace(statement, code.replace("CODE", tree.text(statement)))
    return True


def _return_early(source: Source, use: Node, exists: str, whole: PluginSource) -> bool:
    function, statement = tree.enclosing(use, *tree.FUNCTIONS), tree.statement_of(use)
    if not function or _is_question(use) or not _is_certain(use):
        return False
    # Markup or a buffer that it has opened would stay open.
    opened = [*tree.within(function, *_PRINTING), *tree.calls(function, "ob_start", "printf")]
    if any(node.start_byte <= statement.start_byte for node in opened):
        return False
    value = _value_for_nothing(function, whole)
    source.insert_before(statement, f"if ( ! {exists} ) {{\n\t{f'return {value}'.strip()};\n}}")
    return True


def _value_for_nothing(function: Node, whole: PluginSource) -> str:
    exits = tree.within(function, "return_statement", stop_at=(*tree.FUNCTIONS, *tree.CLASSES))
    if not any(exit.named_children for exit in exits):
        return ""
    hooking = function.parent and tree.enclosing(function, *tree.CALLS)
    is_filter = (hooking and tree.called_name(hooking) == "add_filter") or any(
        whole.calls_naming(tree.name_of(function), "add_filter")
    )
    parameters = function.child_by_field_name("parameters") or function
    if is_filter and (first := next(tree.within(parameters, "variable_name"), None)):
        return tree.text(first)
    declared = tree.text(function.child_by_field_name("return_type"))
    return "null" if declared.startswith("?") else _NOTHING.get(declared, "''")


def _skip_expression(source: Source, use: Node, exists: str, whole: PluginSource) -> bool:
    if not use.type.endswith("_expression"):
        return False
    code = tree.text(use)
    guarded = f"{exists} && {code}" if _is_question(use) else f"{exists} ? {code} : null"
    source.replace(use, f"( {guarded} )")
    return True
