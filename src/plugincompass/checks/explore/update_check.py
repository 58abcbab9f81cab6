"""WordPress's check for updates, on which a plugin that updates itself asks its own server."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from plugincompass.checks.actions.action import ANY_ANSWER, Action, Journey, scenario
from plugincompass.checks.explore.plans import follow_up, offering
from plugincompass.checks.explore.site_map import SiteMap, State, Visit
from plugincompass.checks.site.request import ADMINISTRATOR
from plugincompass.findings.records import HttpCall

_NOTHING_NEW = {
    "url": "*://api.wordpress.org/*",
    "json": {key: [] for key in ("plugins", "themes", "no_update", "translations", "offers")},
}
_CHECKING, _DETAILS = "checking for updates", "plugin details"
_RELEASES = re.compile(
    r"https://api\.github\.com/repos/([\w.-]+/[\w.-]+)/releases(/latest)?(\?.*)?"
)


@offering()
def update_check(state: State, site: SiteMap) -> Iterator[Journey]:
    if not state.is_fresh:
        return
    details = f"plugin-install.php?tab=plugin-information&plugin={site.source.plugin.slug}"
    for label, hooks, url in (
        (_CHECKING, ".*update_plugins.*", "update-core.php?force-check=1"),
        (_DETAILS, "plugins_api(_result)?", details),
    ):
        if callback := state.survey.hooked(hooks):
            network, mocks = "network/" * site.is_multisite, [_NOTHING_NEW] * (url != details)
            asking = scenario(
                "endpoint",
                ADMINISTRATOR,
                url=f"/wp-admin/{network}{url}",
                http_mocks=mocks or None,
                assertions=ANY_ANSWER,
            )
            yield state.then(Action(label, "other", "admin-screens", asking, callback=callback))


@follow_up
def newer_release(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    """Most of them ask GitHub, whose answer is known. It then names a newer version."""
    action = visit.action
    is_plain = action.label in (_CHECKING, _DETAILS) and not (action.detail or action.change)
    if not (is_plain and visit.trace.is_sound):
        return
    for asked in filter(
        None, (_RELEASES.fullmatch(c.url) for c in visit.trace.records.of(HttpCall))
    ):
        release = _release(asked[1], site.source.plugin.slug)
        mock = {"url": f"{asked[0].partition('?')[0]}*", "json": release if asked[2] else [release]}
        answered = action.with_keys(http_mocks=[mock, *action.scenario.get("http_mocks", ())])
        yield (*visit.journey[:-1], replace(answered, detail=" with a newer release"))
        return


def _release(repository: str, slug: str) -> dict[str, Any]:
    api, web = f"https://api.github.com/repos/{repository}", f"https://github.com/{repository}"
    tag, times = "v99.0.0", dict.fromkeys(("created_at", "published_at"), "2024-01-02T03:04:05Z")
    asset = {"id": 1, "name": f"{slug}.zip", "content_type": "application/zip", "size": 1000}
    asset |= {"url": f"{api}/releases/assets/1", "state": "uploaded", "download_count": 1}
    asset["browser_download_url"] = f"{web}/releases/download/{tag}/{slug}.zip"
    return {
        "id": 1,
        "url": f"{api}/releases/1",
        "html_url": f"{web}/releases/tag/{tag}",
        "zipball_url": f"{api}/zipball/{tag}",
        "tarball_url": f"{api}/tarball/{tag}",
        "tag_name": tag,
        "target_commitish": "main",
        "name": tag,
        "body": "## Changes\n\n- One **change**.",
        "draft": False,
        "prerelease": False,
        "author": {"login": repository.partition("/")[0]},
        "assets": [asset],
        **times,
    }
