"""The names of ajax and admin-post actions."""

import re

from plugincompass.checks.inventory import Survey
from plugincompass.plugins.bundle import Bundle

_HOOK = re.compile(r"(?:wp_ajax|admin_post)_(?:nopriv_)?(.+)")


def action_of(hook: str) -> str | None:
    found = _HOOK.fullmatch(hook)
    return found[1] if found else None


def is_abandoned(hook: str, survey: Survey, plugin: Bundle) -> bool:
    """Whether no script or form names this action, in a plugin whose others are named."""
    if not (action := action_of(hook)) or _is_named(action, plugin):
        return False
    return any(_is_named(other, plugin) for other in filter(None, map(action_of, survey.hooks)))


def _is_named(action: str, plugin: Bundle) -> bool:
    name = action.encode(errors="replace")
    alone = re.compile(re.escape(name) + rb"(?![\w(-])")
    return any(
        not text[found.start() - 1 : found.start()].replace(b"_", b"a").isalnum()
        for file, text in plugin.files.items()
        if file.endswith((".php", ".js", ".html")) and name in text
        for found in alone.finditer(text)
    )
