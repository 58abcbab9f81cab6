"""Findings for PHP's errors."""

import html
import re

from plugincompass.findings.blame import Blame, Origin, thrown_from
from plugincompass.findings.php_gaps import refuse_if_php_lacks_it
from plugincompass.findings.records import Frame, Record, of_kind
from plugincompass.models.result import Finding

NEEDS_WOOCOMMERCE = (
    "This is WooCommerce's. Check that WooCommerce is loaded before using it, and test with "
    "woocommerce in required_plugins."
)
_HINTS = {
    r"undefined function (\w+\\)*(wc_|WC\(|is_(product|cart|checkout|shop|woocommerce))"
    r"""|["'](WC_\w+|WooCommerce)["'] not found""": NEEDS_WOOCOMMERCE,
    r"undefined function (\w+\\)*(get_current_screen|is_plugin_active|get_plugins?(_data)?|dbDelta"
    r"|add_settings_\w+|add_(sub)?menu_page|add_meta_box|wp_handle_\w+|media_\w+|download_url"
    r"|WP_Filesystem|wp_generate_attachment_metadata|post_exists|wp_delete_user)\(": (
        "This function is loaded in wp-admin only. Require its file from wp-admin/includes, or "
        "call it only where it exists."
    ),
    r"undefined function (\w+\\)*(wp_get_current_user|is_user_logged_in|wp_\w*nonce|wp_mail"
    r"|get_userdata|get_user_by|wp_(safe_)?redirect)\(": (
        "This function does not exist yet while plugins load. Call it from a hook such as init."
    ),
    "undefined function|not found": "Check the name, and that its file is required before this.",
    "syntax error|Unclosed|Unmatched": "Correct the syntax on this line or just before it.",
    "Cannot (re)?declare": "Give it a name with the plugin's own prefix, and load it once.",
    "Failed opening required": "Correct the path, and check that .distignore keeps the file.",
    "Allowed memory size|call stack size": "Look for endless recursion, such as a hook refired.",
    "Too few arguments": "Pass the number of arguments to add_action() or add_filter().",
}
_COMPLAINERS = {"_doing_it_wrong": "doing_it_wrong", "_deprecated": "php_deprecated"}
_HEADERS_SENT = re.compile(r"output started at (.+):(\d+)\)")


def fatal_finding(record: Record, request: list[Record], blame: Blame) -> Finding:
    """`request` holds the other records of the request that it ended."""
    refuse_if_php_lacks_it(record)
    if missing := _missing_callback(record, blame):
        return missing
    stack = [*record.stack, *thrown_from(record.message)]
    origin = blame.of_stack(stack, is_fatal=True)
    for sample in of_kind(request, "sample"):
        if origin.source != "plugin":
            origin = blame.of_stack(sample.stack, is_fatal=True)
    message = blame.shorten(record.message.partition("\nStack trace:")[0])
    message = re.sub(r" in \S+(?: : eval\(\)'d code)?:\d+$", "", message)
    if origin.source != "plugin":
        origin = _likely_place(record, origin, blame)
    if not blame.of_frame(stack[0]).file:
        message += f" (raised in {blame.shorten(stack[0].file)}:{stack[0].line})"
    if message.startswith("Maximum execution time"):
        return hang_finding(origin, message)
    hint = next((hint for pattern, hint in _HINTS.items() if re.search(pattern, message)), None)
    code = "php_parse_error" if record.data["label"] == "Parse error" else "php_fatal"
    hint = hint or "Correct this line: PHP stops here, and the visitor gets an error page."
    return origin.finding(code, f"{record.data['label']}: {message}", hint)


def _missing_callback(record: Record, blame: Blame) -> Finding | None:
    said = record.message.partition(" in /")[0].partition("valid callback")[2]
    named = re.search(
        r"""(?:function|method) ["']([^"']+)["']|method \S*?(\w+)\(\)|class ["'](.+?)["']""", said
    )
    if not named or blame.of_frame(record.stack[0]).source != "core":
        return None
    name = next(filter(None, named.groups()))
    return missing_callback_finding(name, blame) if blame.of_name(_last_part(name)) else None


def _last_part(name: str) -> str:
    return re.split(r"::|\\", name)[-1]


def missing_callback_finding(name: str, blame: Blame) -> Finding:
    """The same finding whether the hook fired or was only inspected."""
    # A method's name is often a common word, so the line that hooks it comes first.
    hooking = rf"""add_(action|filter)\s*\(.*,.*['"\\:]{re.escape(_last_part(name))}['"]"""
    owner = re.escape(_last_part(name.rpartition("::")[0]))
    origin = blame.of_text(rf"(?=add_.*\b{owner}\b){hooking}") or blame.of_text(hooking)
    return (origin or blame.of_name(_last_part(name)) or blame.main_file).finding(
        "callback_missing",
        f"The callback {_last_part(name)} does not exist or cannot be called, so its hook ends in "
        "a fatal error.",
        "Hook a function or public method that exists, with its namespace or class.",
    )


def hang_finding(origin: Origin, what: str) -> Finding:
    hint = (
        "Look for an infinite loop or a wait that never ends. If the work is only slow, raise "
        "TEST_STEP_TIMEOUT."
    )
    return origin.finding("hang", what, hint)


def _likely_place(record: Record, origin: Origin, blame: Blame) -> Origin:
    """A place in the plugin to show, should a request without it prove the fault to be its."""
    place = None
    if earlier := re.search(r"previously declared in (.+):(\d+)\)", record.message):
        place = blame.of_frame(Frame(earlier[1], int(earlier[2])))
    elif running := record.data.get("running"):
        place = blame.of_callback(running[0])
    return Origin(origin.source, place.file, place.line) if place else origin


def survived_finding(record: Record, blame: Blame) -> Finding:
    """A warning, notice or deprecation. Output before the headers is told apart by its code."""
    if started := _HEADERS_SENT.search(record.message):
        return early_output_finding(Frame(started[1], int(started[2])), blame)
    # PHP 7 only warns of this.
    if missing := _missing_callback(record, blame):
        return missing
    label = record.data["label"]
    code = f"php_{label.lower()}"
    for frame in record.stack[:4]:
        code = next(
            (c for name, c in _COMPLAINERS.items() if frame.function.startswith(name)), code
        )
    message = blame.shorten(record.message)
    if code == "doing_it_wrong" or label == "Deprecated":
        message = html.unescape(re.sub(r"</?(strong|code|a|em)\b[^>]*>", "", message))
        message = re.sub(r" Please see Debugging in WordPress.*", "", message)
    hint = "Correct this line: the request survives, but it fills the site's error log."
    origin = blame.of_stack(record.stack)
    if origin.source != "plugin":
        place = f"{blame.shorten(record.stack[0].file)}:{record.stack[0].line}"
        return origin.finding(code, f"{label}: {message} (raised in {place})", None)
    return origin.finding(code, f"{label}: {message}", hint)


def early_output_finding(start: Frame, blame: Blame) -> Finding:
    return blame.of_frame(start).finding(
        "early_output",
        "Output starts before WordPress has sent its headers (headers already sent), which "
        "breaks redirects, logins, feeds and JSON replies.",
        "Remove any bytes before <?php or after ?>, and print only while a page is being built.",
    )
