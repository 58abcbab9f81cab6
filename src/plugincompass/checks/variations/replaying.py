"""Which journeys are worth replaying under a condition."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from plugincompass.checks.actions.action import Action, Journey
from plugincompass.checks.explore.site_map import SiteMap, Visit

# These switch the plugin on and off, or run under WP-CLI.
APART = ("removal", "reactivation", "update")


def plain_visits(site: SiteMap) -> list[Visit]:
    """What an honest user did, and what worked."""
    return [
        visit
        for visit in site.visits
        if visit.trace.is_sound
        and not (visit.action.change or visit.action.without_plugin)
        and visit.action.check not in APART
        and visit.action.kind not in ("asset", "browser")
    ]


def on_new_paths(visits: list[Visit], site: SiteMap) -> Iterator[Visit]:
    """Those that were the first to run a block or to get past one, and the site's public pages."""
    seen = set[int]()
    for visit in visits:
        passed = site.coverage.passed_by(visit.trace.blocks)
        # There a filter is called many times, so its blocks do not tell what it did.
        is_public = visit.action.check == "front-pages" and visit.state.is_fresh
        if visit.has_run_new_code or passed - seen or (is_public and visit.trace.blocks):
            yield visit
        seen |= passed


def running(words: re.Pattern[bytes], site: SiteMap) -> Iterator[Visit]:
    """Those that ran code with these words, and with it some code that no earlier one of them ran."""
    blocks, seen = site.coverage.blocks_holding(words), set[int]()
    for visit in plain_visits(site):
        ran = visit.trace.blocks
        # A template's code is in no block.
        is_shown = -1 in blocks and visit.action.kind in ("own page", "content")
        if (ran & blocks or is_shown) and (ran - seen or not ran):
            seen |= ran
            yield visit


def changed(journey: Journey, check: str, detail: str, **fields: Any) -> Journey:
    """With its last action as one of this check's."""
    last = journey[-1]
    named = f"{last.detail}{last.when}{detail}"
    return (*journey[:-1], replace(last, check=check, detail=named, **fields))


def with_keys(action: Action, **keys: Any) -> Action:
    """Also in its alternatives, which a control sends."""
    others = tuple(other | keys for other in action.alternatives)
    return replace(action.with_keys(**keys), alternatives=others)
