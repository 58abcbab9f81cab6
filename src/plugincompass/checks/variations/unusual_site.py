"""The journeys that ran new code are replayed on a site that is unusual in each way that it can feel."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from plugincompass.checks.actions.action import Journey, key_of_journey, starting
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.explore.plans import Branching, Steps, trial
from plugincompass.checks.explore.scripts import LAST_WAIT
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.sample_values import TOKEN
from plugincompass.checks.rules.conditions import Condition, first_difference
from plugincompass.checks.rules.site_dependent import Elsewhere
from plugincompass.checks.variations.replaying import changed, on_new_paths, plain_visits
from plugincompass.findings.site_words import in_words
from plugincompass.source.sensitivity import WORDS, feels, is_for_networks

_CHECK = "unusual-site"
_DETAIL = " on an unusual site"
_SIDE_BY_SIDE = 4
_UNUSUAL: dict[str, Any] = {
    "locale": "de_DE",
    "theme": "classic",
    "object_cache": True,
    "permalinks": "plain",
    "timezone": "UTC+5:30",
    "subfolder": "blog",
    "table_prefix": "site7_",
    "subsite": True,
}
_LOCALES = "de_DE fr_FR es_ES it_IT nl_NL pt_BR pl_PL sv_SE ru_RU uk tr_TR hu_HU id_ID vi ja ko_KR"
_LOCALES += " zh_CN zh_TW ar he_IL"
# Once a journey is replayed at all, these cost nothing more.
_FREE = ("locale", "timezone", "theme", "object_cache")
_MOST_IN_A_BROWSER = 3
_MOST_SECOND_LOOKS = 4
Site = dict[str, Any]


@trial(_CHECK, "compatibility")
def unusual_site(site: SiteMap) -> Iterator[Branching]:
    """Replays what ran new code with another table prefix, a subfolder, plain permalinks, another
    time zone and language, a classic theme and an object cache, and on a network's second site."""
    felt = _felt(site)
    for key in [key for key in felt if key in site.host_lacks]:
        what = f"a site {in_words({key: felt.pop(key)})}".replace("a site on ", "")
        site.leave_out(_CHECK, what, site.host_lacks[key])
    if feels(site.source, "permalinks") and feels(site.source, "needs permalinks"):
        reason = "The plugin looks at that setting, and may need pretty ones."
        site.leave_out(_CHECK, "a site with plain permalinks", reason)
    visits = plain_visits(site)
    # A table that the second site lacks would hide all else.
    if any(write.verb == "create" for write in site.at_start.own_writes) and "subsite" in felt:
        yield _replaying({"subsite": felt.pop("subsite")}, visits, site)
    if felt:
        free = {
            key: _UNUSUAL[key] for key in _FREE if key not in {*site.asked_for, *site.host_lacks}
        }
        yield _replaying(free | felt, visits, site)


def _felt(site: SiteMap) -> Site:
    source = site.source
    felt = {key for key in _UNUSUAL if feels(source, key)}
    shipped = [
        locale
        for locale in _LOCALES.split()
        if any(re.search(rf"-{locale}\.(mo|l10n\.php)$", file) for file in source.plugin.files)
    ]
    felt |= {"locale"} if shipped else set()
    is_set_up_once = source.find_text("register_activation_hook") and site.at_start.own_writes
    felt |= {"subsite"} if is_for_networks(source) or is_set_up_once else set()
    felt -= {"permalinks"} if feels(source, "needs permalinks") else set()
    values = _UNUSUAL | {"locale": [*shipped, "de_DE"][0]}
    return {key: value for key, value in values.items() if key in felt - site.asked_for.keys()}


def _start(conditions: Site) -> Journey:
    keys = conditions | ({"multisite": True} if "subsite" in conditions else {})
    return (starting(_CHECK, keys, change=Elsewhere(), detail=_DETAIL),)


def _replaying(conditions: Site, visits: list[Visit], site: SiteMap) -> Branching:
    while conditions and not (started := (yield _start(conditions)).trace).is_sound:
        yield from _drop_the_obstacle(conditions, started, site)
    felt = conditions.keys() & _felt(site).keys()
    usual = [visit.trace for visit in _worth_replaying(visits, felt, site)]
    for journey in _second_looks(visits) if "object_cache" in felt else ():
        usual.append((yield changed(journey, _CHECK, " once more", change=Condition())).trace)
    usual += _in_a_browser(felt, site)
    return [_comparing(conditions, usual[at::_SIDE_BY_SIDE], site) for at in range(_SIDE_BY_SIDE)]


def _comparing(conditions: Site, usual: list[Trace], site: SiteMap) -> Steps:
    """It shares `conditions` with the others, so that none goes on with one that is known to fail."""
    for trace in usual:
        is_cores = trace.action.kind in ("core page", "other")
        # Once it is known not to be set up there, only harm to WordPress's own pages is news.
        is_known = conditions.keys() == {"subsite"} and "subsite" in _causes(site)
        ahead = [] if is_known and not is_cores else [trace]
        while ahead and conditions and trace.is_sound:
            before, tried = ahead.pop(), dict(conditions)
            journey = changed(before.journey, _CHECK, _DETAIL, change=Elsewhere(before))
            here = (yield (*_start(conditions), *_as_done(journey, before))).trace
            differing = first_difference(here.previous, before)
            if differing and site.is_new(_CHECK, *tried, *key_of_journey(differing.journey)):
                ahead += [before, differing]
            elif len(conditions) > 1 and (causes := _causes(site) & conditions.keys()):
                # With them, the other conditions would not get their turn.
                for key in causes:
                    del conditions[key]
                ahead.append(before)
            elif tried != conditions:
                ahead.append(before)


def _causes(site: SiteMap) -> set[str]:
    """The conditions under which something has gone badly wrong, or may well again."""
    sites = (f.site for f in site.log.findings if f.level == "error" or "subsite" in f.site)
    return {key for keys in sites if len(keys.keys() - {"multisite"}) == 1 for key in keys}


def _drop_the_obstacle(conditions: Site, started: Trace, site: SiteMap) -> Steps:
    """A plugin that declines to start has declared a need, and is not blamed for it."""
    refused = re.match(r"site\.(\w+): (.*)", started.obstacle)
    blocking = (
        {refused[1]: refused[2]}
        if refused
        else dict.fromkeys(_causes(site) & conditions.keys(), "")
    )
    for key in () if blocking else conditions:
        alone = (yield _start({key: conditions[key]})).trace
        if not alone.is_sound:
            blocking[key] = alone.obstacle and f"{alone.obstacle.capitalize()}."
    for key, reason in (blocking or dict.fromkeys(conditions, "")).items():
        value = conditions.pop(key)
        if reason:
            site.leave_out(_CHECK, f"a site {in_words({key: value})}", reason)


def _worth_replaying(visits: list[Visit], felt: set[str], site: SiteMap) -> Iterator[Visit]:
    themed = site.coverage.blocks_holding(WORDS["theme"])
    for visit in on_new_paths(visits, site):
        needs_rules = visit.action.check == "rewrite-rules" and "permalinks" in felt
        is_felt = felt != {"theme"} or not visit.is_admin or visit.trace.blocks & themed
        if felt and is_felt and not needs_rules:
            yield visit


def _second_looks(visits: list[Visit]) -> list[Journey]:
    """A page that shows what was saved, opened before the save too, when it may fill a cache."""
    found: dict[str, Journey] = {}
    for visit in visits:
        action, text = visit.action, visit.trace.output.gist or visit.trace.page.text
        is_look = action.kind in ("content", "own page", "call") and not visit.has_acted
        if is_look and not visit.state.is_fresh and TOKEN.search(text) and len(visit.way) == 1:
            found.setdefault(action.label, (*visit.way, *visit.journey))
    return sorted(found.values(), key=lambda j: j[-1].kind != "content")[:_MOST_SECOND_LOOKS]


def _in_a_browser(felt: set[str], site: SiteMap) -> list[Trace]:
    """A theme decides when a page's scripts load, and the site's address where their requests go."""
    has_addresses = {"subfolder", "permalinks"} & felt
    sends = has_addresses and feels(site.source, "script addresses")
    found = {
        visit.action.label: visit.trace
        for visit in site.visits[::-1]
        if visit.action.explores and visit.trace.is_sound and "actions" not in visit.action.scenario
        if ("theme" in felt and not visit.is_admin)
        or (sends and any(one.sender for use in visit.trace.uses for one in use.exchanges))
    }
    return [*found.values()][::-1][:_MOST_IN_A_BROWSER]


def _as_done(journey: Journey, usual: Trace) -> Journey:
    """A browser does again what it did, up to its first request, and explores nothing."""
    if not journey[-1].explores:
        return journey
    sending = (n for n, use in enumerate(usual.uses) if any(e.sender for e in use.exchanges))
    uses = [use for use in usual.uses[: next(sending, 0) + 1] if not use.leaves_page]
    actions = [*(action for use in uses for action in use.actions), LAST_WAIT][-200:]
    return (*journey[:-1], replace(journey[-1].with_keys(actions=actions), explores=False))
