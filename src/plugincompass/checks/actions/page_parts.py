"""The part of a page that is the plugin's, and what to show of a page that failed a check."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from selectolax.lexbor import LexborHTMLParser

from plugincompass.checks.html import visible_text
from plugincompass.checks.site.request import Page

_CONTENT = ("#wpbody-content", "body#error-page", ".entry-content", "main", "body")
_AROUND_ADMIN_PAGES = "#screen-meta, #screen-meta-links, #wpbody-content > .clear, script, style"


def own_part(html: str, *, without: str = "") -> str:
    """Without the theme's frame, or wp-admin's."""
    document = LexborHTMLParser(html)
    for selector in filter(None, (_AROUND_ADMIN_PAGES, without)):
        while node := document.css_first(selector):
            node.decompose()
    # A list of posts has several.
    matches = (document.css(selector) for selector in _CONTENT)
    part = next((found[0] for found in matches if len(found) == 1), None)
    return "".join(child.html or "" for child in part.iter(include_text=True)) if part else html


def nearest_text(wanted: str, text: str) -> str | None:
    words, count = text.split()[:5000], len(wanted.split())
    runs = (" ".join(words[at : at + count]) for at in range(len(words)))
    return next(iter(get_close_matches(wanted[:200], list(runs), n=1, cutoff=0.7)), None)


def evidence_of(page: Page, part: str | None, wanted: Sequence[str], site_url: str) -> str:
    hops = [
        f"{one.status} {one.url.removeprefix(site_url) or '/'}" for one in (*page.earlier, page)
    ]
    lines = [f"Redirects: {' -> '.join(hops)}" if page.earlier else f"Page: {hops[0]}"]
    shown = visible_text(page.text)
    near = (nearest_text(text, shown) for text in wanted[:3] if text not in shown)
    lines += [f"Nearest text: {text}" for text in near if text]
    markup = own_part(page.text) if part is None else part
    lines += [re.sub(r"\s+", " ", line).strip() for line in markup.splitlines() if line.strip()]
    return "\n".join(lines)
