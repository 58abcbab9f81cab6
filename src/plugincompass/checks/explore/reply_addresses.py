"""A script that is answered with an address goes there, as to a download or a receipt."""

from collections.abc import Iterator
from contextlib import suppress

from pydantic import JsonValue

from plugincompass.checks.actions.action import ANY_ANSWER, Action, Basis, Journey, scenario
from plugincompass.checks.explore.plans import follow_up
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.json_paths import NotThere, parse_json

_DEEPEST = 4


@follow_up
def reply_addresses(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    action, trace = visit.action, visit.trace
    if not action.exchange or action.change or action.doubt or not trace.is_sound:
        return
    with suppress(NotThere):
        for path, text in _texts(parse_json(trace.page.text)):
            address = text.removeprefix(trace.blame.site.url)
            is_served_by_php = address != text and not address.startswith("/wp-content/")
            if is_served_by_php and site.is_new("reply", action.label, path, visit.state.is_fresh):
                opening = scenario("endpoint", action.user, url="{address}", assertions=ANY_ANSWER)
                # The script may only show it, or add to it.
                yield (
                    *visit.journey,
                    Action(
                        f"address in the answer to the {action.label}",
                        "other",
                        action.check,
                        opening,
                        Basis.GUESSED,
                        continues=True,
                        takes={"address": {"json": path}},
                    ),
                )


def _texts(value: JsonValue, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """With their paths. The first row of a list stands for all."""
    if isinstance(value, str) and path:
        yield ".".join(path), value
    elif isinstance(value, list) and value and len(path) < _DEEPEST:
        yield from _texts(value[0], (*path, "0"))
    elif isinstance(value, dict) and len(path) < _DEEPEST:
        for key in filter(str.isidentifier, value):
            yield from _texts(value[key], (*path, key))
