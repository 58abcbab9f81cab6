"""A row is saved as it stands, and the addresses that its list gave are opened again."""

from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.action import Journey
from plugincompass.checks.explore.forms import sending
from plugincompass.checks.explore.links import Link
from plugincompass.checks.explore.plans import variation
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.sample_values import TOKEN
from plugincompass.checks.forms.sending import Entries
from plugincompass.checks.rules.link_broken_by_save import AfterSave
from plugincompass.checks.variations.uses import is_use, subject_of

_MOST_LINKS = 3


@variation
def links_after_save(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    action, own, page = visit.action, visit.action.form, visit.trace.previous
    if not (own and own.names and page and is_use(visit) and not (action.change or action.doubt)):
        return
    verbs = {write.verb for write in visit.trace.own_writes}
    is_edit = page.action.kind == "link" and Link(page.url).names_a_row and "delete" not in verbs
    # A form that revokes or archives the row does not show its words for editing.
    shows_row = any(TOKEN.search(value) for name in own.names for value in own.form.shown(name))
    if not (verbs and is_edit and shows_row and site.is_new("links after", subject_of(action))):
        return
    pressed = (b for b in own.form.buttons if (b.label or b.name) == action.scenario.get("submit"))
    saving = sending(Visit(page, visit.state), own, Entries({}, button=next(pressed, None)))
    links = [
        other
        for other in site.pages(visit.state)
        if len(other.leg) == 2 and other.leg[0].key == visit.leg[0].key
        if "link" in other.action.takes
        and other.action.key != page.action.key
        and Link(other.trace.url).names_a_row
    ]
    for link in sorted(links, key=lambda link: link.is_admin)[:_MOST_LINKS]:
        way = link.action.takes["link"]
        # The link that edits the row captures its own address as "link".
        noting = replace(link.action.with_keys(url="{address}"), takes={"address": way})
        again = replace(noting, continues=False, takes={}, change=AfterSave(saving))
        before = (*link.journey[:-1], noting, *visit.leg[:-1], saving)
        yield (*before, replace(again, detail=" after a save"))
