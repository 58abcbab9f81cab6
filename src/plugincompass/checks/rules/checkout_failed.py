"""Purchases that fail with no crash, where no entry of the customer's could have helped."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser
from tree_sitter import Node

from plugincompass.checks.actions.action import Basis
from plugincompass.checks.actions.store.purchase import Purchase, json_of
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.html import texts_of
from plugincompass.checks.rules.rule import Suspicion, rule
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import EarlyOutput, Exit, Redirect, WpDie, Write
from plugincompass.source import tree

CHECKOUT_FAILED = FindingType(
    "checkout_failed",
    "behaviour",
    "error",
    "No customer can finish the checkout: a gateway gives no usable result, a reply is spoilt, "
    "or a field is demanded that the form does not have.",
    "Return `result` and `redirect` from `process_payment()`, print nothing during the checkout's "
    "requests, and validate each field under the name that the form gives it.",
)
_POSTED = re.compile(r"""\$_(?:POST|REQUEST)\s*\[\s*['"]([\w-]+)['"]\s*\]""")


@rule()
def checkout_failed(trace: Trace) -> Iterator[Suspicion]:
    purchase, is_made_up = (
        trace.output.purchase,
        any(a.basis is Basis.GUESSED for a in trace.journey),
    )
    if not (purchase and purchase.stop and trace.is_sound) or trace.lacked_service or is_made_up:
        return
    if found := _spoilt_reply(purchase) or _demands_absent_field(purchase) or _bad_result(purchase):
        fault = Fault(CHECKOUT_FAILED, *found, subject=str(found[0].line))
        yield Suspicion(fault, proof={"assertions": None})


def _spoilt_reply(purchase: Purchase) -> tuple[Origin, str] | None:
    page, blame = purchase.last_page, purchase.step.session.blame
    is_for_script = re.search(r"wc-ajax=(checkout|update_order_review)|/wc/store/", page.url)
    # Output before the headers has a finding of its own.
    if not is_for_script or json_of(page) or purchase.reply or page.records.of(EarlyOutput):
        return None
    endings: list[Exit | Redirect | WpDie] = page.records.of(Exit, Redirect, WpDie)
    origins = (blame.of_stack(record.stack) for record in endings)
    origin = next((one for one in origins if one.source == "plugin"), None)
    message = f"The checkout's script cannot read its reply. Expected {purchase.stop}."
    return (origin, message) if origin else None


def _demands_absent_field(purchase: Purchase) -> tuple[Origin, str] | None:
    if not isinstance(messages := purchase.reply.get("messages"), str):
        return None
    session, names = purchase.step.session, {name.partition("[")[0] for name in purchase.seen}
    for node in LexborHTMLParser(messages).css("[data-id]"):
        name = node.attributes.get("data-id") or ""
        is_demanded = name not in names and "is a required field" in node.text()
        if is_demanded and (origin := session.blame.of_name(name)):
            return origin, f"The checkout requires the field '{name}', and does not show it."
    for origin, keys in _refusing_tests(purchase, texts_of(messages, "li, div")):
        if (absent := keys - names) == keys and all(_is_only_read(purchase, k) for k in absent):
            return origin, (
                f"The checkout refuses every order for want of '{min(absent)}', which is no "
                f"field of its form. Expected {purchase.stop}."
            )
    return None


def _refusing_tests(purchase: Purchase, said: list[str]) -> Iterator[tuple[Origin, set[str]]]:
    """Each condition under which the plugin refused the order, with the posted keys in it."""
    source = purchase.step.session.source
    for file, name in (*source.identifiers("wc_add_notice"), *source.identifiers("add")):
        if not (call := tree.enclosing(name, *tree.CALLS)):
            continue
        words = [tree.text(part).strip() for part in tree.within(call, "string_content")]
        is_said = any(len(word) > 10 and word in text for word in words for text in said)
        branch = tree.enclosing(call, "if_statement", "else_if_clause", "else_clause")
        test = branch.child_by_field_name("condition") if branch else None
        if is_said and test and (keys := _posted_keys(test)):
            yield Origin("plugin", file, tree.line_of(test)), keys


def _posted_keys(test: Node) -> set[str]:
    """Those in the condition, or in what was assigned to its variables."""
    variables = {tree.text(name) for name in tree.within(test, "variable_name")}
    function = tree.enclosing(test, *tree.FUNCTIONS)
    assignments = tree.within(function, "assignment_expression") if function else ()
    parts = [a for a in assignments if tree.text(a.child_by_field_name("left")) in variables]
    return {key for part in (test, *parts) for key in _POSTED.findall(tree.text(part))}


def _is_only_read(purchase: Purchase, key: str) -> bool:
    """Nothing that the plugin ships could add such a field, and no script on the page does."""
    word = re.compile(rf"(?<![\w-]){re.escape(key)}(?![\w-])")
    files = purchase.step.session.plugin.files
    scripts = (code.decode(errors="replace") for n, code in files.items() if n.endswith("js"))
    pages = (page.text for _, page in purchase.step.pages)
    inline = (n.text() for text in pages for n in LexborHTMLParser(text).css("script"))
    is_others = re.search("token|captcha|turnstile|nonce|response", key)
    return not (is_others or any(map(word.search, (*scripts, *inline))))


def _bad_result(purchase: Purchase) -> tuple[Origin, str] | None:
    gateway, reply = purchase.store.gateway(purchase.payment_method), purchase.reply
    if not (gateway and purchase.placing and "result" in reply):
        return None
    origin = purchase.step.session.blame.of_callback(gateway.payment)
    if reply["result"] == "success":
        return origin, f"process_payment() of {gateway.id} leads nowhere. Expected {purchase.stop}."
    has_order = any(write.table == "wc_orders" for write in purchase.placing.records.of(Write))
    if has_order and not (reply.get("messages") or reply.get("reload")):
        return origin, (
            f"process_payment() of {gateway.id} returns neither success nor a reason, so Place "
            "order ends in an error that says nothing."
        )
    return None
