"""What is done in a browser by both versions, if their scripts may differ."""

import re
from collections.abc import Iterator

from plugincompass.checks.actions.action import Journey
from plugincompass.checks.explore.scripts import Repeating, ways_to
from plugincompass.checks.explore.site_map import Visit
from plugincompass.plugins.bundle import Bundle

_PRINTS_SCRIPT = re.compile(rb"<script|inline_script|localize_script")


def has_other_scripts(old: Bundle, new: Bundle) -> bool:
    def scripts(plugin: Bundle) -> set[bytes]:
        return {
            code
            for name, code in plugin.files.items()
            if name.endswith((".js", ".mjs"))
            or (name.endswith(".php") and _PRINTS_SCRIPT.search(code))
        }

    return scripts(old) != scripts(new)


def uses_of_pages(visits: list[Visit]) -> Iterator[Journey]:
    """For each page that was explored: the same entries and clicks, without those that leave it."""
    for visit in visits:
        staying = [n for n, use in enumerate(visit.trace.uses) if not use.leaves_page]
        if visit.action.explores and staying:
            *_, whole = ways_to(visit, staying[-1], Repeating())
            yield whole
