"""The plugin's own links on a screen: tabs, row actions and the like."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

from plugincompass.checks.admin_menu import slug_of
from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.forms.parsing import quoted_for_css
from plugincompass.checks.html import plain
from plugincompass.checks.site.request import Page, Request
from plugincompass.checks.site.retelling import scenario, with_keys
from plugincompass.checks.usage.screens import Screen, View

NONCE = re.compile(r"[0-9a-f]{10}")
_ONLY_SHOWS = re.compile(r"edit|view|show|new|add|list|details?|settings|preview|-1")
_DOES_SOMETHING = re.compile(r"delete|remove|trash|reset|clear|purge|toggle|dismiss|export", re.I)
_ACTION_HOOKS = ("admin_post_", "admin_post_nopriv_", "admin_action_", "wp_ajax_")
_CONTENT = "#wpbody-content, main, .entry-content"


@dataclass(frozen=True)
class Link:
    # Relative to the site.
    url: str
    text: str
    # Whether a script may be what handles a click on it.
    is_scripted: bool = False

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.url).query))

    @property
    def constants(self) -> dict[str, str]:
        """What it says on any site, and for any row."""
        return {
            key: value
            for key, value in self.query.items()
            if key == "page" or (re.fullmatch(r"[A-Za-z][\w.-]*", value) and not _varies(value))
        }

    @property
    def shape(self) -> tuple[object, ...]:
        sorting = ("order", "paged", "_wp_http_referer")
        said = {(k, self.constants.get(k)) for k in self.query if k not in sorting}
        return (urlsplit(self.url).path, frozenset(said))

    @property
    def is_action(self) -> bool:
        """Whether following it may change something."""
        query = self.query
        verbs = " ".join([*query, *(value for key, value in query.items() if key != "page")])
        if _ONLY_SHOWS.fullmatch(query.get("action", "")):
            return False
        has_nonce = any(map(NONCE.fullmatch, query.values()))
        is_tab = query.keys() <= {"page", "tab", "section", "post_type"}
        return (
            has_nonce or "action" in query or (not is_tab and bool(_DOES_SOMETHING.search(verbs)))
        )

    def request(self, start: Screen, *, has_acted: bool = False) -> Request:
        user, name = start.request.user, f"Follow {self.text or 'the link'}"
        request = Request(self.url, user=user)
        if self.constants == self.query and start.is_admin and not (self.is_action or has_acted):
            return request
        tests = [f"{key}={self.constants.get(key, '')}" for key in self.query]
        selector = "a" + "".join(f"[href*={quoted_for_css(test)}]" for test in tests)
        link = f"link{len(start.scenarios)}"
        reading = with_keys(
            start.scenarios, capture={link: {"selector": selector, "attribute": "href"}}
        )
        return request.told_as(*reading, scenario(name, "endpoint", user, url=f"{{{link}}}"))

    def screen(self, start: Screen) -> Screen:
        said = "&".join(f"{key}={self.constants.get(key, '*')}" for key in self.query)
        return Screen(f"link ?{said}", self.request(start), callback=start.callback)


def _varies(value: str) -> bool:
    return bool(NONCE.fullmatch(value) or re.search(r"zq[a-z]{4}|\d{4}|[0-9a-f]{12}", value))


def links_on(page: Page, site_url: str) -> list[Link]:
    """Those within the site that have a query. One of each shape."""
    found: dict[tuple[object, ...], Link] = {}
    content = LexborHTMLParser(page.text).css_first(_CONTENT) if page.is_html else None
    for node in content.css("a[href*='?']") if content else ():
        try:
            url = urljoin(page.url, (node.attributes["href"] or "").strip()).partition("#")[0]
        except ValueError:
            continue
        if url.startswith(f"{site_url}/") and url.isprintable():
            given = node.attributes
            is_scripted = "admin-ajax.php" in url or any(name.startswith("data-") for name in given)
            is_scripted |= "onclick" in given and "confirm" not in (given["onclick"] or "")
            link = Link(url.removeprefix(site_url), plain(node.text())[:40], is_scripted)
            found.setdefault(link.shape, link)
    return list(found.values())


def own_links(session: AuditSession, view: View) -> list[Link]:
    survey, site = session.survey, session.site.facts.url
    slugs = {page.hook for page in survey.admin.admin_pages}
    slugs |= set(map(slug_of, survey.own_menu_links))
    here = Link(view.page.url.removeprefix(site), "")

    def is_own(link: Link) -> bool:
        query, path = link.query, urlsplit(link.url).path
        if any(prefix + query.get("action", "") in survey.hooks for prefix in _ACTION_HOOKS):
            return True
        if "page" in query and path.startswith("/wp-admin/"):
            # A row's link to a page that the plugin forgot to register is the plugin's too.
            return query["page"] in slugs or (view.screen.is_own and "id" in query)
        if path.endswith(("/admin-post.php", "/admin.php")):
            return view.screen.is_own or bool(session.blame.of_name(query.get("action", "")))
        keys = query.keys() - {"action", "_wpnonce", "post", "post_type", "p", "s", "id"}
        is_named = any(len(key) > 3 and session.blame.of_name(key) for key in keys)
        if view.screen.is_own and not view.screen.is_admin:
            return is_named and not path.startswith(("/wp-admin/", "/wp-login.php"))
        return is_named and link.is_action and not path.endswith(("/plugins.php", "/wp-login.php"))

    return [link for link in links_on(view.page, site) if link.shape != here.shape and is_own(link)]
