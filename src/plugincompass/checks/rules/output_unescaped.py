"""A marker that became an element or an attribute. No page holds its made-up name by chance."""

from collections.abc import Iterator

from plugincompass.checks.actions.action import ANY_ANSWER
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.rules.locating import printing_line
from plugincompass.checks.rules.markers import Marking, became_markup
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import SqlError
from plugincompass.source.inputs import key_of

OUTPUT_UNESCAPED = FindingType(
    "output_unescaped",
    "security",
    "error",
    "A value from someone who may not post HTML becomes an element or an attribute of a page.",
    "Escape it where it is printed: esc_html() in text, esc_attr() inside quotes, esc_url() for "
    "an address, or wp_kses_post() where some markup is allowed.",
)
_FOR_SCRIPTS = "Insert it with textContent or jQuery's text(), or escape it before it becomes HTML."


@rule(Marking)
def output_unescaped(trace: Trace) -> Iterator[Suspicion]:
    marking, page = trace.action.change, trace.page
    assert isinstance(marking, Marking)
    is_seen = marking.is_later_page or marking.answer_counts or page.earlier
    # A database error is printed only because this is a test site.
    if not (is_seen and marking.must_be_escaped) or trace.records.of(SqlError):
        return
    where = f"on the {trace.action.label}" if marking.is_later_page else "on the page that answers"
    for marker, what in became_markup(page, marking.markers):
        message = f"{marking.sender} can add HTML {where}: {marking.naming(marker)} became {what}."
        by_script = next((use.marked_by for use in trace.uses if use.marked_by), None)
        origin = by_script or printing_line(trace, key_of(marker.key), marker.word)
        fault = Fault(OUTPUT_UNESCAPED, origin, message, _FOR_SCRIPTS if by_script else None)
        absent = {"selector_count": {marker.selector: 0}}
        proof = {"assertions": absent if trace.uses else ANY_ANSWER | absent}
        yield Suspicion(fault, proof=proof, legs=1 + marking.is_later_page)
