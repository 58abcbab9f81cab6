"""A script, style or image that a page names, and that does not load.

Its control is the page that names it without the plugin, unless the file is in the plugin's folder.
"""

import re
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.rules.locating import that_ran
from plugincompass.checks.rules.rule import Control, Suspicion, disproved_if, last_changed, rule
from plugincompass.findings import types
from plugincompass.findings.blame import first_origin
from plugincompass.findings.fault import Fault
from plugincompass.findings.records import End
from plugincompass.plugins.bundle import DOES_NOT_SHIP

_REGISTERING = [
    f"wp_{verb}_{kind}" for verb in ("register", "enqueue") for kind in ("script", "style")
]


@rule()
def asset_missing(trace: Trace) -> Iterator[Suspicion]:
    blame = trace.blame
    assets = (asset for end in trace.page.records.of(End) for asset in end.assets)
    for asset in assets if trace.is_sound else ():
        if asset.lacks and not asset.printed:
            lacking = asset.lacks[0]
            message = (
                f"'{asset.handle}' is enqueued and never printed: its dependency '{lacking}' is "
                "not registered."
            )
            hint = "Correct the dependency's handle, or register it first."
            naming = trace.source.calls_naming(asset.handle, *_REGISTERING)
            origin = (
                first_origin(that_ran(trace, naming)) or blame.of_name(lacking) or blame.main_file
            )
            fault = Fault(types.ASSET_MISSING, origin, message, hint, asset.handle)
            yield Suspicion(fault, proof={"assertions": {"contains": [asset.handle]}})
    if trace.action.kind == "asset" and not _loads(trace):
        url = trace.request.url
        name = unquote(urlsplit(url).path).rpartition("/")[2]
        shown, controls = blame.shorten_url(url), []
        if f"/plugins/{blame.plugin.slug}/" not in url:
            bare = last_changed(trace.journey[:-1], without_plugin=True)
            controls.append(Control(bare, disproved_if(lambda other: name in other.page.text)))
        origin = blame.of_file_name(unquote(shown)) or blame.of_text(shown) or blame.main_file
        message = f"{shown} does not load: HTTP {trace.page.status}."
        remedy = DOES_NOT_SHIP if blame.plugin.leaves_out(shown) else None
        yield Suspicion(Fault(types.ASSET_MISSING, origin, message, remedy, shown), controls)


def _loads(trace: Trace) -> bool:
    """An address with no file's ending may be answered by PHP, and need arguments."""
    page, path = trace.page, urlsplit(trace.request.url).path
    is_a_file = re.search(r"\.\w+$", path.removesuffix(".php"))
    return (page.status == 200 and not page.is_html) or (
        page.status in (200, 400) and not is_a_file
    )
