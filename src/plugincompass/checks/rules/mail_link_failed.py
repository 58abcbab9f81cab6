"""A link in the plugin's mail that leads nowhere, or that does no more than one with a wrong token."""

import re
from collections.abc import Iterator

from plugincompass.checks.actions.action import ANY_ANSWER, scenario
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.html import visible_text
from plugincompass.checks.rules.locating import of_callback, that_ran
from plugincompass.checks.rules.rule import Control, Suspicion, disproved_if, last_changed, rule
from plugincompass.checks.rules.sending import LINK_FAILED, has_effect
from plugincompass.findings.fault import Fault
from plugincompass.findings.records import Mail, WpDie
from plugincompass.source import tree
from plugincompass.source.plugin_source import Spot

CHECK = "mail-links"
_TOKEN = re.compile(r"(?<=[=/])(?=\w*[\dA-Z])(?=\w*[A-Za-z])[A-Za-z0-9]{10,}(?=[&/]|$)")
_HINT = "Make the link's address, parameter and token agree with the code that handles it."


@rule()
def mail_link_failed(trace: Trace) -> Iterator[Suspicion]:
    action, page, blame = trace.action, trace.page, trace.blame
    if "mail_link" not in action.takes or not (trace.is_sound and trace.previous):
        return
    if has_effect(trace) or trace.lacked_service or page.is_login:
        return
    stops = (blame.of_stack(stop.stack) for stop in page.records.of(WpDie))
    senders = (blame.of_stack(mail.stack) for mail in trace.previous.records.of(Mail))
    own = (origin for origin in (*stops, *senders) if origin.source == "plugin")
    origin, shown = next(own, of_callback(blame, action.callback)), visible_text(page.text)
    if page.status == 404:
        message = f"The {action.label} answers HTTP {page.status}."
        yield Suspicion(Fault(LINK_FAILED, origin, message, _HINT))
    elif page.status < 400 and reads_awaiting_a_page(trace):
        return
    # A script may be what reads the token.
    elif (token := _TOKEN.search(trace.url)) and (page.status >= 400 or not trace.assets):

        def differs(other: Trace) -> bool:
            is_same = (other.page.status, other.blocks) == (page.status, trace.blocks)
            return not is_same or visible_text(other.page.text) != shown or token[0] in page.text

        url = _TOKEN.sub(
            lambda found: "0a" * (len(found[0]) // 2) + "0" * (len(found[0]) % 2), trace.url
        )
        wrong = scenario("endpoint", action.user, url=url, assertions=ANY_ANSWER)
        control = Control(last_changed(trace.journey, scenario=wrong), disproved_if(differs))
        message = f"The {action.label} does no more than it does with a wrong token."
        message += f" It answers HTTP {page.status}: {shown[:120]}" * (page.status >= 400)
        proof = {} if page.status >= 400 else {"assertions": {"stores": True}}
        yield Suspicion(Fault(LINK_FAILED, origin, message, _HINT), [control], proof)


def reads_awaiting_a_page(trace: Trace) -> list[Spot]:
    """Code that did not run and reads the link, as a shortcode does that nobody has put in a page."""
    named = (spot for key, _ in trace.sent for spot in trace.source.strings(key))
    reads = [
        spot
        for spot in named
        if re.match(
            r"\$_(GET|REQUEST)\b", tree.text(tree.enclosing(spot.node, "subscript_expression"))
        )
    ]
    has_run = trace.coverage.is_on and that_ran(trace, reads)
    return reads if trace.source.find_text("add_shortcode") and not has_run else []
