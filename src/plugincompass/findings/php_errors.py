"""Faults for PHP's errors."""

import html
import re

from plugincompass.findings import types
from plugincompass.findings.blame import Blame, first_origin
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.php_gaps import refuse_if_php_lacks_it
from plugincompass.findings.php_messages import Cause, PhpMessage, parse_message
from plugincompass.findings.records import Fatal, Frame, MemorySample, PhpError, Record, Records
from plugincompass.findings.recursion import recursion_fault
from plugincompass.findings.woocommerce import is_woocommerce_name
from plugincompass.source import tree
from plugincompass.source.php_versions import removal_hint
from plugincompass.source.plugin_source import Spot

_ADMIN_ONLY = re.compile(
    r"get_current_screen|is_plugin_active|get_plugins?(_data)?|dbDelta|add_settings_\w+"
    r"|add_(sub)?menu_page|add_meta_box|wp_handle_\w+|media_\w+|download_url|WP_Filesystem"
    r"|wp_generate_attachment_metadata|post_exists|wp_delete_user"
)
_PLUGGABLE = re.compile(
    r"wp_get_current_user|is_user_logged_in|wp_\w*nonce|wp_mail|get_userdata|get_user_by"
    r"|wp_(safe_)?redirect"
)
_CHECK_THE_NAME = "Check the name, and that its file is required before this."
_HINTS = {
    Cause.UNDEFINED_FUNCTION: _CHECK_THE_NAME,
    Cause.UNDEFINED_CLASS: _CHECK_THE_NAME,
    Cause.SYNTAX: types.PHP_PARSE_ERROR.remedy,
    Cause.REDECLARED: "Give it a name with the plugin's own prefix, and load it once.",
    Cause.MISSING_FILE: "Correct the path, and check that .distignore keeps the file.",
    Cause.OUT_OF_MEMORY: "Look for a loop or a query that keeps more and more in memory.",
    Cause.TOO_FEW_ARGUMENTS: "Give this call all the arguments that the function needs.",
}
_BY_LABEL = {
    "Warning": types.PHP_WARNING,
    "Notice": types.PHP_NOTICE,
    "Deprecated": types.PHP_DEPRECATED,
}
# One line can raise a warning with ever-changing text, and is still one fault.
_TELLING_CHARACTERS = 16


def fatal_fault(record: Fatal, request: Records, blame: Blame) -> Fault:
    """`request` holds the other records of the request that it ended."""
    php = parse_message(record.message)
    refuse_if_php_lacks_it(record, php)
    if missing := _missing_callback(record, php, blame):
        return missing
    origin = blame.of_stack([*record.stack, *php.trace], is_fatal=True)
    # PHP names the function's first line, though its caller gave the arguments.
    if php.cause in (Cause.TOO_FEW_ARGUMENTS, Cause.WRONG_ARGUMENT_TYPE) and php.trace:
        caller = blame.of_frame(php.trace[0])
        origin = caller if caller.source == "plugin" else origin
    for sample in request.of(MemorySample):
        if origin.source != "plugin":
            origin = blame.of_stack(sample.stack, is_fatal=True)
    if origin.source != "plugin":
        origin = _likely_place(record, php, origin, blame)
    subject = message = blame.shorten(php.text)
    if not blame.of_frame(raised := record.stack[0]).file:
        message += f" (raised in {blame.shorten(raised.file)}:{raised.line})"
    if php.cause in (Cause.OUT_OF_TIME, Cause.OUT_OF_MEMORY):
        kind = types.HANG if php.cause is Cause.OUT_OF_TIME else types.PHP_FATAL
        stacks = [php.trace, *(sample.stack for sample in request.of(MemorySample))]
        if recursion := recursion_fault(kind, stacks, origin, blame):
            return recursion
        if kind is types.HANG:
            return Fault(kind, origin, message)
    kind = types.PHP_PARSE_ERROR if record.label == "Parse error" else types.PHP_FATAL
    return Fault(kind, origin, f"{record.label}: {message}", _hint(php), subject, php)


def is_loaded_later(function: str) -> bool:
    """Whether WordPress has it, though not in every request or not from its start."""
    return bool(_ADMIN_ONLY.fullmatch(function) or _PLUGGABLE.fullmatch(function))


def _hint(php: PhpMessage) -> str | None:
    if php.cause is Cause.TOO_FEW_ARGUMENTS and "class-wp-hook.php" in php.text:
        return "Pass the number of arguments to add_action() or add_filter()."
    if php.cause is Cause.MISSING_FILE and php.name.endswith("vendor/autoload.php"):
        return "Run `composer install` in the plugin's folder, and ship vendor/ with the plugin."
    if php.cause is Cause.UNDEFINED_FUNCTION and (removed := removal_hint(php.short_name)):
        return removed
    if is_woocommerce_name(php):
        return (
            "This is WooCommerce's. Check that WooCommerce is loaded before using it, and test "
            "with woocommerce in required_plugins."
        )
    if php.cause is Cause.UNDEFINED_FUNCTION and _ADMIN_ONLY.fullmatch(php.short_name):
        return (
            "This function is loaded in wp-admin only. Require its file from wp-admin/includes, "
            "or call it only where it exists."
        )
    if php.cause is Cause.UNDEFINED_FUNCTION and _PLUGGABLE.fullmatch(php.short_name):
        return (
            "This function does not exist yet while plugins load. Call it from a hook such as init."
        )
    return _HINTS.get(php.cause)


def _missing_callback(record: Record, php: PhpMessage, blame: Blame) -> Fault | None:
    if php.cause is not Cause.INVALID_CALLBACK or blame.of_frame(record.stack[0]).source != "core":
        return None
    is_named = blame.of_name(tree.last_part(php.name))
    return missing_callback_fault(php.name, blame) if is_named else None


def missing_callback_fault(name: str, blame: Blame) -> Fault:
    """The same fault whether the hook fired or was only inspected."""
    short, owner = tree.last_part(name), tree.last_part(name.rpartition("::")[0])
    # A method's name is often a common word, so the line that hooks it comes first.
    hooking = list(blame.source.calls_naming(short, "add_action", "add_filter"))
    with_owner: list[Spot] = [spot for spot in hooking if owner in tree.text(spot.node)]
    return Fault(
        types.CALLBACK_MISSING,
        first_origin(with_owner or hooking) or blame.of_name(short) or blame.main_file,
        f"The callback {short} does not exist or cannot be called, so what needs it fails.",
        subject=short,
    )


def _likely_place(record: Fatal, php: PhpMessage, origin: Origin, blame: Blame) -> Origin:
    """A place in the plugin to show, should a request without it prove the fault to be its."""
    place = None
    if php.other_place:
        place = blame.of_frame(php.other_place)
    elif php.cause is Cause.WRONG_ARGUMENT_COUNT:
        place = first_origin(filter(_is_given_as_callback, blame.source.strings(php.name)))
    if not place and record.running:
        place = blame.of_callback(record.running[0])
    return Origin(origin.source, place.file, place.line) if place else origin


def _is_given_as_callback(name: Spot) -> bool:
    """To a hook, or under a key such as sanitize_callback."""
    call, parent = tree.enclosing(name.node, *tree.CALLS), name.node.parent
    is_hooked = call and tree.called_name(call) in ("add_action", "add_filter")
    return bool(is_hooked or (parent and parent.type == "array_element_initializer"))


def survived_fault(record: PhpError, blame: Blame) -> Fault:
    """A warning, notice or deprecation. Output before the headers has a type of its own."""
    php = parse_message(record.message)
    if php.cause is Cause.HEADERS_SENT and php.other_place:
        fault, sender = early_output_fault(php.other_place, blame), blame.of_stack(record.stack)
        if fault.origin.source == "core" and sender.source == "plugin":
            return Fault(types.HEADER_TOO_LATE, sender, types.HEADER_TOO_LATE.meaning)
        return fault
    # PHP 7 only warns of this.
    if missing := _missing_callback(record, php, blame):
        return missing
    kind = _BY_LABEL[record.label]
    for frame in record.stack[:4]:
        if frame.function == "_doing_it_wrong":
            kind = types.DOING_IT_WRONG
        elif frame.function.startswith("_deprecated"):
            kind = types.PHP_DEPRECATED
    text = blame.shorten(record.message)
    if is_from_wordpress := kind in (types.DOING_IT_WRONG, types.PHP_DEPRECATED):
        text = html.unescape(re.sub(r"</?(strong|code|a|em)\b[^>]*>", "", text))
        text = re.sub(r" Please see Debugging in WordPress.*", "", text)
    origin = blame.of_stack(record.stack)
    if origin.source != "plugin":
        text += f" (raised in {blame.shorten(record.stack[0].file)}:{record.stack[0].line})"
    subject = text if is_from_wordpress or not origin.line else text[:_TELLING_CHARACTERS]
    return Fault(kind, origin, f"{record.label}: {text}", subject=subject, details=php)


def early_output_fault(start: Frame, blame: Blame) -> Fault:
    return Fault(
        types.EARLY_OUTPUT,
        blame.of_frame(start),
        "Output starts before WordPress has sent its headers (headers already sent), which "
        "breaks redirects, logins, feeds and JSON replies.",
    )
