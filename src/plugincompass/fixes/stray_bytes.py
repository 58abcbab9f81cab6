"""Bytes before <?php or after ?>, which are sent ahead of the headers."""

import re
from collections.abc import Iterator

from plugincompass.findings.fault import Fault
from plugincompass.fixes.editing import Change, merged, php_sources
from plugincompass.models.result import RunResult
from plugincompass.plugins.bundle import Bundle
from plugincompass.source.tree import text, within

# A byte order mark, white space, or the fence of a Markdown block that the code was copied from.
_STRAY = re.compile(r"(\xef\xbb\xbf|[ \t\r\n\0]|```(php)?)*")


def remove_stray_bytes(fault: Fault, plugin: Bundle, result: RunResult) -> Iterator[Change]:
    """In every file at once, since PHP names only the first."""
    sources = php_sources(plugin, "<?php")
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
