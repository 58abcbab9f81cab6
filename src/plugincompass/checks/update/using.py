"""Using the previous release, so that the site holds settings and rows."""

import time

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.actions import call_actions
from plugincompass.checks.calls.rest import call_routes
from plugincompass.checks.forms.filling import Style, fill_in
from plugincompass.checks.forms.sample_values import TOKEN
from plugincompass.checks.html import visible_text
from plugincompass.checks.site.request import ADMINISTRATOR, Request
from plugincompass.checks.surveying import survey_site
from plugincompass.checks.update.state import SavedField, Stored, Update
from plugincompass.checks.usage.finding import find_screens
from plugincompass.checks.usage.screens import Screen, View, open_screen
from plugincompass.checks.usage.submitting import (
    is_drastic,
    is_settings,
    submit,
    with_saving_button,
)
from plugincompass.checks.usage.touring import front_screens, send_forms

_MOST_SECONDS = 30
# The audit's later checks must not meet their own values as duplicates.
_STYLE = Style(salt="previous", fills_concealed=True)


def screens_to_compare(session: AuditSession, views: list[View]) -> list[Screen]:
    screens = [*(view.screen for view in views if view.screen.is_admin), *front_screens(views)]
    if any(hook.startswith("add_meta_boxes") for hook in session.survey.hooks):
        editor = Request("/wp-admin/post.php?post=1&action=edit", user=ADMINISTRATOR)
        screens.append(Screen("editor of a post", editor, is_own=False))
    return screens


async def use_release(old: AuditSession, update: Update) -> None:
    old.log.deadline = time.monotonic() + _MOST_SECONDS
    await survey_site(old)
    views = await find_screens(old)
    screens = screens_to_compare(old, views)
    settings = {own.shape for view in views for own in view.forms if is_settings(view, own)}
    await send_forms(old, views, _STYLE, set(settings))
    await call_routes(old, keeps_rows=True)
    await call_actions(old, keeps_rows=True)
    await old.visit("search", Request("/?s=hello"))
    changed = set[str]()
    for screen in [screen for screen in screens if screen.is_admin]:
        changed |= await _save_settings(old, screen)
    old.log.deadline += _MOST_SECONDS / 2
    for screen in screens:
        if view := await open_screen(old, screen, is_judged=False):
            fields = [(own.form, name) for own in view.forms for name in own.names]
            saved = [
                SavedField(screen.name, form.fields[name][0], form.shown(name))
                for form, name in fields
                if name in changed and any(form.shown(name))
            ]
            update.fields += saved
            in_fields = TOKEN.findall(
                " ".join(v for form, name in fields for v in form.shown(name))
            )
            update.shown[screen.name] = {*TOKEN.findall(visible_text(view.page.text))} - {
                *in_fields
            }
    update.stored = await old.call("stored", Stored)


async def _save_settings(old: AuditSession, screen: Screen) -> set[str]:
    """Gives the fields that now show something else than at first."""
    changed, view = set[str](), await open_screen(old, screen, is_judged=False)
    for own in view.forms if view else ():
        if not (view and (is_settings(view, own) or own.added) and own.form.method == "POST"):
            continue
        entries = with_saving_button(own.form, fill_in(own.form, _STYLE, own.added))
        sent = None if is_drastic(own.form, entries) else await submit(old, view, own, entries)
        if sent and (after := sent.after.again(own)):
            changed |= {
                name for name in entries.fields if after.form.shown(name) != own.form.shown(name)
            }
        elif sent and (before := sent.attempt.step.start):
            old.restore(before)
    return changed
