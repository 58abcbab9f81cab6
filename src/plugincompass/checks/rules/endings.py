"""How a page ended, where the plugin ended it with exit, die or wp_die()."""

import json
import re
from dataclasses import dataclass
from enum import Enum

from tree_sitter import Node

from plugincompass.checks.html import visible_text
from plugincompass.checks.site.request import Page
from plugincompass.findings import types
from plugincompass.findings.blame import Blame
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.records import Deactivated, Exit, Record, Records, WpDie
from plugincompass.source import tree

_LONGEST_REFUSAL = 600
_DUMP = re.compile(
    r'array\(\d+\) \{|object\([\w\\]+\)#\d|string\(\d+\) "|(Array|Object)\n\s*\(\n|array \(\n'
    r"|::__set_state\(|^(<pre>)?((int|float|bool)\([\w.-]+\)|NULL)$",
    re.M,
)
_DUMPERS = ("var_dump", "print_r", "var_export", "debug_zval_dump", "debug_print_backtrace")
_REDIRECT = re.compile(
    r"""http-equiv=["']?refresh[^<]*$|(location(\.href)?\s*=|location\.(replace|assign|reload)\("""
    r"|\.submit\()[^<]*</script>\s*(<noscript>.*)?$",
    re.S,
)
# From these a plugin serves a document of its own, in place of WordPress's.
_BEFORE_THE_PAGE = re.compile(
    r"(plugins|wp)_loaded|(admin_|login_)?init|parse_request|wp|template_(redirect|include)"
    r"|current_screen|(load-|admin_post|admin_action_|wp_ajax_|do_feed|login_form_).*"
)
_WITHIN_THE_PAGE = re.compile(r"(get_)?the_.*|render_block.*|rest_prepare_.*")


class Remains(Enum):
    """What the visitor is left with."""

    DUMP = "ends in a dump of PHP values"
    GUARD = "is stopped by a guard against direct access, whose constant is not defined"
    PART = "breaks off in the middle"
    NOTHING = "is blank"
    REFUSAL = "is replaced by a short message"
    TEXT = "is replaced by other text"


@dataclass(frozen=True)
class Ending:
    remains: Remains
    origin: Origin
    # Whether WordPress was already putting the content together.
    is_in_content: bool

    @property
    def is_never_meant(self) -> bool:
        return self.remains in (Remains.DUMP, Remains.GUARD, Remains.PART)

    def fault(self, url: str, page: Page) -> Fault:
        said = visible_text(page.text)
        said = said[-200:] if self.remains is Remains.PART else said[:200]
        message = f"{url} {self.remains.value}: the plugin ends the request here. {said}"
        hint = "Remove this exit, or reach it only in requests that the plugin answers itself."
        return Fault(types.PAGE_FAILED, self.origin, message.strip(), hint, url)


def stopped_at(records: Records, blame: Blame, *also: type[Record]) -> Origin:
    """The plugin's line that ended the request or switched the plugin off."""
    origins = (blame.of_stack(record.stack) for record in records.of(WpDie, Deactivated, *also))
    return next((origin for origin in origins if origin.source == "plugin"), blame.main_file)


def early_ending(page: Page, blame: Blame) -> Ending | None:
    """None if the plugin did not end the request, or gave a whole answer before it did."""
    stops: list[Exit | WpDie] = [*page.records.of(WpDie), *page.records.of(Exit)]
    stop = next((s for s in stops if blame.of_stack(s.stack).source == "plugin"), None)
    if not stop or page.records.has_crash or page.truncated or _is_no_page(page):
        return None
    origin, text = blame.of_stack(stop.stack), page.text.lower()
    has_begun = bool(re.search(r"<(!doctype|html|head|body|\?xml)\b", text))
    # With no hook running, it is in a template that the plugin gave WordPress.
    is_early = not stop.hooks or _BEFORE_THE_PAGE.fullmatch(stop.hooks[0])
    is_own_page = is_early and not any(map(_WITHIN_THE_PAGE.fullmatch, stop.hooks))
    if isinstance(stop, WpDie):
        # It prints a document of its own. Within an admin page it is the usual way to refuse.
        has_begun = text.count("<html") > 1 or "<channel" in text
    elif _is_whole(text) or (is_own_page and has_begun):
        return None
    node = blame.source.node_at(origin.file, origin.line)
    if _DUMP.search(page.text) or (node and text.strip() and _follows_a_dump(node)):
        remains = Remains.DUMP
    elif has_begun:
        remains = Remains.PART
    elif node and _is_guard(node):
        remains = Remains.GUARD
    elif not text.strip():
        remains = Remains.NOTHING
    else:
        is_short = len(visible_text(page.text)) <= _LONGEST_REFUSAL
        remains = Remains.REFUSAL if is_short else Remains.TEXT
    return Ending(remains, origin, any(map(_WITHIN_THE_PAGE.fullmatch, stop.hooks)))


def is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False


def _is_no_page(page: Page) -> bool:
    """A download, a redirect or data."""
    kind = page.headers.get("content-type", "text/html").lower()
    return (
        page.status in (204, *range(300, 400))
        or any(name in page.headers for name in ("content-disposition", "refresh"))
        or not re.search(r"html|text/plain|application/json|\bxml", kind)
        or "svg" in kind
        or is_json(page.text)
        or bool(_REDIRECT.search(page.text[-2000:].lower()))
    )


def _is_whole(text: str) -> bool:
    if text.lstrip().startswith("<?xml") and (root := re.search(r"<([a-z][\w:.-]*)", text)):
        return f"</{root[1]}>" in text or text.rstrip().endswith("/>")
    return "</html>" in text or "</body>" in text


def _follows_a_dump(node: Node) -> bool:
    """A dump of a plain string looks like any other text."""
    statement = tree.statement_of(node)
    near = filter(None, (statement, statement.prev_named_sibling))
    return any(
        part is statement or len(tree.arguments(call)) < 2
        for part in near
        if part.type in ("expression_statement", "exit_statement")
        for call in tree.calls(part, *_DUMPERS)
    )


def _is_guard(node: Node) -> bool:
    """`defined( 'X' ) || exit;` outside any function, in either of its forms."""
    if tree.enclosing(node, *tree.FUNCTIONS):
        return False
    branch = tree.enclosing(node, "if_statement") or tree.statement_of(node)
    test = branch.child_by_field_name("condition") or branch
    called = {tree.called_name(call) for call in tree.within(test, *tree.CALLS)}
    return called - {"die", "exit", "wp_die"} == {"defined"}
