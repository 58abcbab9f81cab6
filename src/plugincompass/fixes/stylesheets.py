"""A stylesheet that never loads, where a test failed for want of it: enqueue it with its markup."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from plugincompass.findings.fault import Fault
from plugincompass.fixes.editing import Change, Source, main_file_from, merged, php_sources
from plugincompass.models.result import RunResult
from plugincompass.plugins.bundle import Bundle
from plugincompass.source import tree

# WordPress's own, which a plugin prints in many places that the stylesheet is not for.
_COMMON = {".wrap", ".notice", ".button", ".button-primary", ".description", ".form-table"}
_ATTRIBUTE = re.compile(r"""\b(class|id)\s*=\s*\\?["']([^"'<>\\]*)""")


def enqueue_stylesheet(fault: Fault, plugin: Bundle, result: RunResult) -> Iterator[Change]:
    sheet = fault.subject
    base = sheet.rpartition("/")[2]
    registered = _registered_handle(plugin, base)
    handle = registered or f"{plugin.slug}-{base.removesuffix('.css')}"
    tests = result.test_results
    is_missed = any(
        step.status == "failed"
        and (step.type == "visual" or any(name in str(step.assertions) for name in (base, handle)))
        for step in (*tests.cli_tests.results, *tests.visual_tests.results)
    )
    if not is_missed:
        return
    names, start = styled_names(plugin, sheet), f"wp_enqueue_style( {tree.php_string(handle)}"
    # The plugin's own registration has the dependencies, but may never run.
    for with_url in (False, True) if registered else (True,):
        sources = php_sources(plugin)
        for source in sources:
            url = f"plugins_url( {tree.php_string(sheet)}, {main_file_from(source.name, plugin)} )"
            rest = f", {url}, array(), {tree.php_string(plugin.version)}" if with_url else ""
            for markup in _markup_with(names, source):
                if start not in tree.text(tree.enclosing(markup, *tree.FUNCTIONS) or source.root):
                    _enqueue_at(source, markup, f"{start}{rest} )")
        yield merged(sources)


def styled_names(plugin: Bundle, sheet: str) -> set[str]:
    """The classes and ids that its selectors name, as .name and #name."""
    css = re.sub(r"(?s)/\*.*?\*/", "", plugin.files.get(sheet, b"").decode("latin-1"))
    selectors = " ".join(re.split(r"[;}]", part)[-1] for part in css.split("{")[:-1])
    return set(re.findall(r"[.#][A-Za-z_][\w-]*", selectors)) - _COMMON


def _markup_with(names: set[str], source: Source) -> Iterator[Node]:
    """The first in each block of code, unless a block around it has had one."""
    covered: list[Node] = []
    for node in tree.find_all(source.root, "text", *tree.STRINGS):
        found = {
            ("." if attribute == "class" else "#") + name
            for attribute, value in _ATTRIBUTE.findall(tree.text(node))
            for name in value.split()
        }
        function = tree.enclosing(node, *tree.FUNCTIONS)
        # A string outside any function is made on loading, for every page.
        if not (found & names and (function or node.type == "text")):
            continue
        is_arrow = function and function.type == "arrow_function"
        block = function if is_arrow else tree.statement_of(node).parent
        if block and not any(b.start_byte <= node.start_byte < b.end_byte for b in covered):
            covered.append(block)
            yield node


def _enqueue_at(source: Source, markup: Node, call: str) -> None:
    function = tree.enclosing(markup, *tree.FUNCTIONS)
    if markup.type == "text":
        source.splice(markup.start_byte, markup.start_byte, f"<?php {call}; ?>")
    elif function and function.type == "arrow_function":
        # It has room for one expression, and the call gives null.
        body = function.child_by_field_name("body") or markup
        source.replace(body, f"{call} ?? ( {tree.text(body)} )")
    else:
        source.insert_before(tree.statement_of(markup), f"{call};")


def _registered_handle(plugin: Bundle, base: str) -> str | None:
    for source in php_sources(plugin, base):
        for call in tree.calls(source.root, "wp_register_style", "wp_enqueue_style"):
            if base in tree.text(call) and (handle := tree.string_value(tree.argument(call, 0))):
                return handle
    return None
