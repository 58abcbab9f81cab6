"""A setting that is part of one of the page's own links is changed, and the link is followed."""

import re
from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.action import Action, opening
from plugincompass.checks.explore.plans import Steps, variation
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.sample_values import token_for
from plugincompass.checks.registry import check
from plugincompass.checks.rules.address_not_served import NewAddress
from plugincompass.checks.site.request import Page
from plugincompass.checks.variations.read_back import reopened
from plugincompass.checks.variations.uses import is_use, subject_of

_LINKS = ("#wpbody-content a", "#wpadminbar a")


@check("new-address", "behaviour", builds_on=("forms", "settings"))
@variation
def new_address(visit: Visit, site: SiteMap) -> Iterator[Steps]:
    """Changes each setting that is part of an address which its page gives, and opens that address."""
    own, start = visit.action.form, visit.trace.start
    if not (own and is_use(visit) and visit.is_admin and visit.trace.writes):
        return
    parts = {part for path in _addresses(start, visit) for part in path.split("/") if part}
    for name in own.names:
        is_text = own.form.fields[name][0].kind == "text"
        if (
            is_text
            and parts & {*own.form.shown(name)}
            and site.is_new(subject_of(visit.action), name)
        ):
            saving = visit.action.with_keys(fields={name: token_for(name)}, files=None)
            yield _following(
                visit, replace(saving, detail=f" with another {name}"), token_for(name)
            )


def _addresses(page: Page, visit: Visit) -> list[str]:
    """Those outside wp-admin that the page links to or spells out, relative to the site."""
    links = (a.attributes.get("href") or "" for a in page.document.css(", ".join(_LINKS)))
    texts = (*links, *(content.text() for content in page.document.css("#wpbody-content")))
    front = re.compile(re.escape(visit.trace.blame.site.url) + r"(/(?!wp-)[\w/-]*)")
    return [path for text in texts for path in front.findall(text)]


def _following(visit: Visit, saving: Action, word: str) -> Steps:
    saving = replace(saving, check="new-address", change=NewAddress(), alternatives=())
    saved = (*visit.journey[:-1], saving)
    again = yield (*saved, *reopened(saved, NewAddress()))
    link = {"selector": ", ".join(f"{one}[href*='/{word}']" for one in _LINKS), "attribute": "href"}
    is_linked = bool(again.trace.page.document.css_first(link["selector"]))
    paths = (path for path in _addresses(again.trace.page, again) if word in path.split("/"))
    if url := "{link}" if is_linked else next(paths, None):
        more = {
            "continues": True,
            "takes": {"link": link} if is_linked else {},
            "change": NewAddress(),
        }
        following = opening(
            "link to the new address", "other", "new-address", url, saving.user, **more
        )
        yield (*again.journey, following)
