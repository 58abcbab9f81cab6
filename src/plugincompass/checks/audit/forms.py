"""The plugin's forms and row actions."""

from collections.abc import Iterator, Sequence

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.actions import call_actions
from plugincompass.checks.calls.cron import run_events
from plugincompass.checks.calls.rest import call_routes
from plugincompass.checks.forms.filling import Style, fill_in
from plugincompass.checks.forms.ownership import is_bulk
from plugincompass.checks.forms.sending import Entries
from plugincompass.checks.registry import check
from plugincompass.checks.usage.finding import find_screens, follow_links
from plugincompass.checks.usage.following import open_link
from plugincompass.checks.usage.links import own_links
from plugincompass.checks.usage.screens import OwnForm, View, open_screen
from plugincompass.checks.usage.submitting import is_drastic, is_settings, label_of, submit
from plugincompass.checks.usage.touring import Shape, open_all, send_forms, style_for

_WITH_ROWS = " once there is data"
_MOST_ACTIONS = 24
_CORE_BULK_ACTIONS = ("edit", "trash", "delete", "resetpassword", "approve", "unapprove", "spam")


@check("forms", "behaviour", after=("screens",), seconds=48)
async def forms(session: AuditSession) -> None:
    """Sends up to 24 forms with valid values, opens the screens again, and follows row actions."""
    start, views = await session.checkpoint("forms"), await find_screens(session)
    first_views = views
    settings = {own.shape for view in views for own in view.forms if _is_for_settings(view, own)}
    done = set(settings)
    if has_stored := await send_forms(session, views, Style(), done):
        views = await open_all(session, (view.screen for view in views), _WITH_ROWS)
        views += await follow_links(session, views, _WITH_ROWS)
        await send_forms(session, views, Style(salt="second"), done, _WITH_ROWS)
    await _act(session, views)
    if has_stored:
        await call_routes(session, _WITH_ROWS)
        await call_actions(session, _WITH_ROWS)
        await run_events(session, _WITH_ROWS)
    session.restore(start)
    await _leave_out_the_optional(session, first_views, settings)


def _is_for_settings(view: View, own: OwnForm) -> bool:
    """One labelled Save may also add a row, which only its empty fields hint at."""
    is_api = own.form.action.partition("?")[0].endswith("/options.php")
    shows_values = (
        any(c.kind == "checkbox" for c in own.form.controls) and "setting" in view.page.url
    )
    return is_settings(view, own) and (is_api or shows_values or len(own.names) > 12)


async def _leave_out_the_optional(
    session: AuditSession, views: Sequence[View], done: set[Shape]
) -> None:
    least, when = Style(is_minimal=True, ticks=False), " with only what is required"
    forms = (own for view in views for own in view.forms)
    done |= {o.shape for o in forms if fill_in(o.form, least) == fill_in(o.form, Style())}
    if await send_forms(session, views, least, done, when):
        await open_all(session, (view.screen for view in views if view.screen.is_own), when)


async def _act(session: AuditSession, views: Sequence[View]) -> None:
    """Whatever may remove something starts from the same checkpoint."""
    start, done = await session.checkpoint("filled"), set[object]()
    for known in views:
        links = [link for link in own_links(session, known) if link.is_action]
        is_new = any(link.shape not in done for link in links) or any(
            (own.shape, detail) not in done
            for own in known.forms
            for detail, _ in _presses(known, own)
        )
        if not is_new or len(done) >= _MOST_ACTIONS:
            continue
        session.restore(start)
        if not (view := await open_screen(session, known.screen, is_judged=False)):
            continue
        opened = await session.checkpoint("opened")
        for link in own_links(session, view):
            if link.is_action and link.shape not in done and len(done) < _MOST_ACTIONS:
                done.add(link.shape)
                await open_link(session, view, link, link.screen(view.screen))
                session.restore(opened)
        for own in view.forms:
            for detail, entries in _presses(view, own):
                if (own.shape, detail) not in done and len(done) < _MOST_ACTIONS:
                    done.add((own.shape, detail))
                    await submit(session, view, own, entries, detail)
                    session.restore(opened)
    if len(done) >= _MOST_ACTIONS:
        session.skip("further row actions and buttons", f"over the limit of {_MOST_ACTIONS}")
    session.restore(start)


def _presses(view: View, own: OwnForm) -> Iterator[tuple[str, Entries]]:
    """Each bulk action, and each button that sending the form did not press."""
    form = own.form
    if is_bulk(form):
        yield from _bulk_actions(view, own)
    elif own.added is None:
        filled = fill_in(form, style_for(view, Style()))
        labels = {} if is_drastic(form) else {label_of(form): None}
        for button in form.buttons[:8]:
            entries = Entries(filled.fields, filled.files, button)
            is_other = button.name or not labels or "formaction" in button.attributes
            if is_other and label_of(form, entries) not in labels:
                labels[label_of(form, entries)] = None
                yield f" ({button.name or len(labels)})", entries


def _bulk_actions(view: View, own: OwnForm) -> Iterator[tuple[str, Entries]]:
    fields = own.form.fields
    lists = [
        n for n, c in fields.items() if c[0].kind == "select" and ("action" in n or "bulk" in n)
    ]
    rows = {n: True for n, c in fields.items() if c[0].kind == "checkbox" and n.endswith("]")}
    buttons = (b for b in own.form.buttons if "doaction" in b.attributes.get("id", ""))
    button = next(buttons, None)
    choices = [option for option in fields[lists[0]][0].options if option not in ("", "-1")]
    for choice in [c for c in choices if view.screen.is_own or c not in _CORE_BULK_ACTIONS][:5]:
        chosen = {name: choice for name in lists if choice in fields[name][0].options}
        yield f" with the bulk action {choice}", Entries(rows | chosen, button=button)
