"""Where a script seems to build its request by hand, an ampersand is typed in the browser."""

from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.action import Journey
from plugincompass.checks.actions.browsing import Exchange
from plugincompass.checks.explore.plans import variation
from plugincompass.checks.explore.scripts import ways_to
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.sample_values import OUR_WORDS
from plugincompass.checks.rules.text_cut_by_script import AFTER_TEXT, WithAmpersand


@variation
def ampersand(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    for number, use in enumerate(visit.trace.uses if visit.action.explores else ()):
        sent = next((one for one in use.exchanges if _is_built_by_hand(one, site)), None)
        if sent and site.is_new("ampersand", sent.subject):
            *before, last = next(ways_to(visit, number, WithAmpersand()))
            actions = [
                one | {"value": OUR_WORDS.sub(rf"\g<0>{AFTER_TEXT}", one["value"])}
                if one["action"] == "fill"
                else one
                for one in last.scenario["actions"]
            ]
            typing = last.with_keys(actions=actions)
            yield (*before, replace(typing, check="typed-text", detail=" with an ampersand"))


def _is_built_by_hand(exchange: Exchange, site: SiteMap) -> bool:
    """Its space is not encoded, or is encoded by the function that spares ampersands."""
    request, sender = exchange.request, exchange.sender
    if not (sender and request.body and any(OUR_WORDS.search(v) for _, v in request.fields)):
        return False
    script = site.source.plugin.files.get(sender.file or "", b"")
    return bool(OUR_WORDS.search(request.body.decode())) or b"encodeURI(" in script
