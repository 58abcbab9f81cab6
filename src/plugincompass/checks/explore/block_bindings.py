"""The plugin's sources of block bindings."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from plugincompass.checks.actions.action import Action, Journey, scenario
from plugincompass.checks.explore.plans import offering
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.explore.values import (
    Values,
    nested,
    trust_by_key,
    value_for_input,
    variations,
)
from plugincompass.checks.registry import check
from plugincompass.checks.rules.locating import code_of
from plugincompass.findings.records import Callback
from plugincompass.source import tree
from plugincompass.source.dependence import Trust
from plugincompass.source.inputs import attributes_read
from plugincompass.source.plugin_source import Spot

_MOST_VARIATIONS = 6


@check("block-bindings", "crash")
@offering()
def block_bindings(state: State, site: SiteMap) -> Iterator[Journey]:
    """Renders a paragraph that is bound to each of the plugin's sources, with the keys that it knows."""
    for source in state.survey.front.binding_sources:
        if state.is_fresh or site.has_more_to_reach(source):
            code = code_of(site.source, source)
            reads = attributes_read(site.source, code) if code else []
            values = {read.name: value_for_input(read) for read in reads}
            for detail, given in (("", values), *islice(variations(values), _MOST_VARIATIONS)):
                yield state.then(replace(_showing(source, code, given), detail=detail))


def _showing(source: Callback, code: Spot | None, values: Values) -> Action:
    bindings = {"content": {"source": source.hook, "args": nested(values)}}
    settings = json.dumps({"metadata": {"bindings": bindings}})
    block = f"<!-- wp:paragraph {settings} --><p>Some words.</p><!-- /wp:paragraph -->"
    # WordPress gives the callback its other arguments.
    others = tree.find_all(code.node, "simple_parameter")[1:3] if code else []
    trust = trust_by_key(values) | {tree.name_of(one)[1:]: Trust.DECLARED for one in others}
    return Action(
        f"block binding {source.hook}",
        "other",
        "block-bindings",
        scenario("shortcode", shortcode=block),
        callback=source,
        trust=trust,
        other_trust=min(trust.values(), default=Trust.GUESSED) if values else Trust.GUESSED,
    )
