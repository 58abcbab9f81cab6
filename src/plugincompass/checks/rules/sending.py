"""What came of sending a form or following a link, for the rules that judge that."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tree_sitter import Node

from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.forms.sample_values import TOKEN
from plugincompass.checks.rules.locating import of_callback
from plugincompass.checks.rules.rule import Suspicion
from plugincompass.findings.blame import Blame
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import HttpCall, Mail, NonceUse, Records, WpDie, Write
from plugincompass.source import tree

FORM_FAILED = FindingType(
    "form_failed",
    "behaviour",
    "error",
    "One of the plugin's forms cannot work: it is always refused, reaches no handler, or has a "
    "field that its handler looks for under another name.",
    "Make the form's action, nonce and field names agree with the code that handles it.",
)
LINK_FAILED = FindingType(
    "link_failed",
    "behaviour",
    "error",
    "One of the plugin's own links, such as a row's action, is refused or leads nowhere.",
    "Make the link's nonce, action and page agree with the code that handles it.",
)
_REFERER_CHECKS = ("check_admin_referer", "check_ajax_referer")
_READS_A_VALUE = re.compile(r"isset|empty|absint|intval|wp_unslash|sanitize_\w+|filter_input")
_STORES = re.compile(
    rb"update_(option|\w+_meta)\b|wp_(insert|update|delete|trash)_\w+|wpdb->(insert|update|delete)"
)


class Failure(NamedTuple):
    # Continues a sentence that names the form or link.
    what: str
    origin: Origin | None
    hint: str
    # None are needed where the status tells.
    assertions: dict[str, Any] | None = None


def first_failure(
    trace: Trace, signs: Sequence[Callable[[Trace], Failure | None]]
) -> Suspicion | None:
    action = trace.action
    if action.kind not in ("form", "link") or action.doubt or not trace.is_sound:
        return None
    if trace.lacked_service or not (found := next(filter(None, (s(trace) for s in signs)), None)):
        return None
    kind = FORM_FAILED if action.kind == "form" else LINK_FAILED
    fault = Fault(
        kind, found.origin or origin_naming(trace), f"The {action.label} {found.what}", found.hint
    )
    assertions = found.assertions or (expected_effect(trace) if trace.page.status < 400 else None)
    return Suspicion(fault, proof={"assertions": assertions})


def expected_effect(trace: Trace) -> dict[str, Any]:
    """An assertion that the repaired plugin is likely to meet."""
    source = trace.source
    stores = any(_STORES.search(source.plugin.files[file]) for file in source.php_files)
    return {"stores": True} if stores else {"mail_contains": ["@"]}


def stopped_for_nonce(records: Records, blame: Blame) -> Origin | None:
    """WordPress tells nothing of a nonce that is empty, so the code that ended the request must."""
    is_valid = any(use.is_valid for use in records.of(NonceUse) if use.use == "checked")
    for stop in records.of(WpDie):
        origin = blame.of_stack(stop.stack)
        node = blame.source.node_at(origin.file, origin.line) if origin.source == "plugin" else None
        is_cores = any(frame.function in _REFERER_CHECKS for frame in stop.stack)
        if (is_cores and origin.source == "plugin") or (
            node and not is_valid and _follows_nonce_test(node)
        ):
            return origin
    return None


def _follows_nonce_test(node: Node) -> bool:
    """Whether it stands right under an `if` that asks for nothing but a nonce that fails."""
    branch = tree.enclosing(node, "if_statement", "else_clause", "else_if_clause", *tree.FUNCTIONS)
    test = branch.child_by_field_name("condition") if branch else None
    called = (
        {tree.called_name(call) for call in tree.find_all(test, *tree.CALLS)} if test else set()
    )
    checks = {"wp_verify_nonce", *_REFERER_CHECKS}
    is_denied = re.search(rf"!\s*\\?({'|'.join(checks)})", tree.text(test))
    others = re.search(r"[=<>]", tree.text(test).replace("->", ""))
    return bool(is_denied and not others) and all(map(_READS_A_VALUE.fullmatch, called - checks))


def has_effect(trace: Trace) -> bool:
    first = trace.page.first
    is_download = "content-disposition" in first.headers or not first.is_html
    return bool(trace.writes or first.records.of(Mail, HttpCall) or is_download)


def arrived(trace: Trace, value: object) -> bool:
    """Whether what was typed is in something that the request stored or sent."""
    records, token = trace.page.all_records, TOKEN.search(str(value))
    texts = [
        *(write.query for write in records.of(Write)),
        *(mail.text for mail in records.of(Mail)),
        *(call.url for call in records.of(HttpCall)),
    ]
    return any(token[0] in text.lower() if token else str(value) in text for text in texts)


def origin_naming(trace: Trace, *names: str) -> Origin:
    """Where the plugin gives one of these names, or else the code that printed the page."""
    blame = trace.blame
    found = (blame.of_name(name) or blame.of_text(name) for name in names if name)
    return next(filter(None, found), of_callback(blame, trace.action.callback))
