"""The plugin's scripts and styles: do those that a page names load, and are any never named?"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

from plugincompass.checks.bench import Bench, Step
from plugincompass.checks.client import Page, Visit
from plugincompass.findings.blame import Blame, Origin
from plugincompass.findings.records import of_kind
from plugincompass.models.result import Finding

_OTHERS = re.compile(r"/wp-(includes|admin)/|/themes/|/uploads/")
_NOT_MEANT_TO_LOAD = re.compile(r"(^|/)(vendor|tests?|docs?|src|lib)/|rtl\.(min\.)?css$")
# In a larger plugin most stylesheets belong to screens that the audit never reaches.
_FEW_STYLESHEETS = 6


class Assets:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._checked: set[str] = set()

    async def check(self, step: Step, page: Page) -> None:
        blame = self._bench.blame
        for end in of_kind(await step.records(), "end"):
            for asset in end.data.get("assets", ()):
                if asset["lacks"] and not asset["printed"]:
                    step.report(_lacks_dependency(asset["handle"], asset["lacks"][0], blame))
        if "html" not in page.headers.get("content-type", ""):
            return
        for node in LexborHTMLParser(page.text).css("script[src], link[rel~=stylesheet], img[src]"):
            address = node.attributes.get("src") or node.attributes.get("href") or ""
            url = urljoin(page.url, address).partition("?")[0]
            if address and url not in self._checked:
                self._checked.add(url)
                if finding := await self._fault_of(url):
                    step.report(finding)

    async def _fault_of(self, url: str) -> Finding | None:
        bench, path = self._bench, unquote(urlsplit(url).path)
        inside = posixpath.normpath(path).partition(f"/wp-content/plugins/{bench.plugin.slug}/")[2]
        is_file_path = bench.site.facts.content_dir in path
        if inside in bench.plugin.files and not is_file_path:
            bench.loaded_assets.add(inside)
            return None
        is_here = urlsplit(url).netloc == urlsplit(bench.site.facts.url).netloc
        if not is_here or (_OTHERS.search(path) and not inside):
            return None
        named = bench.blame.of_text(re.escape(path.rpartition("/")[2] or path))
        if not (inside or named):
            return None
        if bench.connection.client.is_own(url):
            answer = await bench.traffic().visit(Visit(url))
            if answer.status == 200 and "html" not in answer.headers.get("content-type", ""):
                return None
            if answer.status in (200, 400) and not re.search(r"\.\w+$", path.removesuffix(".php")):
                return None
        hint = "Correct the URL, with plugins_url( 'path', __FILE__ ), or ship the file."
        message = f"{bench.blame.shorten_url(url)} does not load: HTTP 404."
        return (named or bench.blame.main_file).finding("asset_missing", message, hint)


def _lacks_dependency(handle: str, lacking: str, blame: Blame) -> Finding:
    return (blame.of_name(lacking) or blame.main_file).finding(
        "asset_missing",
        f"'{handle}' is enqueued and never printed: its dependency '{lacking}' is not registered.",
        "Correct the dependency's handle, or register it first.",
    )


def unloaded_stylesheets(blame: Blame, loaded: Iterable[str]) -> Iterator[Finding]:
    files = blame.plugin.files
    stems = {_stem(name) for name in loaded}
    sheets = [
        name for name in files if name.endswith(".css") and not _NOT_MEANT_TO_LOAD.search(name)
    ]
    if len({_stem(name) for name in sheets}) > _FEW_STYLESHEETS:
        return
    indirect = b"".join(
        text for name, text in files.items() if name.endswith((".css", "block.json"))
    )
    for name in sorted(sheets, key=len):
        base = name.rpartition("/")[2]
        if _stem(name) not in stems and base.encode() not in indirect and files[name].strip():
            stems.add(_stem(name))
            origin = blame.of_text(re.escape(base)) or Origin("plugin", name)
            yield origin.finding(
                "stylesheet_never_loaded",
                f"{name} did not load on any page that was tried.",
                "Enqueue it with wp_enqueue_style() where it is needed. Ignore this if it belongs "
                "to a page that no test opened.",
            )


def _stem(name: str) -> str:
    return posixpath.normpath(name).removesuffix(".css").removesuffix(".min")
