"""Text that reaches a visitor from a post that visitors may not read. Only that post holds it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from plugincompass.checks.actions.action import ANY_ANSWER, Change
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.rules.locating import reading_line
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType

PRIVATE_CONTENT_SHOWN = FindingType(
    "private_content_shown",
    "security",
    "error",
    "Visitors get the text of a draft, a private post or a post with a password.",
    "Ask for post_status 'publish'. For one post, check is_post_publicly_viewable() or "
    "current_user_can( 'read_post', $id ). Check post_password_required() before showing content.",
)


@dataclass(frozen=True)
class HiddenPosts(Change):
    is_ordinary = False
    # Each word that must stay hidden, with what holds it, such as "a draft".
    secrets: Mapping[str, str]
    # The file and line of each function that ran for a page of wp-admin.
    admins_functions: frozenset[tuple[str, int]] = frozenset()


@rule(HiddenPosts)
def private_content_shown(trace: Trace) -> Iterator[Suspicion]:
    hidden = trace.action.change
    assert isinstance(hidden, HiddenPosts)
    if shown := [secret for secret in hidden.secrets if secret in trace.page.text]:
        message = (
            f"A visitor gets the text of {hidden.secrets[shown[0]]} from the {trace.action.label}."
        )
        fault = Fault(PRIVATE_CONTENT_SHOWN, reading_line(trace, hidden.admins_functions), message)
        yield Suspicion(fault, proof={"assertions": ANY_ANSWER | {"not_contains": shown}}, legs=2)
