"""A visitor opens the address that a record was given, as that of a redirect or a short link."""

import re
from collections.abc import Iterator

from plugincompass.checks.actions.action import ANY_ANSWER, Action, Basis, Journey, scenario
from plugincompass.checks.explore.links import is_own_page
from plugincompass.checks.explore.plans import follow_up
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.sample_values import TOKEN


@follow_up
def typed_addresses(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    if not (visit.is_page and visit.is_admin and visit.state.records and is_own_page(visit)):
        return
    holding_ours = rf"(/(?!wp-)[\w/:.-]*{TOKEN.pattern}[\w/-]*)"
    for content in visit.trace.page.document.css("#wpbody-content"):
        for path in re.findall(
            re.escape(visit.trace.blame.site.url) + holding_ours, content.html or ""
        ):
            if site.is_new("typed address", shape := TOKEN.sub("*", path)):
                opening = scenario("endpoint", url=path, assertions=ANY_ANSWER)
                # The record may not be meant for visitors.
                yield visit.state.then(
                    Action(f"address {shape}", "other", "forms", opening, Basis.GUESSED)
                )
