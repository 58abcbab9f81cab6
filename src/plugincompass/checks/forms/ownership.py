"""Which forms and fields are the plugin's, and which its scripts take over."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from plugincompass.checks.forms.parsing import Form
from plugincompass.checks.site.request import Page
from plugincompass.findings.records import End
from plugincompass.plugins.bundle import Bundle

_ID = re.compile(r"(^|[_\[-])id\]?$", re.I)
_HASH = re.compile(
    r"(?<![0-9a-f])(?!\d{11})[0-9a-f]{10}(?![0-9a-z])|(?=[a-f]*\d)[0-9a-f]{16}|^(?=.*\d)(?=.*[A-Z])(?=.*[a-z])[A-Za-z0-9+/=]{20,}$"
)
_CORE_IDS = {"adminbarsearch", "adv-settings", "wp-link", "commentform", "quick-press"}
_CORE_ACTIONS = ("wp-comments-post.php", "wp-login.php")
_COMMON_MARKS = re.compile(
    r"[#.](wrap|wpbody(-content)?|wpcontent|wpwrap|button(-\w+)?|submit|wp-.*|is-.*|has-.*"
    r"|entry-content|align\w+|inside|postbox|card)"
)
_LISTENS = re.compile(rb"preventDefault|return (false|!1)|fetch\(|ajax|XMLHttp|\.post\(|apiFetch")
# Those of the editors of posts and terms, and of the lists.
_CORE_FIELDS = re.compile(
    r"post(_(title|name|status|password|category|author\w*|format))?(\[.*)?|content|excerpt|sticky"
    r"|(tax_input|newtag|meta|delete_tags)\[.*|new\w+|mm|jj|aa|hh|mn|visibility|(comment|ping)_status"
    r"|trackback_url|meta(key\w+|value)|parent(_id)?|menu_order|page_template|(tag-)?name|slug"
    r"|description|s|m|cat|paged|action2?"
)


@dataclass
class OwnForm:
    form: Form
    # The plugin's fields, where the form itself is WordPress's.
    added: list[str] | None = None

    @property
    def names(self) -> list[str]:
        return list(self.form.fields) if self.added is None else self.added

    @property
    def shape(self) -> tuple[object, ...]:
        """The same for one form on several pages, and for the forms of a table's rows."""
        form = self.form
        marks = [*self.names, *(button.label or button.name for button in form.buttons)]
        said = (form.hidden("action"), form.hidden("option_page"))
        is_edit = any(form.hidden(c.name).strip("0") for c in form.controls if _ID.search(c.name))
        return (
            form.method,
            said,
            is_edit,
            frozenset(re.sub(r"\w{16,}|\d+", _fixed, m) for m in marks),
        )


def _fixed(part: re.Match[str]) -> str:
    return "" if part[0].isdigit() or is_site_specific(part[0]) else part[0]


def is_site_specific(text: str) -> bool:
    """A nonce, a hash or a token, which another site would not accept."""
    return bool(_HASH.search(text))


def additions(forms: Sequence[Form], without_plugin: Sequence[Form]) -> Iterator[OwnForm]:
    """On one of WordPress's pages: the forms and the fields that are there only with the plugin."""
    theirs = {name for other in without_plugin for name in other.fields}
    for form in forms:
        if not (_counterpart(form, without_plugin) or _is_core_editor(form)):
            yield OwnForm(form)
        else:
            added = [n for n in form.fields if n not in theirs and not is_cores_field(n)]
            yield OwnForm(form, added)


def is_cores_field(name: str) -> bool:
    return bool(_CORE_FIELDS.fullmatch(name))


def _is_core_editor(form: Form) -> bool:
    """Without the plugin, its own post types and taxonomies have no screen to compare with."""
    is_list = form.attributes.get("id") == "posts-filter" or "_inline_edit" in {
        control.name for control in form.controls
    }
    is_stores = is_store_screen(form.action) and form.attributes.get("id") in ("mainform", "order")
    return (
        is_list or is_stores or urlsplit(form.action).path.endswith(("/post.php", "/edit-tags.php"))
    )


def is_core_form(form: Form) -> bool:
    """One that WordPress or the theme prints, whatever the page."""
    is_search = form.method == "GET" and form.fields.keys() == {"s"} and not form.hidden("page")
    is_known = urlsplit(form.action).path.endswith(_CORE_ACTIONS)
    return is_search or is_known or form.attributes.get("id") in _CORE_IDS


def is_store_screen(url: str) -> bool:
    """One of WooCommerce's, though the plugin's menu or links may lead to it."""
    return bool(re.search(r"[?&]page=wc-(settings|orders|status|reports|admin)(&|$)", url))


def is_store_form(form: Form) -> bool:
    """One that WooCommerce prints and handles, though it may stand in the plugin's content."""
    names = {control.name for control in form.controls}
    return "woocommerce-ordering" in form.attributes.get("class", "") or any(
        re.fullmatch(r"add-to-cart|woocommerce-[\w-]+-nonce", name) for name in names
    )


def _counterpart(form: Form, others: Sequence[Form]) -> Form | None:
    """The same form on a page that was loaded without the plugin."""

    def marks(one: Form) -> tuple[str, ...]:
        given = one.attributes
        path = urlsplit(one.action).path if given.get("action") else ""
        return (one.method, given.get("id") or f"{given.get('class', '')} {path}")

    names = {control.name for control in form.controls}
    alike = (other for other in others if marks(other) == marks(form))
    return next((o for o in alike if names & {control.name for control in o.controls}), None)


def scripts_on(page: Page, plugin: Bundle) -> Iterator[bytes]:
    """The plugin's script files that the page loads, and its inline scripts that have no handle."""
    document = LexborHTMLParser(page.text)
    files = {asset.file for end in page.records.of(End) for asset in end.assets if asset.printed}
    for node in document.css("script"):
        given = node.attributes
        if address := given.get("src"):
            files.add(urlsplit(address).path.partition(f"/plugins/{plugin.slug}/")[2])
        elif "json" not in (given.get("type") or ""):
            yield node.text().encode(errors="replace")
    yield from (plugin.files[f] for f in files if f.endswith("js") and f in plugin.files)


def is_scripted(form: Form, page: Page, plugin: Bundle) -> bool:
    """Whether a script may send it in some other way, so that a browser never sends it as it is."""
    parts = [form.attributes, *(button.attributes for button in form.buttons)]
    takes_over = re.compile(r"on(submit|click)|[@:x]|v-|ng-|hx-|data-wp-on")
    for given in parts:
        for name, code in given.items():
            if takes_over.match(name) and not re.fullmatch(r"\s*return confirm\(.*", code, re.S):
                return True
    if not form.buttons or form.attributes.get("action", "").startswith("javascript:"):
        return True
    of_form = [
        *_marks([form.attributes], form.surroundings[:6]),
        b"'form'",
        b'"form"',
        b"document.forms",
    ]
    of_buttons = _marks(parts[1:])
    # A script that only reads the form's fields names it too, so it must also await its sending.
    sending = b"|".join(re.escape(mark) + rb"[^\n]{0,60}(button|input)" for mark in of_form)
    return any(
        any(mark in code for mark in of_buttons)
        or (any(mark in code for mark in of_form) and re.search(rb"(?i)submit|" + sending, code))
        for code in scripts_on(page, plugin)
        if _LISTENS.search(code)
    )


def is_click_scripted(link: Mapping[str, str], scripts: Iterable[bytes]) -> bool:
    """Whether a script may be what handles a click on it. One that asks for consent lets it go."""
    if any(name.startswith("data-") for name in link):
        return True
    if "onclick" in link:
        return "confirm" not in link["onclick"]
    marks = b"|".join(map(re.escape, _marks([link])))
    awaiting = re.compile(rb"[#.'\"](%s)['\"\s,](?=(.{0,300}))" % marks, re.S)
    handlers = (found[2] for code in scripts for found in awaiting.finditer(code)) if marks else ()
    return any(_LISTENS.search(code) and b"confirm" not in code for code in handlers)


def _marks(parts: Sequence[Mapping[str, str]], more: Sequence[str] = ()) -> list[bytes]:
    """The ids, classes and data attributes by which a script can find these elements."""
    marks = [*more]
    for given in parts:
        marks += [f"#{given['id']}"] if given.get("id") else []
        marks += [f".{name}" for name in given.get("class", "").split()]
        marks += [f".{name}" for name in given if name.startswith("data-")]
    return [m[1:].encode(errors="replace") for m in marks if not _COMMON_MARKS.fullmatch(m)]


def is_bulk(form: Form) -> bool:
    """A list whose rows can be ticked, with a choice of what to do with them."""
    lists = (c for c in form.controls if c.kind == "select")
    return any(re.search("action|bulk", control.name) for control in lists) and any(
        control.kind == "checkbox" and control.name.endswith("]") for control in form.controls
    )
