"""Bytes before <?php or after ?>, which are sent ahead of the headers."""

import posixpath
import re
from collections.abc import Iterator

from plugincompass.findings.fault import Fault
from plugincompass.fixes.editing import Change, Source, merged, php_sources
from plugincompass.models.result import RunResult
from plugincompass.plugins.bundle import Bundle
from plugincompass.source.tree import STRINGS, string_value, text, within

# A byte order mark, white space, or the fence of a Markdown block that the code was copied from.
_STRAY = re.compile(r"(\xef\xbb\xbf|[ \t\r\n\0]|```(php)?)*")


def remove_stray_bytes(fault: Fault, plugin: Bundle, result: RunResult) -> Iterator[Change]:
    """PHP names only the first file, so also in those that are sure to load with the plugin."""
    sources = php_sources(plugin, "<?php")
    at_fault = {fault.origin.file, *_always_loaded(plugin, sources)}
    sources = [source for source in sources if source.name in at_fault]
    for source in sources:
        content = source.content.decode("latin-1")
        # In a template, white space is part of the page.
        prints = any(not _STRAY.fullmatch(text(node)) for node in within(source.root, "text"))
        if prints and source.name != fault.origin.file:
            continue
        before, after = content[: content.index("<?")], content.rpartition("?>")[2]
        if before and _STRAY.fullmatch(before):
            source.splice(0, len(before), "")
        closes = any(
            node.end_byte >= len(content) - len(after)
            for node in within(source.root, "php_end_tag", "?>")
        )
        # PHP swallows one newline after the closing tag.
        if closes and _STRAY.fullmatch(after) and after not in ("", "\n", "\r\n"):
            source.splice(len(content) - len(after), len(content), source.lines("\n"))
    change = merged(sources)
    if fault.origin.file in change:
        yield change


def _always_loaded(plugin: Bundle, sources: list[Source]) -> set[str]:
    by_name = {source.name: source for source in sources}
    loaded, ahead = set(), [plugin.main_file]
    while ahead:
        if (name := ahead.pop()) in by_name and name not in loaded:
            loaded.add(name)
            for path in _required_paths(by_name[name]):
                beside = posixpath.normpath(posixpath.join(posixpath.dirname(name), path))
                ahead.append(beside if beside in by_name else path)
    return loaded


def _required_paths(source: Source) -> Iterator[str]:
    """Those that no function or condition holds."""
    for statement in source.root.named_children:
        if statement.type != "expression_statement":
            continue
        if statement.named_children[0].type.startswith(("require_", "include_")):
            parts = [string_value(node) for node in within(statement, *STRINGS)]
            if len(parts) == 1 and parts[0]:
                yield parts[0].lstrip("/")
