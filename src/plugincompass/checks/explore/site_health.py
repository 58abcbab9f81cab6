"""What the plugin adds to Site Health."""

import json
import re
from collections.abc import Iterator

from plugincompass.checks.actions.action import ANY_ANSWER, Action, Journey, opening, scenario
from plugincompass.checks.explore.plans import follow_up, offering
from plugincompass.checks.explore.site_map import SiteMap, State, Visit
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import ADMINISTRATOR

_SCREENS = (
    ("Site Health", "site_status_tests", "site-health.php"),
    ("Site Health's info", "debug_information", "site-health.php?tab=debug"),
)


@check("site-health", "crash")
@offering()
def site_health(state: State, _: SiteMap) -> Iterator[Journey]:
    """Opens the screens of Site Health that the plugin adds tests or facts to, and runs those tests."""
    for name, hook, url in _SCREENS if state.is_fresh else ():
        if callback := state.survey.hooked(hook):
            where = (f"/wp-admin/{url}", ADMINISTRATOR)
            yield state.then(opening(name, "other", "site-health", *where, callback=callback))


@follow_up
def background_tests(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    """As the screen's script asks for them."""
    is_screen = visit.action.label == _SCREENS[0][0] and not visit.action.change
    given = re.search(r"var SiteHealth = ({.*});", visit.trace.page.text) if is_screen else None
    for test in json.loads(given[1])["site_status"]["async"] if given else ():
        name = str(test["test"]).removeprefix(visit.trace.blame.site.url)
        if not site.source.find_text(name.rpartition("/")[2]) or "/wp-site-health/" in name:
            continue
        asking = scenario("endpoint", ADMINISTRATOR, url=name, assertions=ANY_ANSWER)
        if not test["has_rest"]:
            keys = {"nonce_action": "health-check-site-status", "nonce_field": "_wpnonce"}
            keys["action"] = f"health-check-{name.replace('_', '-', 1)}"
            asking = scenario("ajax", ADMINISTRATOR, assertions=ANY_ANSWER, **keys)
        elif not name.startswith("/"):
            continue
        label, callback = f"Site Health test {name}", visit.action.callback
        test = Action(label, "link", "site-health", asking, callback=callback, continues=True)
        yield (*visit.journey, test)
