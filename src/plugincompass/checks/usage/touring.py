"""Going over the site again, once it holds something that it did not at first."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.forms.filling import Style, fill_in
from plugincompass.checks.forms.ownership import is_bulk
from plugincompass.checks.site.request import Request
from plugincompass.checks.usage.reading_back import kept_values, report_lost_values
from plugincompass.checks.usage.screens import Screen, View, open_screen
from plugincompass.checks.usage.submitting import is_drastic, is_settings, submit

_MOST_FORMS = 24
Shape = tuple[object, ...]


def front_screens(views: Sequence[View]) -> list[Screen]:
    """The plugin's pages outside wp-admin, with a post and the front page."""
    screens = [view.screen for view in views if not view.screen.is_admin]
    for name, url in (("post", "/hello-world/"), ("front page", "/")):
        if not any(screen.request == Request(url) for screen in screens):
            screens.append(Screen(name, Request(url), is_own=False))
    return screens


async def open_all(session: AuditSession, screens: Iterable[Screen], when: str) -> list[View]:
    return [view for screen in screens if (view := await open_screen(session, screen, when))]


async def send_forms(
    session: AuditSession, views: Sequence[View], style: Style, done: set[Shape], when: str = ""
) -> bool:
    """Each that adds or shows something, and whose shape is not in `done`. True if one stored."""
    has_stored = False
    for view in views:
        for known in view.forms:
            is_for_later = is_drastic(known.form) or is_bulk(known.form) or known.added is not None
            # The form that adds a row may also be the one that edits it.
            shape = (*known.shape, "of a row") if view.screen.is_of_a_row else known.shape
            if shape in done or (is_for_later and "comment" not in known.form.fields):
                continue
            if len(done) == _MOST_FORMS:
                session.skip(f"further forms{when}", f"over the limit of {_MOST_FORMS}")
                return has_stored
            done.add(shape)
            # A nonce or a token in it may be good for one site and one use only.
            fresh = await open_screen(session, view.screen, is_judged=False)
            if not (fresh and (own := fresh.again(known))):
                continue
            entries = fill_in(own.form, style_for(fresh, style), own.added)
            if sent := await submit(session, fresh, own, entries, when):
                has_stored |= sent.has_stored
                if not style.is_minimal and (kept_values(sent) or is_settings(fresh, own)):
                    await report_lost_values(session, sent)
    return has_stored


def style_for(view: View, style: Style) -> Style:
    return replace(style, fills_concealed=view.screen.is_admin)
