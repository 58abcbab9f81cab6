"""What the plugin adds to Site Health."""

from collections.abc import Iterator

from plugincompass.checks.actions.action import Journey, opening
from plugincompass.checks.explore.plans import offering
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import ADMINISTRATOR

_SCREENS = (
    ("Site Health", "site_status_tests", "site-health.php"),
    ("Site Health's info", "debug_information", "site-health.php?tab=debug"),
)


@check("site-health", "crash")
@offering()
def site_health(state: State, _: SiteMap) -> Iterator[Journey]:
    """Opens the screens of Site Health that the plugin adds tests or facts to."""
    for name, hook, url in _SCREENS if state.is_fresh else ():
        if callback := state.survey.hooked(hook):
            where = (f"/wp-admin/{url}", ADMINISTRATOR)
            yield state.then(opening(name, "other", "site-health", *where, callback=callback))
