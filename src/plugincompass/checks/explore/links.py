"""The plugin's own links on a page, such as tabs and row actions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from urllib.parse import parse_qsl, urljoin, urlsplit

from plugincompass.checks.actions.action import Action, Basis, Journey, scenario
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.explore.admin_menu import slug_of
from plugincompass.checks.explore.plans import follow_up
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.ownership import (
    is_click_scripted,
    is_site_specific,
    is_store_screen,
    scripts_on,
)
from plugincompass.checks.forms.parsing import attributes_of, quoted_for_css
from plugincompass.checks.forms.sample_values import TOKEN
from plugincompass.checks.html import plain
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import ADMINISTRATOR
from plugincompass.findings.policy import Doubt

_ACTION_HOOKS = ("admin_post_", "admin_post_nopriv_", "admin_action_", "wp_ajax_")
_CONTENT = "#wpbody-content, main, .entry-content"
_CORE_KEYS = {"action", "_wpnonce", "post", "post_type", "p", "s", "id"}
_MOST_WORDS = 8


@dataclass(frozen=True)
class Link:
    # Relative to the site.
    url: str
    text: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)
    # The keys whose words name a row, as an id would.
    row_keys: frozenset[str] = frozenset()
    # Whether it is meant for its own row, and not for the first that has such a link.
    keeps_ids: bool = False

    @cached_property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.url).query))

    @cached_property
    def constants(self) -> dict[str, str]:
        """What it says on any site, and for any row."""
        words = {k: v for k, v in self.query.items() if re.fullmatch(r"[A-Za-z][\w.-]+", v)}
        varying = {
            k
            for k, v in words.items()
            if is_site_specific(v) or TOKEN.search(v) or re.search(r"\d{4}", v)
        }
        fixed = words.keys() - varying - self.row_keys
        return {k: v for k, v in self.query.items() if k == "page" or k in fixed}

    @property
    def shape(self) -> tuple[object, ...]:
        """The same however its list is sorted or paged."""
        keys = self.query.keys() - {"orderby", "order", "paged", "_wp_http_referer"}
        return (urlsplit(self.url).path, frozenset((key, self.constants.get(key)) for key in keys))

    @property
    def names_a_row(self) -> bool:
        return any(map(str.isdigit, self.query.values()))

    @property
    def sorting(self) -> tuple[object, ...]:
        """A list is sorted by each column once, however it is filtered."""
        return (urlsplit(self.url).path, self.query.get("page"), self.query.get("orderby"))

    def action(self, visit: Visit) -> Action:
        ids = {
            key: value
            for key, value in self.query.items()
            if self.keeps_ids and value.isdigit() and len(value) < 10
        }
        start, fixed = visit.action, self.constants | ids
        tests = [f"{key}={fixed.get(key, '')}" for key in self.query]
        # A repair may change a nonce or an id in it, so the scenario reads it from the page.
        is_fixed = self.constants == self.query and visit.is_admin
        selector = "a" + "".join(f"[href*={quoted_for_css(test)}]" for test in tests)
        said = "&".join(f"{key}={self.constants.get(key, '*')}" for key in self.query)
        handlers = (
            visit.state.survey.hooks.get(p + self.query.get("action", "")) for p in _ACTION_HOOKS
        )
        is_plain = visit.state.is_fresh and not any(map(is_site_specific, self.query.values()))
        scripts = scripts_on(visit.trace.page, visit.trace.source.plugin)
        is_scripted = "admin-ajax.php" in self.url or is_click_scripted(self.attributes, scripts)
        return Action(
            f"link {self.text!r} to ?{said}" if self.text else f"link ?{said}",
            "link",
            "screens" if is_plain else "forms",
            scenario("endpoint", start.user, url=self.url if is_fixed else "{link}"),
            Basis.OFFERED,
            next(filter(None, handlers), start.callback),
            continues=True,
            takes={} if is_fixed else {"link": {"selector": selector, "attribute": "href"}},
            doubt=Doubt.SCRIPT_OWNS_IT if is_scripted else None,
            may_add_fields=self.configures_widget,
        )

    @property
    def configures_widget(self) -> bool:
        """Whether it is the link that WordPress gives to a dashboard widget with settings."""
        return "edit-box" in self.attributes.get("class", "").split() and "edit" in self.query


def is_own_page(visit: Visit) -> bool:
    """Whether all of its content is the plugin's."""
    is_core_screen = visit.is_admin and not slug_of(visit.trace.page.url)
    form = visit.action.form
    is_own = visit.action.kind in ("own page", "content", "link") or (form and form.added is None)
    return bool(is_own) and not (is_core_screen or is_store_screen(visit.trace.page.url))


def own_links(visit: Visit) -> list[Link]:
    """Those within the site that have a query. One of each shape and sorting."""
    here = Link(visit.trace.page.url.removeprefix(visit.trace.blame.site.url))
    found = {(here.shape, here.sorting): Link("")}
    for link in links_on(visit.trace):
        found.setdefault((link.shape, link.sorting), link)
    return [link for link in found.values() if link.query and _is_own(link, visit)]


def links_on(trace: Trace) -> list[Link]:
    page, site, links = trace.page, trace.blame.site.url, []
    content = page.document.css_first(_CONTENT)
    for node in content.css("a[href*='?']") if content else ():
        try:
            url = urljoin(page.url, (node.attributes["href"] or "").strip()).partition("#")[0]
        except ValueError:
            continue
        if url.startswith(f"{site}/") and url.isprintable() and "{" not in url:
            links.append(Link(url.removeprefix(site), plain(node.text())[:40], attributes_of(node)))
    return [*_with_row_keys(links)]


def _with_row_keys(links: Sequence[Link]) -> Iterator[Link]:
    """A key that has many words in links of one kind. Where they say little else, it names a tab."""
    words: defaultdict[tuple[frozenset[str], str], set[str]] = defaultdict(set)
    for link in links:
        for key, word in link.constants.items():
            words[frozenset(link.query), key].add(word)
    for link in links:
        keys = link.query.keys() - {"page", "post_type"}
        many = {key for key in keys if len(words[frozenset(link.query), key]) > _MOST_WORDS}
        yield replace(link, row_keys=frozenset(many)) if many and len(keys) > 2 else link


def _is_own(link: Link, visit: Visit) -> bool:
    survey, blame = visit.state.survey, visit.trace.blame
    query, path, is_own = link.query, urlsplit(link.url).path, is_own_page(visit)
    if any(prefix + query.get("action", "") in survey.hooks for prefix in _ACTION_HOOKS):
        return True
    if link.configures_widget:
        return bool(blame.of_name(query["edit"]))
    if "page" in query and path.startswith("/wp-admin/"):
        slugs = {page.hook for page in survey.admin.admin_pages} | {
            *map(slug_of, survey.own_menu_links)
        }
        # A row's link to a page that the plugin forgot to register is the plugin's too.
        return query["page"] in slugs or (is_own and "id" in query)
    if path.endswith(("/admin-post.php", "/admin.php")):
        return is_own or bool(blame.of_name(query.get("action", "")))
    is_outside = not path.startswith(("/wp-admin/", "/wp-login.php"))
    if is_own and (is_outside or not visit.is_admin):
        is_candidate = is_outside
    else:
        is_action = "action" in query or any(map(is_site_specific, query.values()))
        is_candidate = is_action and not path.endswith(("/plugins.php", "/wp-login.php"))
    return is_candidate and any(
        len(key) > 3 and blame.of_name(key) for key in query.keys() - _CORE_KEYS
    )


@check("screens", "crash", reads_pages=True)
@follow_up
def links(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    """Follows the tabs and other links between the plugin's own pages."""
    action, state = visit.action, visit.state
    if not visit.is_page or action.asks or state.pages is not None:
        return
    # A page that is two links away and shows nothing new leads only to more of the same.
    is_far = len(visit.leg) > 2 or "orderby" in visit.trace.url
    if action.kind == "link" and is_far and not visit.has_run_new_code:
        return
    if visit.is_admin and action.user != ADMINISTRATOR:
        return
    menu = {Link(url).shape for url in state.survey.own_menu_links}
    for link in own_links(visit):
        traits = [link.shape] * (link.shape not in menu)
        traits += [link.sorting] * ("orderby" in link.query)
        is_first = site.has_new("link", traits)
        is_due = "orderby" not in link.query or "configured" not in state.when
        is_due = is_due and not site.is_known("settings page", link.shape)
        # A member's rows are not those that the administrator is shown.
        is_members = action.user == "subscriber" and link.names_a_row
        if site.has_new(("link", state, is_members), traits) and (is_first or is_due):
            for pair in link.constants.items():
                site.is_new("said by a link", *pair)
            yield (*visit.journey, link.action(visit))
