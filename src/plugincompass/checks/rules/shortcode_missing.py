"""A page that the plugin published shows its shortcode as text.

It needs no control: WordPress leaves only a shortcode that nobody has registered.
"""

import re
from collections.abc import Iterator

from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.html import plain
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType

SHORTCODE_MISSING = FindingType(
    "shortcode_missing",
    "behaviour",
    "error",
    "A page that the plugin published holds only a shortcode, and that is not registered.",
    "Register the shortcode with add_shortcode(), or correct its name in the page's content.",
)


@rule()
def shortcode_missing(trace: Trace) -> Iterator[Suspicion]:
    is_published = trace.action.check == "rewrite-rules" and trace.action.may_add_fields
    for content in trace.page.document.css(".entry-content")[:1] if is_published else ():
        shown = re.fullmatch(r"\[([a-z]\w*[_-][\w-]+)( [^\]]*)?\]", plain(content.text()))
        if shown and (origin := trace.blame.of_text(f"[{shown[1]}]", f"[{shown[1]} ")):
            message = (
                f"The {trace.action.label} shows [{shown[1]}] as text, since it is not registered."
            )
            fault = Fault(SHORTCODE_MISSING, origin, message, subject=shown[1])
            yield Suspicion(fault, proof={"assertions": {"not_contains": [f"[{shown[1]}"]}})
