"""A page that the plugin published shows its shortcode as text.

Its control is that shortcode in a page of ours, since a plugin may register it only for pages.
"""

import re
from collections.abc import Iterator

from plugincompass.checks.actions.action import scenario
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.rules.rule import Control, Suspicion, disproved_if, last_changed, rule
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import Rendered

SHORTCODE_MISSING = FindingType(
    "shortcode_missing",
    "behaviour",
    "error",
    "A page that the plugin published holds only a shortcode, and that is not registered.",
    "Register the shortcode with add_shortcode(), or correct its name in the page's content.",
)
LIST_OF_PAGES = "list of pages"
# Another rule may answer at the page's address, so its content is read from the REST API.
_ONLY_A_SHORTCODE = re.compile(r'"rendered":"<p>\[([a-z]\w*[_-][\w-]+)( [^\]]*)?\]<\\?/p>\\n"')


@rule()
def shortcode_missing(trace: Trace) -> Iterator[Suspicion]:
    text = trace.page.text if trace.action.label == LIST_OF_PAGES else ""
    for tag, _ in _ONLY_A_SHORTCODE.findall(text):
        if origin := trace.blame.of_text(f"[{tag}]", f"[{tag} "):
            message = (
                f"The page that the plugin publishes shows [{tag}] as text: it is not registered."
            )
            fault = Fault(SHORTCODE_MISSING, origin, message, subject=tag)
            showing = last_changed(trace.journey, scenario=scenario("shortcode", shortcode=tag))
            control = Control(showing, disproved_if(lambda other: other.records.of(Rendered)))
            yield Suspicion(fault, [control], {"assertions": {"not_contains": [f"[{tag}"]}})
