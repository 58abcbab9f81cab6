"""The plugin's forms: sent with valid values, with each button, and with only what they require."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from urllib.parse import urlsplit

from plugincompass.checks.actions.action import ANY_ANSWER, Action, Basis, Change, page_of, scenario
from plugincompass.checks.explore.admin_menu import slug_of
from plugincompass.checks.explore.admin_pages import own_roles
from plugincompass.checks.explore.content_types import SAMPLE_TITLE
from plugincompass.checks.explore.links import Link, is_own_page
from plugincompass.checks.explore.plans import Plan, Steps, follow_up
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.filling import Style, fill_in, typed_words
from plugincompass.checks.forms.media_fields import media_entries
from plugincompass.checks.forms.ownership import (
    OwnForm,
    additions,
    is_bulk,
    is_core_form,
    is_scripted,
    is_site_specific,
    is_store_form,
    is_store_screen,
)
from plugincompass.checks.forms.parsing import Control, Form, forms_in, quoted_for_css
from plugincompass.checks.forms.sample_files import is_picture, upload_of
from plugincompass.checks.forms.sample_values import TOKEN, sample_of
from plugincompass.checks.forms.sending import Entries
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, Page, ScenarioData
from plugincompass.findings.policy import Doubt
from plugincompass.findings.records import Mail

# The order of a form's buttons. Each is pressed.
_FIRST = re.compile(r"\b(save|update)", re.I)
_LAST = re.compile(r"reset|restore|delete|remove|clear|default|export|cancel", re.I)
_CORE_BULK_ACTIONS = ("edit", "trash", "delete", "resetpassword", "approve", "unapprove", "spam")
_OWN_CHECKS = ("meta-boxes", "roles", "orders", "store-settings")
_MOST_STEPS = 8
LINKING = " with a record chosen"


@dataclass(frozen=True)
class Refill(Change):
    """The form is sent otherwise than with all its fields and its first button."""

    # "button", "least", "blank", "edge", "off", "choice", "emoji", "many", "lookup", "secret"
    # or "alone".
    how: str


_GOES_ON = (None, Refill("button"), Refill("secret"))


@check("forms", "behaviour", reads_pages=True)
@follow_up
def forms(visit: Visit, site: SiteMap) -> Iterator[Plan]:
    """Sends each form with valid values, opens the pages again, and follows row actions."""
    if visit.action.form and (bool(visit.trace.records.of(Mail)) or visit.trace.writes):
        site.is_new("had effect", visit.action.form.shape)
    if (
        not (visit.is_page or _stores_as_it_opens(visit))
        or visit.trace.page.is_login
        or visit.action.asks
        or visit.state.pages is not None
    ):
        return
    if is_own_page(visit):
        yield from _uses(visit, site, [OwnForm(form) for form in _forms_on(visit)])
        return
    found = _forms_on(visit) if visit.action.may_add_fields else []
    if found and site.is_new("fields", visit.trace.url, *(OwnForm(one).shape for one in found)):
        yield _additions(visit, site, found)


@follow_up
def next_steps(visit: Visit, site: SiteMap) -> Iterator[Plan]:
    """The forms that only the answer to a form holds, as in a wizard or after a preview."""
    action, trace, page = visit.action, visit.trace, visit.trace.page
    if not (action.form and action.form.added is None and action.change in _GOES_ON):
        return
    is_shown = trace.is_sound and page.status == 200 and page.is_html and not page.is_login
    is_own = not visit.is_admin or (slug_of(page.url) and not is_store_screen(page.url))
    if not (is_shown and is_own) or action.doubt or visit.state.pages is not None:
        return
    way = page_of(visit.leg)
    earlier = [one.start for one in islice(trace.history, len(visit.leg) - len(way))]
    place = f" in step {len(earlier) + 1} on the {way[-1].label}"
    known = [OwnForm(form) for one in earlier for form in forms_in(one.text, one.url)]
    for own in map(OwnForm, _forms_on(visit)):
        # One that asks for the same again is that form, shown for correction or for its new record.
        is_known = any(own.shape == one.shape or _asks_the_same(own, one) for one in known)
        if is_known or is_bulk(own.form) or site.is_known("had effect", own.shape):
            continue
        if len(earlier) >= _MOST_STEPS:
            site.skip(f"the form{place}", f"over the limit of {_MOST_STEPS} steps", is_untried=True)
        elif site.is_new("next step", own.shape, action.user, visit.state):
            for press in _presses(visit, site, own):
                label = press.label.removesuffix(f" on the {action.label}") + place
                yield (*visit.journey, replace(press, label=label, check="forms"))


def _stores_as_it_opens(visit: Visit) -> bool:
    """A page may count its views or lock its row, and is no row action for that."""
    trace, action = visit.trace, visit.action
    is_shown = trace.is_sound and trace.page.status == 200 and trace.page.first is trace.page
    is_plain = action.kind == "link" and not (action.change or action.without_plugin)
    removes = any(write.verb in ("delete", "drop") for write in trace.own_writes)
    return is_shown and is_plain and not (trace.nonce_checks or removes)


def _asks_the_same(one: OwnForm, other: OwnForm) -> bool:
    return 2 * len({*one.names} & {*other.names}) > len(one.names)


def _forms_on(visit: Visit) -> list[Form]:
    page, site = visit.trace.page, visit.trace.blame.site.url
    takes_fields = visit.action.kind != "content" and visit.state.survey.hooked("comment_form.*")
    return [
        form
        for form in forms_in(page.text, page.url)
        if f"{form.action}/".startswith(f"{site}/") and not is_store_form(form)
        if not is_core_form(form) or (takes_fields and "comment" in form.fields)
    ]


def _additions(visit: Visit, site: SiteMap, found: list[Form]) -> Steps:
    bare = (yield (*visit.journey[:-1], replace(visit.action, without_plugin=True))).trace.page
    has_bulk_actions = visit.state.survey.hooked("bulk_actions-.*")
    added = additions(found, forms_in(bare.text, bare.url))
    own = [one for one in added if one.added != [] or (has_bulk_actions and is_bulk(one.form))]
    for journey in _uses(visit, site, own):  # noqa: UP028 (each is sent its visit)
        yield journey


def _uses(visit: Visit, site: SiteMap, found: Sequence[OwnForm]) -> Iterator[tuple[Action, ...]]:
    link = Link(visit.trace.url)
    for own in found:
        # The form that adds a row may also edit it.
        is_of_a_row = visit.action.kind == "link" and link.names_a_row
        screen = visit.action.label if own.added else ""
        if _check_of(visit, own) == "settings":
            site.is_new("settings page", link.shape)
        occasion = (_sender(visit, own, site), _state_for(visit, own, site), screen)
        kind = (own.shape, _hidden_commands(own, site), is_of_a_row, is_bulk(own.form))
        if site.is_new("form", *kind, *occasion):
            presses = _bulk_actions(visit, own) if is_bulk(own.form) else _presses(visit, site, own)
            yield from ((*visit.journey, action) for action in presses)
        elif visit.is_admin and visit.action.user == ADMINISTRATOR and not is_bulk(own.form):
            media = _media_for(visit, own, site)
            if (media or _offers_records(visit, own)) and site.is_new("linking", own.shape, screen):
                saving = replace(next(_presses(visit, site, own)), detail=LINKING)
                # The field may be meant for another type of file.
                guess = replace(saving.with_keys(data=media), basis=Basis.GUESSED)
                yield (*visit.journey, guess if media else saving)


def _media_for(visit: Visit, own: OwnForm, site: SiteMap) -> dict[str, str]:
    image = visit.state.image if own.form.method == "POST" else 0
    return media_entries(own, visit.trace.page, site.source.plugin, image) if image else {}


def _hidden_commands(own: OwnForm, site: SiteMap) -> frozenset[str]:
    """The forms of rows look alike, and may tell their handler what to do in any hidden field."""
    hidden = (c for c in own.form.controls if c.kind == "hidden" and c.name not in ("page", "tab"))
    words = (one.values[0] for one in hidden if re.fullmatch(r"[a-z][a-z_-]{3,}", one.values[0]))
    is_row = not own.names and own.added is None
    return frozenset(word for word in words if is_row and site.is_in_source(f"'{word}'"))


def _offers_records(visit: Visit, own: OwnForm) -> bool:
    """Whether a record can now be chosen in it, which was not there at first."""
    form = own.form
    if not (visit.state.records and form.method == "POST"):
        return False
    lists = (control for name in own.names for control in form.fields[name] if control.options)
    texts = (text for one in lists for text in (*one.options.values(), one.label))
    return any(SAMPLE_TITLE in text or TOKEN.search(text) for text in texts)


def _sender(visit: Visit, own: OwnForm, site: SiteMap) -> str:
    """Whoever is shown a form must be able to send it. Outside wp-admin a member stands for all."""
    user = visit.action.user
    if own.added is not None:
        return ""
    if user == ANONYMOUS:
        site.is_new("public form", own.shape)
    if visit.is_admin or user in (ANONYMOUS, "subscriber"):
        return user
    if site.is_known("public form", own.shape):
        return ANONYMOUS
    return user if user in own_roles(visit.state, site) else "higher role"


def _state_for(visit: Visit, own: OwnForm, site: SiteMap) -> str:
    """A form is sent again where this differs."""
    when = visit.state.when
    # Until it has had an effect, it may be waiting for a record, or for that record's id.
    if own.added is None and not site.is_known("had effect", own.shape):
        hidden = (control.values[0] for control in own.form.controls if control.kind == "hidden")
        ids = [value for value in hidden if value.isdigit() and len(value) < 6]
        return when + " ".join(ids[:2]) * ("id" in visit.action.detail)
    return when if "configured" in when and not visit.is_admin else ""


def _presses(visit: Visit, site: SiteMap, own: OwnForm) -> Iterator[Action]:
    form, style = own.form, Style(fills_concealed=visit.is_admin, salt=site.salt + visit.state.when)
    buttons = {
        b.label or b.name: b for b in form.buttons if own.added is None or _FIRST.search(b.label)
    }
    first, *others = (*sorted(buttons.values(), key=_turn), None)
    entries = replace(fill_in(form, style, own.added), button=first)
    if visit.action.check == "roles" and visit.is_admin:
        yield sending(visit, own, replace(entries, button=first))
        return
    if "tag-name" in form.fields:
        entries = replace(entries, fields={"tag-name": "Audit term", **entries.fields})
    yield sending(visit, own, entries)
    for button in others if own.added is None else ():
        if button and (button.name or "formaction" in button.attributes):
            yield replace(
                sending(visit, own, replace(entries, button=button)), change=Refill("button")
            )
    edge = replace(fill_in(form, replace(style, is_at_edge=True), own.added), button=first)
    if edge.fields != fill_in(form, style, own.added).fields and form.method == "POST":
        action = sending(visit, own, edge)
        yield replace(action, change=Refill("edge"), detail=" with values at their limits")
    least = replace(
        fill_in(form, replace(style, is_minimal=True, ticks=False), own.added), button=first
    )
    if own.added is not None or form.method != "POST" or _check_of(visit, own) != "forms":
        return
    if least != entries:
        action = sending(visit, own, least)
        yield replace(action, change=Refill("least"), detail=" with only what is required")
    # Where nothing is marked as required, a browser also lets it go as it stands.
    if least.fields and not any("required" in one.attributes for one in form.controls):
        action = sending(visit, own, Entries({}, button=first))
        yield replace(action, change=Refill("blank"), detail=" with nothing entered")


def _turn(button: Control) -> tuple[bool, bool]:
    return bool(_LAST.search(f"{button.label} {button.name}")), not _FIRST.search(button.label)


def _bulk_actions(visit: Visit, own: OwnForm) -> Iterator[Action]:
    fields = own.form.fields
    lists = [n for n, c in fields.items() if c[0].kind == "select" and re.search("action|bulk", n)]
    rows = {n: True for n, c in fields.items() if c[0].kind == "checkbox" and n.endswith("]")}
    button = next((b for b in own.form.buttons if "doaction" in b.attributes.get("id", "")), None)
    for choice in fields[lists[0]][0].options if lists else ():
        if choice not in ("", "-1") and (own.added is None or choice not in _CORE_BULK_ACTIONS):
            chosen = {name: choice for name in lists if choice in fields[name][0].options}
            action = sending(visit, own, Entries(rows | chosen, button=button))
            label = f"bulk action {choice} on the {visit.action.label}"
            yield replace(action, label=label, change=Refill("button"))


def _check_of(visit: Visit, own: OwnForm) -> str:
    if visit.action.check in _OWN_CHECKS and visit.is_admin:
        return visit.action.check
    form, is_admins = own.form, visit.is_admin and visit.action.user == ADMINISTRATOR
    controls = [control for name in own.names for control in form.fields[name]]
    is_filled = bool(controls) and sum(
        any(c.values) or c.is_tickable for c in controls
    ) > 0.75 * len(controls)
    is_api = urlsplit(form.action).path.endswith("/options.php")
    is_of_a_row = Link(visit.trace.url).names_a_row
    return (
        "settings"
        if is_api or (is_admins and is_filled and form.method == "POST" and not is_of_a_row)
        else "forms"
    )


def sending(visit: Visit, own: OwnForm, entries: Entries) -> Action:
    """The action that sends a form of the page that `visit` opened."""
    form, page, start = own.form, visit.trace.page, visit.action
    button = entries.button or next(iter(form.buttons), None)
    name = (button and (button.label or button.name)[:40]) or form.hidden("action") or "unnamed"
    words = typed_words(form, entries)
    others = (
        {**entries.fields, **dict.fromkeys(words, sample_of(kind, "day"))}
        for kind in ("number", "date")
    )
    is_scripts = own.added is None and is_scripted(form, page, visit.trace.source.plugin)
    return Action(
        f"form {name!r} on the {start.label}",
        "form",
        _check_of(visit, own),
        _scenario(visit, form, entries),
        basis_with(file.name for file in entries.files.values()),
        visit.state.survey.hooks.get(f"admin_post_{form.hidden('action')}", start.callback),
        continues=True,
        alternatives=tuple(
            _scenario(visit, form, replace(entries, fields=f)) for f in others if words
        ),
        doubt=Doubt.SCRIPT_OWNS_IT if is_scripts or "target" in form.attributes else None,
        form=own,
    )


def basis_with(files: Iterable[str]) -> Basis:
    """That of something which is offered, and to which we give files with these names."""
    return Basis.OFFERED if all(map(is_picture, files)) else Basis.GUESSED


def refilled(sent: Visit, style: Style, how: str) -> Action | None:
    """The form of `sent` with other values. None if they are the same."""
    own, page = sent.action.form, sent.trace.previous
    assert own and page
    entries = fill_in(own.form, replace(style, fills_concealed=True), own.added)
    action = sending(Visit(page, sent.state), own, entries).with_keys(
        submit=sent.action.scenario.get("submit")
    )
    if entries == fill_in(own.form, Style(fills_concealed=True), own.added):
        return None
    return replace(
        action,
        label=sent.action.label,
        change=Refill(how),
        detail=f" with other choices ({style.choice})",
    )


def _scenario(visit: Visit, form: Form, entries: Entries) -> ScenarioData:
    """A field whose name differs from site to site goes by its label."""
    names = {n: form.fields[n][0].label if is_site_specific(n) else n for n in entries.fields}
    fields = {
        names[n]: v if isinstance(v, str | bool) else list(v)
        for n, v in entries.fields.items()
        if names[n]
    }
    button = entries.button if len(form.buttons) > 1 or not fields else None
    return scenario(
        "form",
        visit.action.user,
        selector=_selector(form, visit.trace.page),
        fields=fields or None,
        files={n: upload_of(f.name, visit.trace.source) for n, f in entries.files.items()} or None,
        submit=(button and (button.label or button.name)) or None,
        assertions=ANY_ANSWER,
    )


def _selector(form: Form, page: Page) -> str | None:
    """Without one, the scenario takes the form that has its fields."""
    if re.fullmatch(r"\D+", name := form.attributes.get("id", "")):
        return f"form[id={quoted_for_css(name)}]"
    for control in form.controls:
        value = control.values[0] if control.kind == "hidden" else ""
        if re.fullmatch(r"[A-Za-z_-]+", value) and not is_site_specific(control.name):
            selector = f"input[name={quoted_for_css(control.name)}][value={quoted_for_css(value)}]"
            if len(page.document.css(selector)) == 1:
                return selector
    return None
