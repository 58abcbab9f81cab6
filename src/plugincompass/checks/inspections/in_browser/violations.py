"""What axe-core finds in the plugin's own markup."""

import asyncio
from collections import Counter

from pydantic import BaseModel

from plugincompass.checks.browser.own_markup import NOT_OWN, OwnPage
from plugincompass.checks.browser.scripts import script

_MOST_FOR_A_RULE = 5


class Violation(BaseModel):
    rule: str
    help: str
    advice: str
    selector: str
    html: str
    # Texts by which to find the element in the source, the most telling first.
    marks: list[str]
    # For too little contrast: those of the text and of its background.
    colours: list[str]


async def own_violations(page: OwnPage, axe: str) -> list[Violation]:
    if not page.roots:
        return []
    await page.tab.page.evaluate(f"() => {{ const define = undefined; {axe}\n}}")
    running = page.tab.page.evaluate(script("violations"), [page.roots, NOT_OWN, page.bare])
    counts, own = Counter[str](), []
    for answer in await asyncio.wait_for(running, page.tab.milliseconds() / 1000):
        found = Violation(**answer)
        if counts[found.rule] < _MOST_FOR_A_RULE and not _has_others_colours(page, found):
            counts[found.rule] += 1
            own.append(found)
    return own


def _has_others_colours(page: OwnPage, found: Violation) -> bool:
    """Colours that the plugin never names are the theme's or WordPress's."""
    if not found.colours:
        return False
    names = [colour for colour in found.colours if colour not in ("#ffffff", "#000000")]
    names += [f"#{name[1::2]}" for name in names if name[1::2] == name[2::2]]
    files = page.tab.step.session.plugin.files
    code = (text.lower() for name, text in files.items() if name.endswith((".css", ".php", ".js")))
    return not any(name.encode() in text for text in code for name in names)
