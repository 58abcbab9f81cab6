"""Do the scripts, styles and images that a page names load?"""

import posixpath
import re
from urllib.parse import unquote, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from plugincompass.checks.forms.parsing import quoted_for_css
from plugincompass.checks.site.request import Page, Request, Told
from plugincompass.checks.site.retelling import scenario, with_keys
from plugincompass.checks.site.session import SiteSession
from plugincompass.checks.site.step import Step
from plugincompass.findings import types
from plugincompass.findings.blame import Blame
from plugincompass.findings.fault import Fault
from plugincompass.findings.records import Asset, End

_OTHERS = re.compile(r"/wp-(includes|admin)/|/themes/|/uploads/")


async def check_assets(step: Step, page: Page) -> None:
    session = step.session
    for end in page.records.of(End):
        for asset in end.assets:
            if asset.lacks and not asset.printed:
                step.report(_lacks_dependency(asset, session.blame))
    if not page.is_html:
        return
    for node in LexborHTMLParser(page.text).css("script[src], link[rel~=stylesheet], img[src]"):
        address = node.attributes.get("src") or node.attributes.get("href") or ""
        url = urljoin(page.url, address.partition("?")[0])
        if address and url not in session.observed.checked_asset_urls:
            session.observed.checked_asset_urls.add(url)
            if fault := await _fault_of(session, url):
                fault.reproduce = step.reproduction(_fetching(node, step))
                step.report(fault)


def _fetching(node: LexborNode, step: Step) -> list[Told]:
    """A repair may change its address, so the scenario reads that from the page."""
    attribute = "href" if node.tag == "link" else "src"
    name = (node.attributes.get(attribute) or "").partition("?")[0].rpartition("/")[2]
    handle = node.attributes.get("id")
    test = f"id={quoted_for_css(handle)}" if handle else f"{attribute}*={quoted_for_css(name)}"
    capture = {"asset": {"selector": f"{node.tag}[{test}]", "attribute": attribute}}
    fetch = scenario(f"{name} loads", "endpoint", url="{asset}", assertions={"status_code": 200})
    return [*with_keys(step.scenarios, capture=capture), fetch]


async def _fault_of(session: SiteSession, url: str) -> Fault | None:
    path, site, blame = unquote(urlsplit(url).path), session.site.facts, session.blame
    inside = posixpath.normpath(path).partition(f"/wp-content/plugins/{session.plugin.slug}/")[2]
    if inside in session.plugin.files and site.content_dir not in path:
        session.observed.loaded_assets.add(inside)
        return None
    if urlsplit(url).netloc != urlsplit(site.url).netloc or (_OTHERS.search(path) and not inside):
        return None
    named = blame.of_text(path.rpartition("/")[2] or path)
    if not (inside or named):
        return None
    if session.client.is_own(url):
        answer = await session.unjudged().request(Request(url))
        if answer.status == 200 and not answer.is_html:
            return None
        if answer.status in (200, 400) and not re.search(r"\.\w+$", path.removesuffix(".php")):
            return None
    shown = blame.shorten_url(url)
    message = f"{shown} does not load: HTTP 404."
    return Fault(types.ASSET_MISSING, named or blame.main_file, message, subject=shown)


def _lacks_dependency(asset: Asset, blame: Blame) -> Fault:
    lacking = asset.lacks[0]
    return Fault(
        types.ASSET_MISSING,
        blame.of_name(lacking) or blame.main_file,
        f"'{asset.handle}' is enqueued and never printed: its dependency '{lacking}' is not "
        "registered.",
        "Correct the dependency's handle, or register it first.",
        subject=asset.handle,
    )
