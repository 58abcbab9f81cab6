"""The plugin's own URLs: those of its rewrite rules, and the pages that it publishes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from plugincompass.checks.actions.action import Basis, opening
from plugincompass.checks.explore.plans import Steps, offering
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.forms.request_texts import texts_of_request
from plugincompass.checks.forms.sample_values import TOKEN
from plugincompass.checks.inventory import Inventory, Rules
from plugincompass.checks.json_paths import NotThere, parse_json, value_at
from plugincompass.checks.registry import check
from plugincompass.checks.rules.rewrite_rules import RulesListing
from plugincompass.checks.rules.shortcode_missing import LIST_OF_PAGES
from plugincompass.checks.site.request import ADMINISTRATOR
from plugincompass.checks.url_patterns import sample_path
from plugincompass.source.wordpress import REWRITE_REGISTRARS

_CHECK = "rewrite-rules"
_MOST_NAMES = 2


@check(_CHECK, "behaviour")
@offering()
def rewrite_rules(state: State, site: SiteMap) -> Iterator[Steps]:
    """Checks that the plugin's rewrite rules are stored, and requests a URL for each of them."""
    source = site.source
    if state.survey.front.rules.unstored or source.find_text(*REWRITE_REGISTRARS, "wp_rewrite"):
        if site.asked_for.get("permalinks") == "plain":
            site.leave_out(_CHECK, "a rewrite rule", "It needs pretty permalinks.")
        else:
            yield _rules(state, site)
    if any(source.calls("wp_insert_post")):
        yield _published_pages(state)


def _rules(state: State, site: SiteMap) -> Steps:
    listing = opening("rewrite rules", "page", _CHECK, "/robots.txt", asks="inventory")
    bare = (yield (replace(listing, without_plugin=True),)).trace.page.reply(Inventory)
    rules, without = state.survey.front.rules, bare.rules if bare else Rules()
    if state.is_fresh:
        front = state.survey.front
        urls = [
            f"/wp-admin/post-new.php?post_type={t.name}" for t in front.post_types if t.has_screen
        ]
        urls += [
            f"/wp-admin/edit-tags.php?taxonomy={t.name}" for t in front.taxonomies if t.has_screen
        ]
        urls = [*urls[:4], *state.survey.own_menu_links[:2]]
        screens = tuple(opening(url, "page", _CHECK, url, ADMINISTRATOR) for url in urls)
        yield (replace(listing.with_keys(url="/"), change=RulesListing(without, screens)),)
    for rule, target in sorted(rules.added.items(), key=lambda item: len(item[0])):
        if rule in without.added or rule in rules.unstored or re.search(r"feed=|paged=", target):
            continue
        if path := sample_path(rule):
            basis = Basis.GUESSED if "(" in rule else Basis.DECLARED
            # A group may stand for a page or a record, without which there is nothing to show.
            named = (sample_path(rule, name=name) for name in _names(state))
            for one in dict.fromkeys(filter(None, [path, *named])):
                page = opening(f"page /{one}", "own page", _CHECK, f"/{one}", basis=basis)
                if (yield state.then(page)).trace.page.status == 200 and one != path:
                    break
        else:
            site.skip(f"rewrite rule {rule}", "no URL could be guessed", is_untried=True)


def _names(state: State) -> list[str]:
    if state.is_fresh:
        return ["sample-page"]
    typed = (text for one in state.journey for text in texts_of_request(one.scenario).values())
    slugs = (
        text.lower().replace(" ", "-") for text in typed if TOKEN.fullmatch(text.rpartition(" ")[2])
    )
    own = [*(str(record.id) for record in state.records[:1]), "audit-sample"] * bool(state.records)
    return [*own, *islice(slugs, _MOST_NAMES), "hello-world"]


def _published_pages(state: State) -> Steps:
    url = "/wp-json/wp/v2/pages?_fields=link,content&exclude=2"
    trace = (yield (opening(LIST_OF_PAGES, "page", _CHECK, url),)).trace
    with suppress(NotThere):
        pages = parse_json(trace.page.text)
        for link in (
            (str(value_at(page, "link")) for page in pages) if isinstance(pages, list) else ()
        ):
            if (path := link.removeprefix(trace.blame.site.url)).startswith("/"):
                yield state.then(opening(f"page {path}", "page", _CHECK, path, may_add_fields=True))
