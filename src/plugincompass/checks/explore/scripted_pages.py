"""Which pages are worth a browser: those with the plugin's scripts, and something new on them."""

import re
from collections.abc import Iterator

from plugincompass.checks.explore.links import is_own_page
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.sample_values import TOKEN
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS

_CONTROLS = "button, input, select, textarea, a[href^='#'], a[class], [onclick], [data-id]"
_HANDLERS = "[onclick], [onchange], [onsubmit], [oninput], [href^='javascript:']"
_JAVASCRIPT = ("", "module", "text/javascript", "application/javascript")
_SHORTEST_TELLING_LINE = 25


def own_scripts(visit: Visit, site: SiteMap) -> set[str]:
    """The files that the page loads, and the inline code that stands in the plugin's PHP."""
    document, folder = visit.trace.page.document, f"/plugins/{site.source.plugin.slug}/"
    found = set()
    for node in document.css("script"):
        given, code = node.attributes, node.text()
        if folder in (address := given.get("src") or ""):
            found.add(address.partition(folder)[2].partition("?")[0])
        elif (given.get("type") or "").lower() in _JAVASCRIPT and _is_own(code, site):
            found.add(re.sub(r"\w*\d\w*", "", code[:200]))
    content = document.css_first("#wpbody-content, .entry-content") if is_own_page(visit) else None
    handlers = content.css(_HANDLERS) if content else []
    # To ask for consent takes no browser to judge.
    return found | {"handlers" for node in handlers if "return confirm(" not in (node.html or "")}


def _is_own(code: str, site: SiteMap) -> bool:
    lines = sorted((line.strip() for line in code.splitlines()), key=len, reverse=True)
    telling = [line for line in lines if _SHORTEST_TELLING_LINE <= len(line) <= 400]
    return any(map(site.is_in_source, telling[:6]))


def is_worth_a_browser(visit: Visit, site: SiteMap) -> bool:
    action, page = visit.action, visit.trace.page
    if not visit.is_page or action.asks or visit.state.pages is not None or page.is_login:
        return False
    users = (ADMINISTRATOR,) if visit.is_admin else (ANONYMOUS, "subscriber", ADMINISTRATOR)
    if action.user not in users or not (scripts := own_scripts(visit, site)):
        return False
    # The editor takes long to load, and has a check of its own.
    if is_block_editor(visit) and action.check != "meta-boxes":
        return False
    is_own, name = is_own_page(visit), visit.leg[0].label
    place = name if is_own else visit.is_admin
    traits = [*scripts, *(_controls(visit, site) if is_own or action.may_add_fields else ())]
    if not visit.is_admin and TOKEN.search(page.text) and (is_own or action.may_add_fields):
        traits.append(f"data{visit.state.when}")
    if site.is_known("fetches", name) and action.kind != "link" and not action.detail:
        traits.append(visit.state.when)
    return sum(site.is_new("in a browser", place, trait) for trait in traits) > 0


def is_block_editor(visit: Visit) -> bool:
    return bool(visit.trace.page.document.css_first("body.block-editor-page"))


def _controls(visit: Visit, site: SiteMap) -> Iterator[str]:
    """On one of WordPress's pages, only those that the plugin names."""
    document, is_own = visit.trace.page.document, is_own_page(visit)
    content = document.css_first("#wpbody-content, main") or document.body
    for node in content.css(_CONTROLS) if content else ():
        given = node.attributes
        names = [given.get("id"), given.get("name"), *(given.get("class") or "").split()[:2]]
        fixed = [re.sub(r"\w*\d\w*", "", name) for name in names if name]
        is_named = is_own or any(len(n) > 7 and site.is_in_source(n) for n in fixed)
        if is_named and given.get("type") != "hidden":
            yield " ".join([node.tag or "", *fixed])
