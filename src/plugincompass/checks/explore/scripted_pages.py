"""Which pages are worth a browser: those with the plugin's scripts, and something new on them."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from plugincompass.checks.explore.admin_pages import own_roles
from plugincompass.checks.explore.links import is_own_page
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.sample_values import TOKEN
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS

_CONTENT = "#wpbody-content, .entry-content"
_WORDPRESS_MARK = re.compile(r"(wp|is|has|button|notice|nav|form|column|row|screen|dashicons)-")
_HANDLERS = "[onclick], [onchange], [onsubmit], [oninput], [data-wp-on--click]"
_JAVASCRIPT = ("", "module", "text/javascript", "application/javascript")
_SHORTEST_TELLING_LINE = 25


def _own_scripts(visit: Visit, site: SiteMap) -> dict[str, str]:
    """By a name: the files that the page loads, and the inline code that stands in the plugin's PHP."""
    document, plugin = visit.trace.page.document, site.source.plugin
    found = {}
    for node in document.css("script"):
        given, code = node.attributes, node.text()
        if (
            file := (given.get("src") or "")
            .partition(f"/plugins/{plugin.slug}/")[2]
            .partition("?")[0]
        ):
            found[file] = plugin.files.get(file, b"").decode(errors="replace")
        elif (given.get("type") or "").lower() in _JAVASCRIPT and _is_own(code, site):
            found[_without_numbers(code[:200])] = code
    return found


def _handlers(visit: Visit) -> Iterator[str]:
    """To ask for consent takes no browser to judge."""
    content = visit.trace.page.document.css_first(_CONTENT) if is_own_page(visit) else None
    for node in content.css(_HANDLERS) if content else ():
        for name, code in node.attributes.items():
            if name.startswith(("on", "data-wp-on")) and "return confirm(" not in (code or ""):
                yield _without_numbers((code or "").partition("(")[0])


def _without_numbers(text: str) -> str:
    return re.sub(r"[^\W_]*\d[^\W_]*", "", text)


def _is_own(code: str, site: SiteMap) -> bool:
    lines = sorted((line.strip() for line in code.splitlines()), key=len, reverse=True)
    telling = [line for line in lines if _SHORTEST_TELLING_LINE <= len(line) <= 400]
    return any(map(site.is_in_source, telling[:6]))


def is_worth_a_browser(visit: Visit, site: SiteMap) -> bool:
    action, page = visit.action, visit.trace.page
    if not visit.is_page or action.asks or visit.state.pages is not None or page.is_login:
        return False
    users = (ADMINISTRATOR,) if visit.is_admin else (ANONYMOUS, "subscriber", ADMINISTRATOR)
    has_own_role = action.user in own_roles(visit.state, site)
    if not (action.user in users or has_own_role) or "post-new.php" in page.url:
        return False
    scripts, handlers = _own_scripts(visit, site), [*_handlers(visit)]
    if not (scripts or handlers):
        return False
    # The editor takes long to load, and has a check of its own for all but meta boxes.
    if is_block_editor(visit):
        marks = _marks_named(visit, scripts.values(), "#metaboxes .inside")
        return action.check == "meta-boxes" and site.has_new(("in a browser", True), marks)
    is_own, name = is_own_page(visit), visit.leg[0].label
    place = name if is_own else visit.is_admin
    marks = _marks_named(visit, scripts.values(), "#wpbody-content" if visit.is_admin else "body")
    traits = [*scripts, *handlers, *(marks if is_own or action.may_add_fields else ())]
    # Until its scripts have stored something, they may be waiting for a record or a setting.
    if not (site.is_known("stores", name) or visit.state.is_fresh):
        word = TOKEN.search(page.text) if is_own or action.may_add_fields else None
        traits += [f"{word[0]}{visit.state.when}"] if word and not visit.is_admin else []
        traits += ["later"] * site.is_known("asks", name)
    if site.is_known("fetches", name) and action.kind != "link" and not action.detail:
        is_done = site.is_known("stores", name) and not visit.state.is_fresh
        traits.append("later" if is_done else visit.state.when)
    if action.user == visit.state.member:
        return is_own and site.has_new(("in a member's browser", place, visit.state), scripts)
    if has_own_role:
        # It may be refused what it is shown, so the administrator still gets a turn.
        new = [one for one in traits if not site.is_known(("in a browser", place), one)]
        return site.has_new(("in an own role's browser", place), new)
    return site.has_new(("in a browser", place), traits)


def is_block_editor(visit: Visit) -> bool:
    return bool(visit.trace.page.document.css_first("body.block-editor-page"))


def _marks_named(visit: Visit, scripts: Iterable[str], part: str) -> Iterator[str]:
    """The ids and classes of the page's content that these scripts may look for."""
    document, words = visit.trace.page.document, [*map(_words_in, scripts)]
    for node in (node for whole in document.css(part) for node in whole.css("[id], [class]")):
        for mark in (
            node.attributes.get("id") or "",
            *(node.attributes.get("class") or "").split(),
        ):
            is_telling = re.search("[_A-Z-]", mark) and not _WORDPRESS_MARK.match(mark)
            if is_telling and any(mark in some for some in words):
                yield _without_numbers(mark)


@lru_cache(maxsize=64)
def _words_in(script: str) -> frozenset[str]:
    return frozenset(re.findall(r"[\w-]{4,}", script))
