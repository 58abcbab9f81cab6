"""The files that a page names."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote, urljoin, urlsplit

from plugincompass.checks.actions.action import Action, Journey, scenario
from plugincompass.checks.explore.plans import follow_up
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.parsing import quoted_for_css

_OTHERS_FILES = re.compile(r"/wp-(includes|admin)/|/themes/|/uploads/")


@follow_up
def assets(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    """The scripts, styles and images that the plugin names, and does not ship under that name."""
    trace, action = visit.trace, visit.action
    if (
        not trace.is_sound
        or action.kind in ("asset", "browser")
        or (action.change and not action.change.is_ordinary)
    ):
        return
    plugin, facts = site.source.plugin, trace.blame.site
    for node in trace.page.document.css("script[src], link[rel~=stylesheet], img[src]"):
        attribute = "href" if node.tag == "link" else "src"
        address = (node.attributes.get(attribute) or "").partition("?")[0]
        url = address if "://" in address or "[" in address else urljoin(trace.page.url, address)
        if not (
            address
            and url.startswith(f"{facts.url}/")
            and site.is_new("asset", url.removeprefix(facts.url))
        ):
            continue
        path = unquote(urlsplit(url).path)
        inside = posixpath.normpath(path).partition(f"/wp-content/plugins/{plugin.slug}/")[2]
        name = address.rpartition("/")[2]
        if inside in plugin.files and facts.content_dir not in path:
            site.observed.loaded_assets.add(inside)
        elif inside or (
            name and not _OTHERS_FILES.search(path) and trace.blame.of_text(unquote(name))
        ):
            handle = node.attributes.get("id")
            test = (
                f"id={quoted_for_css(handle)}" if handle else f"{attribute}*={quoted_for_css(name)}"
            )
            takes = {"asset": {"selector": f"{node.tag}[{test}]", "attribute": attribute}}
            fetching = scenario("endpoint", action.user, url="{asset}")
            yield (
                *visit.journey,
                Action(
                    f"file {name}", "asset", action.check, fetching, continues=True, takes=takes
                ),
            )
