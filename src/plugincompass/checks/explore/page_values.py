"""The values that the plugin's pages give to its scripts."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from plugincompass.checks.explore.links import is_own_page
from plugincompass.checks.explore.site_map import SiteMap
from plugincompass.checks.forms.parsing import forms_in, quoted_for_css

_PLAIN_VALUE = re.compile(r"(?![0-9a-f]{10}$)[\w .,:@-]{1,80}")
_TAG = re.compile(r"<\w+\s[^<>]*\bdata-[^<>]*>")
_DATA = re.compile(r"""\bdata-([\w-]+)=(["'])(.*?)\2""")
_LOCALIZED = re.compile(r"^var \w+ = \{.*\};$", re.M)
_MOST_PAGES = 12


def values_in_pages(site: SiteMap, action: str) -> dict[str, str]:
    """By `plain_key`. Only from elements and scripts that bear the plugin's name or prefix."""
    first_words = (re.split(r"[_-]", name)[0] for name in (action, site.source.plugin.slug))
    common = ("get", "save", "add", "load", "delete", "update", "post", "admin", "ajax")
    marks = [action, *(word for word in first_words if len(word) > 2 and word not in common)]
    found: dict[str, str] = {}
    for mark in marks:
        for page in site.pages_holding(mark)[:_MOST_PAGES]:
            for key, value in _pairs(page.trace.page.text, mark):
                if _PLAIN_VALUE.fullmatch(value):
                    found.setdefault(plain_key(key), value)
    return found


def choices_in_pages(site: SiteMap, name: str) -> list[str]:
    """What a list of this name offers on the plugin's own pages, inside a form or not."""
    named = f"[name={quoted_for_css(name)}]"
    for page in filter(is_own_page, site.pages_holding(name)[:_MOST_PAGES]):
        nodes = page.trace.page.document.css(f"select{named} option, input[type=radio]{named}")
        if choices := [value for node in nodes if (value := node.attributes.get("value"))]:
            return choices
    return []


def is_trap_for_robots(site: SiteMap, name: str) -> bool:
    """Whether a visitor's form has a text field of this name that nobody can see."""
    pages = (visit.trace.page for visit in site.pages_holding(name) if not visit.is_admin)
    for form in (
        form for page in islice(pages, _MOST_PAGES) for form in forms_in(page.text, page.url)
    ):
        is_shown = not all(controls[0].is_concealed for controls in form.fields.values())
        for control in form.fields.get(name, [])[:1] if is_shown else ():
            if control.is_concealed and not (control.options or "required" in control.attributes):
                return True
    return False


def plain_key(name: str) -> str:
    """data-post-id, postId and post_id are one key."""
    return re.sub(r"[_-]", "", name).lower()


@lru_cache(maxsize=4 * _MOST_PAGES)
def _tags_and_scripts(page: str) -> tuple[list[str], list[str]]:
    return _TAG.findall(page), _LOCALIZED.findall(page)


def _pairs(page: str, mark: str) -> Iterator[tuple[str, str]]:
    tags, scripts = _tags_and_scripts(page)
    for tag in tags:
        if mark in tag:
            yield from ((key, html.unescape(value)) for key, _, value in _DATA.findall(tag))
    for script in scripts:
        if mark in script:
            yield from re.findall(r'"(\w+)":"([^"\\]*)"', script)
