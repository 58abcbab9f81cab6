"""What the plugin exports is given to each of its uploads that takes a file of that type."""

import re
from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.action import Action, Journey
from plugincompass.checks.explore.plans import follow_up
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.sample_files import file_for

_MOST_LETTERS = 100_000
_DETAIL = " with an exported file"


@follow_up
def exports(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    """On a fresh site there is nothing to export, and not every upload is known yet."""
    trace, page = visit.trace, visit.trace.page
    suffix = re.search(r"\.(csv|json|xml)\b", page.headers.get("content-disposition", ""))
    is_file = trace.is_sound and page.status == 200 and 0 < len(page.text) < _MOST_LETTERS
    if not (suffix and is_file) or visit.state.is_fresh or visit.action.change:
        return
    if not site.is_new("export", visit.action.label):
        return
    # The address of the site that happened to play the journey must have no part in it.
    address = re.escape(trace.blame.site.url).replace("/", r"\\?/")
    name, content = f"sample{suffix[0]}", re.sub(address, "https://example.com", page.text)
    for earlier in [one for one in site.visits if one.state.is_fresh]:
        if importing := _with_file(earlier, name, content):
            yield visit.state.then(*earlier.way[:-1], replace(importing, detail=_DETAIL))


def _with_file(earlier: Visit, name: str, content: str) -> Action | None:
    action, files = earlier.action, earlier.action.scenario.get("files", {})
    if action.explores:
        fields = (node.attributes for node in earlier.trace.start.document.css("input[type=file]"))
        taken = (file_for(one.get("accept") or "", one.get("name") or "") for one in fields)
        takes_it = any(file.name == name for file in taken)
        return replace(action, exported={name: content}) if takes_it else None
    fitting = {
        key: {"name": name, "content": content} for key in files if files[key]["name"] == name
    }
    if action.change or not fitting:
        return None
    return replace(action.with_keys(files=files | fitting), alternatives=())
