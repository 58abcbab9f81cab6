"""A page that shows something of the plugin's, and what a person finds on it."""

import re
from dataclasses import dataclass, field, replace
from functools import partial
from urllib.parse import urlsplit

from plugincompass.checks.audit_session import AuditSession, as_user, load
from plugincompass.checks.forms.ownership import (
    counterpart,
    is_bulk,
    is_core_field,
    is_core_form,
    is_store_form,
    is_store_screen,
)
from plugincompass.checks.forms.parsing import Form, forms_in
from plugincompass.checks.pages import report_if_broken_off, stopped_at
from plugincompass.checks.site import evidence
from plugincompass.checks.site.request import Page, Request, Told
from plugincompass.checks.site.retelling import retell
from plugincompass.checks.site.step import Step
from plugincompass.findings import types
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_set import identity
from plugincompass.findings.records import Callback, Redirect
from plugincompass.findings.site_limits import unanswered_calls


@dataclass(eq=False)
class Screen:
    name: str
    # It holds nothing of one site, so any of the audit's sites can open it.
    request: Request
    # False for a page of WordPress's own, to which the plugin may add something.
    is_own: bool = True
    callback: Callback | None = None
    # False where only the page itself is of interest.
    has_forms: bool = True
    # What went wrong before anything was stored, where our own request may be the cause.
    first_faults: set[tuple[object, ...]] = field(default_factory=set)
    # The same page with the plugin left out, once that was needed.
    without_plugin: Page | None = None

    @property
    def is_admin(self) -> bool:
        return "/wp-admin/" in self.request.url

    @property
    def is_of_a_row(self) -> bool:
        return self.is_own and bool(re.search(r"=\d+(&|$)", self.request.url))

    @property
    def scenarios(self) -> tuple[Told, ...]:
        return retell(self.request, "")

    def for_user(self, user: str) -> "Screen":
        told = [{**one, "user": user} for one in self.scenarios]
        request = replace(self.request, user=user).told_as(*told)
        return replace(
            self, request=request, first_faults={*self.first_faults}, without_plugin=None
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
        is_edit = any(form.hidden(c.name).strip("0") for c in form.controls if _is_id(c.name))
        return (form.method, said, is_edit, frozenset(re.sub(r"\d+", "", m) for m in marks))


@dataclass
class View:
    screen: Screen
    page: Page
    forms: list[OwnForm]

    def again(self, earlier: OwnForm) -> OwnForm | None:
        """The form that was on an earlier view of this screen, though saving may have changed it."""
        same = [own for own in self.forms if own.shape == earlier.shape]
        alike = [own for own in self.forms if own.shape[:2] == earlier.shape[:2]]
        alike = [own for own in alike if {*own.names} & {*earlier.names}]
        return max(
            same or alike, key=lambda own: len({*own.names} & {*earlier.names}), default=None
        )


def _is_id(name: str) -> bool:
    return bool(re.search(r"(^|[_\[-])id\]?$", name, re.I))


async def open_screen(
    session: AuditSession, screen: Screen, when: str = "", *, is_judged: bool = True
) -> View | None:
    """None if it was skipped. Unjudged, it only learns what already goes wrong there."""
    name = as_user(screen.name + when, screen.request)
    if is_judged:
        return await session.exercise(name, partial(_judged, screen))
    return await session.exercise(name, partial(_unjudged, screen))


async def _judged(screen: Screen, step: Step) -> View:
    view = await view_in(step, screen)
    step.evidence = await rule_for(step, screen)
    report_if_looping(step, view.page, screen.name)
    if screen.is_own:
        report_if_broken_off(step, screen.request, view.page)
    return view


async def _unjudged(screen: Screen, step: Step) -> View:
    def remember(faults: list[Fault]) -> list[Fault]:
        screen.first_faults |= set(map(identity, faults))
        return []

    step.evidence = remember
    return await view_of(step, screen, await step.request(screen.request))


async def view_in(step: Step, screen: Screen) -> View:
    return await view_of(step, screen, await load(step, screen.request))


async def view_of(step: Step, screen: Screen, page: Page) -> View:
    is_there = page.status == 200 and page.is_html and not page.is_login
    forms = forms_in(page.text, page.url) if is_there and screen.has_forms else []
    forms = [form for form in forms if step.session.client.is_own(form.action)]
    takes_fields = "comment_form" in str(screen.callback and screen.callback.hook)
    forms = [f for f in forms if not is_core_form(f) or (takes_fields and "comment" in f.fields)]
    if (screen.is_own and not is_store_screen(page.url)) or not forms:
        return View(screen, page, [OwnForm(form) for form in forms if not is_store_form(form)])
    bare = await page_without_plugin(step, screen)
    others = forms_in(bare.text, bare.url)
    theirs = {name for other in others for name in other.fields}
    own = []
    for form in forms:
        if is_store_form(form):
            continue
        if not (counterpart(form, others) or _is_core_editor(form)):
            own.append(OwnForm(form))
        elif added := [n for n in form.fields if n not in theirs and not is_core_field(n)]:
            own.append(OwnForm(form, added))
        elif is_bulk(form) and step.session.source.find_text("bulk_actions-"):
            own.append(OwnForm(form, []))
    return View(screen, page, own)


def _is_core_editor(form: Form) -> bool:
    """Without the plugin, its own post types and taxonomies have no screen to compare with."""
    is_list = form.attributes.get("id") == "posts-filter" or "_inline_edit" in {
        control.name for control in form.controls
    }
    is_stores = is_store_screen(form.action) and form.attributes.get("id") in ("mainform", "order")
    return (
        is_list or is_stores or urlsplit(form.action).path.endswith(("/post.php", "/edit-tags.php"))
    )


async def page_without_plugin(step: Step, screen: Screen) -> Page:
    if not screen.without_plugin:
        control = step.session.unjudged(without_plugin=True)
        screen.without_plugin = await control.request(screen.request)
    return screen.without_plugin


async def rule_for(step: Step, screen: Screen) -> evidence.FindingFilter:
    """Call it once the step's requests are made."""
    rule = evidence.as_a_person(step.session.source)
    if await needs_outside_service(step):
        rule = evidence.probe(step.session.source)
    redirects = (await step.records()).of(Redirect)

    def keep(faults: list[Fault]) -> list[Fault]:
        for fault in faults:
            # A notice that is printed too early spoils little, unless a redirect was to follow.
            if fault.type is types.EARLY_OUTPUT and step.pages[0][0].body and not redirects:
                fault.severity = "warning"
        return [fault for fault in rule(faults) if identity(fault) not in screen.first_faults]

    return keep


async def needs_outside_service(step: Step) -> bool:
    return bool(unanswered_calls(await step.records(), step.session.blame))


def report_if_looping(step: Step, page: Page, what: str) -> None:
    redirects = page.records.of(Redirect)
    blame = step.session.blame
    if page.redirect_loop and any(blame.of_stack(r.stack).source == "plugin" for r in redirects):
        message = f"The {what} redirects for ever, at {blame.shorten_url(page.url)}."
        step.report(Fault(types.PAGE_FAILED, stopped_at(step, page.records, Redirect), message))
