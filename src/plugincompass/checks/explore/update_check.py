"""WordPress's check for updates, on which a plugin that updates itself asks its own server."""

from collections.abc import Iterator

from plugincompass.checks.actions.action import ANY_ANSWER, Action, Journey, scenario
from plugincompass.checks.explore.plans import offering
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.site.request import ADMINISTRATOR

_NOTHING_NEW = {
    "url": "*://api.wordpress.org/*",
    "json": {key: [] for key in ("plugins", "themes", "no_update", "translations", "offers")},
}


@offering()
def update_check(state: State, site: SiteMap) -> Iterator[Journey]:
    if not state.is_fresh:
        return
    details = f"plugin-install.php?tab=plugin-information&plugin={site.source.plugin.slug}"
    for label, hooks, url in (
        ("checking for updates", ".*update_plugins.*", "update-core.php?force-check=1"),
        ("plugin details", "plugins_api(_result)?", details),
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
