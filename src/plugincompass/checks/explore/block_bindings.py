"""The plugin's sources of block bindings."""

import json
from collections.abc import Iterator

from plugincompass.checks.actions.action import Action, Journey, scenario
from plugincompass.checks.explore.plans import offering
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.explore.values import nested, trust_by_key, value_for_input
from plugincompass.checks.registry import check
from plugincompass.checks.rules.locating import code_of
from plugincompass.source import tree
from plugincompass.source.dependence import Trust
from plugincompass.source.inputs import attributes_read


@check("block-bindings", "crash")
@offering()
def block_bindings(state: State, site: SiteMap) -> Iterator[Journey]:
    """Renders a paragraph that is bound to each of the plugin's sources."""
    for source in state.survey.front.binding_sources:
        code = code_of(site.source, source)
        reads = attributes_read(site.source, code) if code else []
        values = {read.name: value_for_input(read) for read in reads}
        bindings = {"content": {"source": source.hook, "args": nested(values)}}
        settings = json.dumps({"metadata": {"bindings": bindings}})
        block = f"<!-- wp:paragraph {settings} --><p>Some words.</p><!-- /wp:paragraph -->"
        if state.is_fresh or site.has_more_to_reach(source):
            showing = scenario("shortcode", shortcode=block)
            label, trust = f"block binding {source.hook}", trust_by_key(values)
            # WordPress gives the callback its other arguments.
            parameters = tree.find_all(code.node, "simple_parameter")[1:3] if code else []
            trust |= {tree.name_of(one)[1:]: Trust.DECLARED for one in parameters}
            yield state.then(
                Action(label, "other", "block-bindings", showing, callback=source, trust=trust)
            )
