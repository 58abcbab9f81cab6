"""An address that was put together as if every site were at its host's root, with pretty permalinks.

Mostly it needs no control: the address is in the page, and the words that made it are in the plugin.
Otherwise it is opened here, and on the usual site.
"""

import re
from collections.abc import Iterator
from urllib.parse import urljoin, urlsplit

from plugincompass.checks.actions.action import opening
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.rules.locating import that_ran
from plugincompass.checks.rules.rule import Control, Suspicion, disproved_if, last_changed, rule
from plugincompass.findings.blame import first_origin
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import Redirect
from plugincompass.source import tree

ADDRESS_MISBUILT = FindingType(
    "address_misbuilt",
    "compatibility",
    "error",
    "A link, form or request leads nowhere on a site that is in a subfolder or has plain permalinks.",
    "Start addresses with admin_url(), home_url(), rest_url() or plugins_url(), and add to their "
    "query with add_query_arg().",
    example="echo '<a href=\"/wp-admin/tools.php?page=shop\">Shop</a>'; // Leaves out /blog.",
)
_ATTRIBUTES = {"a": "href", "form": "action", "script": "src", "img": "src", "link": "href"}
_WORDPRESS_PATH = re.compile(r"/wp-(admin|content|includes|json|login\.php)\b")
_SECOND_QUERY = re.compile(
    r"\?(?:p|page_id|rest_route|post_type|cat|author)=[^&#?]*(\?[\w\[\]-]+=)"
)


@rule()
def address_misbuilt(trace: Trace) -> Iterator[Suspicion]:
    page, blame = trace.page, trace.blame
    site = blame.site.first_url
    is_plain = "rest_route=/" in page.headers.get("link", "") or "rest_route=" in page.text
    if not trace.is_sound or not (is_plain or urlsplit(site).path):
        return
    for node in page.document.css(", ".join(f"{t}[{a}]" for t, a in _ATTRIBUTES.items())):
        name = _ATTRIBUTES[node.tag or ""]
        written = (node.attributes[name] or "").strip()
        words, harm = _trouble(written, site, is_plain=is_plain)
        if origin := _line_with(words, trace) or _line_naming_file(words, trace):
            selector, folder = f"{node.tag}[{name}*='{words}']", urlsplit(site).path
            if folder and _WORDPRESS_PATH.match(words):
                selector += f":not([{name}*='{{site_url}}{words}']):not([{name}^='{folder}/'])"
            message = f"The {trace.action.label} has the address {words}, which {harm}."
            fault = Fault(ADDRESS_MISBUILT, origin, message, subject=words)
            yield Suspicion(fault, proof={"assertions": {"selector_count": {selector: 0}}})
        elif node.tag in ("a", "form"):
            yield from _if_dead(written, f"{node.tag}[{name}", trace, is_plain=is_plain)
    for hop in (*page.earlier, page):
        words, harm = _trouble(hop.headers.get("location", ""), site, is_plain=is_plain)
        senders = (blame.of_stack(redirect.stack) for redirect in hop.records.of(Redirect))
        if words and (origin := next((one for one in senders if one.source == "plugin"), None)):
            message = (
                f"The {trace.action.label} redirects to an address with {words}, which {harm}."
            )
            stays = {"not_contains": [words]} if hop is not page else {"status_code": 200}
            fault = Fault(ADDRESS_MISBUILT, origin, message, subject=words)
            yield Suspicion(fault, proof={"assertions": stays})
    for use in trace.uses:
        failed = [(one.request.url, one.sender) for one in use.exchanges]
        for url, sender in (*use.outside_folder.items(), *failed):
            words, harm = _trouble(url, site, is_plain=is_plain)
            if words and sender:
                message = f"A script on the {trace.action.label} asks for {words}, which {harm}."
                fault = Fault(ADDRESS_MISBUILT, sender, message, subject=words)
                yield Suspicion(fault, proof={"assertions": {"no_console_errors": True}})


def _if_dead(written: str, start: str, trace: Trace, *, is_plain: bool) -> Iterator[Suspicion]:
    """For a folder that is there twice, or a pretty path on a plain site. `start` begins its selector."""
    site, action = trace.blame.site.url, trace.action
    folder, path = urlsplit(site).path, written.removeprefix(site).partition("?")[0]
    is_doubled = bool(folder) and path.startswith(f"{folder}/")
    is_pretty = is_plain and bool(re.fullmatch(r"(/(?!wp-)[\w-]+)+/?", path))
    # A plugin with rewrite rules of its own plainly needs them.
    is_pretty = is_pretty and not trace.source.find_text("add_rewrite_")
    if not (written.startswith(site) and (is_doubled or is_pretty)):
        return
    # WordPress itself doubles the folder in some links of a network, as in wp_lostpassword_url().
    if cores := _WORDPRESS_PATH.match(path.removeprefix(folder)):
        is_this_page = path == urlsplit(trace.page.url).path
        if not (is_this_page or trace.source.find_text(cores[0][1:])):
            return
    if not (
        building := that_ran(trace, trace.source.calls("home_url", "site_url", "get_site_url"))
    ):
        return
    opened = opening(
        "address", "page", action.check, path.removeprefix(folder * is_doubled), action.user
    )
    there = opened.with_keys(url=f"{{site_url}}{path}")
    usual = trace.journey[trace.journey[0].site is not None :]
    without = last_changed(trace.journey, without_plugin=True)

    def has_address(other: Trace) -> bool:
        """A control may run on another of the run's sites, which has its own host or folder."""
        url = other.blame.site.url
        return url + path.replace(folder, urlsplit(url).path, 1) in other.page.text

    controls = [
        Control(without, disproved_if(has_address)),
        Control((*trace.journey, there), disproved_if(_is_served)),
        Control((*usual, opened), disproved_if(lambda other: not _is_served(other))),
    ]
    harm = "has the site's folder twice" if is_doubled else "exists only with pretty permalinks"
    message = f"The {action.label} has the address {path}, which {harm} and leads nowhere."
    near = [spot for spot in building if re.search(r"\$|sprintf", tree.text(spot.node))]
    named = [spot for spot in building if path.strip("/") in tree.text(spot.node)]
    origin = first_origin(named or near or building) or trace.blame.main_file
    counts = {f"{start}^='{{site_url}}{path}']": 0}
    fault = Fault(ADDRESS_MISBUILT, origin, message, subject=harm)
    yield Suspicion(fault, controls, {"assertions": {"selector_count": counts}})


def _is_served(trace: Trace) -> bool:
    """With plain permalinks, any path gets the front page."""
    return trace.page.status == 200 and not trace.page.document.css_first("body.home")


def _trouble(written: str, site: str, *, is_plain: bool) -> tuple[str, str]:
    """The part of an address that is wrong, and what comes of it. Both are empty for a sound one."""
    host = urljoin(site, "/")[:-1]
    path = re.split(r"[?#'\\]", written.removeprefix(host))[0]
    if host != site and _WORDPRESS_PATH.match(path):
        return path, "is outside the site's folder and answers 404"
    if host != site and path.startswith(f"{(doubled := 2 * site.removeprefix(host))}/wp-"):
        return doubled, "has the site's folder twice and leads nowhere"
    if is_plain and (found := _SECOND_QUERY.search(written)) and written.startswith(site):
        return found[1], "starts a second query and so is never read"
    if is_plain and path.startswith(f"{site.removeprefix(host)}/wp-json/"):
        return "/wp-json/", "does not lead to the REST API without pretty permalinks"
    return "", ""


def _line_with(words: str, trace: Trace) -> Origin | None:
    """Where the plugin's strings hold it, or else the start of it."""
    start = "/".join(words.split("/")[:2]) + "/"
    for text in filter(None, (words, start * words.startswith("/wp-content/"))):
        spots = [*trace.source.nodes_holding(text)]
        if origin := first_origin(that_ran(trace, spots)):
            lines = (n for f, n in trace.source.lines_holding(text) if f == origin.file)
            return Origin("plugin", origin.file, next(n for n in lines if n >= (origin.line or 0)))
    return None


def _line_naming_file(path: str, trace: Trace) -> Origin | None:
    """For an address that was put together from parts, and names one of the plugin's files."""
    file = path.partition(f"/plugins/{trace.source.plugin.slug}/")[2]
    return trace.blame.of_file_name(file) if file in trace.source.plugin.files else None
