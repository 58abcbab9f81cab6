"""Signs that what a person entered in a form never reached its handler."""

import re
from difflib import SequenceMatcher

from plugincompass.checks.forms.sample_values import TOKEN, kind_of, words_of
from plugincompass.checks.forms.sending import Entries
from plugincompass.checks.html import visible_text
from plugincompass.checks.usage.handling_code import handlers, key_of, markup_of, reads_of
from plugincompass.checks.usage.refusals import Attempt, Refusal
from plugincompass.checks.usage.screens import OwnForm
from plugincompass.findings.fault import Origin
from plugincompass.findings.records import End, Mail, Write
from plugincompass.source import tree
from plugincompass.source.inputs import inputs_of


def unhandled(attempt: Attempt, own: OwnForm, entries: Entries) -> Refusal | None:
    if own.form.method != "POST":
        return None
    found = _file_not_sent(attempt, own, entries)
    if own.added is None and attempt.script != "options.php":
        found = found or _misnamed_field(attempt, own, entries) or _does_nothing(attempt, own)
    if found and not found.assertions:
        found.assertions = attempt.expected_effect()
    return found


def _file_not_sent(attempt: Attempt, own: OwnForm, entries: Entries) -> Refusal | None:
    source = attempt.step.session.source
    if own.form.is_multipart or not entries.files or own.form.hidden("action") == "editpost":
        return None
    name = next(iter(entries.files))
    if not (
        source.find_text("$_FILES", "media_handle_upload") and any(source.strings(key_of(name)))
    ):
        return None
    markup = markup_of(source, name)
    origin = markup.origin if markup else attempt.origin_naming(name)
    what = f"never sends the file in its field '{name}', since it has no enctype."
    return Refusal(what, origin, 'Give the form enctype="multipart/form-data".')


def arrived(attempt: Attempt, value: object) -> bool:
    """Whether what was typed is in something that the request stored or sent."""
    records = attempt.answer.first.records
    texts = [*(write.query for write in records.of(Write)), *(m.text for m in records.of(Mail))]
    token = TOKEN.search(str(value))
    return any((token[0] if token else f"{value}") in text for text in texts)


def _misnamed_field(attempt: Attempt, own: OwnForm, entries: Entries) -> Refusal | None:
    """A field that no code names, beside a similar key that the handler reads and no form has."""
    source = attempt.step.session.source
    unread = [
        name
        for name, value in entries.fields.items()
        if isinstance(value, str)
        and not any(source.strings(key_of(name)))
        and not (len(value) > 5 and (arrived(attempt, value) or value in attempt.answer.text))
    ]
    offered = {key_of(control.name) for control in own.form.controls}
    for spot in handlers(attempt) if unread else ():
        for read in inputs_of(source, spot):
            key = key_of(read.name)
            reads = reads_of(key, spot.node)
            if key in offered or read.carrier == "query" or not reads or _is_offered(attempt, key):
                continue
            if name := next((n for n in unread if _is_similar(key_of(n), key)), None):
                what = f"loses its field '{name}': the handler reads '{read.name}' instead."
                origin = Origin("plugin", spot.file, tree.line_of(reads[0]))
                return Refusal(what, origin, "Use one name in the form and in its handler.")
    return None


def _is_offered(attempt: Attempt, key: str) -> bool:
    """By another form, a link or a script."""
    word = re.escape(key.encode(errors="replace"))
    in_markup = re.compile(rb"name=\\?[\"'](\w+\[)?" + word + rb"\b|[?&]" + word + b"=")
    in_script = re.compile(rb"\b" + word + rb"\b")
    return any(
        (in_script if file.endswith(".js") else in_markup).search(content)
        for file, content in attempt.step.session.plugin.files.items()
        if file.endswith((".php", ".js", ".html"))
    )


def _is_similar(one: str, other: str) -> bool:
    """A prefix that both have is the plugin's, and says nothing."""
    first, second = words_of(one), words_of(other)
    if len(first) > 1 and len(second) > 1 and first[0] == second[0]:
        first, second = first[1:], second[1:]
    is_same_kind = kind_of(one) is not None and kind_of(one) == kind_of(other)
    likeness = SequenceMatcher(None, "".join(first), "".join(second)).ratio()
    return bool({*first} & {*second}) or is_same_kind or likeness > 0.6


def _does_nothing(attempt: Attempt, own: OwnForm) -> Refusal | None:
    """The request ran no code, and showed no word, that a plain visit does not."""
    before, answer = attempt.start.page, attempt.answer
    if attempt.has_effect or answer.earlier or answer.status != 200 or attempt.nonce_checks:
        return None
    ran, usual = (
        {b for end in page.records.of(End) for b in end.blocks} for page in (answer, before)
    )
    typed = [value for name, value in attempt.request.fields if TOKEN.search(value)]
    if not usual or ran - usual or "set-cookie" in answer.headers or not typed:
        return None
    if visible_text(answer.text) != visible_text(before.text) or any(
        v in answer.text for v in typed
    ):
        return None
    source = attempt.step.session.source
    offered = {key_of(control.name) for control in own.form.controls}
    for spot in handlers(attempt):
        for read in inputs_of(source, spot):
            key = key_of(read.name)
            reads = reads_of(key, spot.node)
            if reads and key not in offered and not _is_offered(attempt, key):
                what = f"does nothing: its handler waits for '{read.name}', which it does not send."
                origin = Origin("plugin", spot.file, tree.line_of(reads[0]))
                return Refusal(what, origin, "Use one name in the form and in its handler.")
    what = "does nothing: the request runs no code that a plain visit does not."
    hint = "Hook its handler where this request reaches it, or send the form to where it is hooked."
    return Refusal(what, attempt.origin_naming(), hint)
