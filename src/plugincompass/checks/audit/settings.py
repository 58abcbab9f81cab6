"""The plugin's settings: saved, read back, and then in force."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.actions import call_actions
from plugincompass.checks.calls.content import render_blocks, render_shortcodes
from plugincompass.checks.calls.cron import run_events
from plugincompass.checks.calls.rest import call_routes
from plugincompass.checks.calls.user_actions import do_user_actions
from plugincompass.checks.forms.filling import Style, fill_in
from plugincompass.checks.forms.sending import Entries
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import ADMINISTRATOR, Request
from plugincompass.checks.site.writes import lasting_writes
from plugincompass.checks.surveying import survey_again
from plugincompass.checks.usage.finding import admin_screens, content_screens, find_screens
from plugincompass.checks.usage.handling_code import functions_run, handlers
from plugincompass.checks.usage.reading_back import (
    VALUE_WIPED,
    kept_values,
    report_lost_values,
    showing,
)
from plugincompass.checks.usage.screens import OwnForm, Screen, View, open_screen
from plugincompass.checks.usage.submitting import (
    Sent,
    is_drastic,
    is_settings,
    submit,
    with_saving_button,
)
from plugincompass.checks.usage.touring import front_screens, open_all, send_forms
from plugincompass.findings.blame import first_origin
from plugincompass.findings.fault import Fault

_CONFIGURED = " once configured"
_MOST_ROUNDS = 3
_CORE_PAGES = (
    ("page", Request("/sample-page/")),
    ("post", Request("/hello-world/", user=ADMINISTRATOR)),
    ("search", Request("/?s=hello")),
    ("feed", Request("/feed/")),
    ("login", Request("/wp-login.php")),
    ("posts list", Request("/wp-admin/edit.php", user=ADMINISTRATOR)),
)


@dataclass
class _Settings:
    screen: Screen
    own: OwnForm


@check("settings", "behaviour", after=("screens",), seconds=49)
async def settings(session: AuditSession) -> None:
    """Saves up to 12 settings forms and reads them back, then tours the site with the options on and off."""
    views = await find_screens(session)
    found = {
        own.shape: _Settings(view.screen, own)
        for view in views
        for own in view.forms
        if is_settings(view, own)
        and not is_drastic(own.form, with_saving_button(own.form, Entries()))
    }
    if not (pages := session.at_most(12, list(found.values()), "settings forms")):
        return
    start = await session.checkpoint("unconfigured")
    saved = [
        sent for page in pages if (sent := await _save(session, page, Style(), reads_back=True))
    ]
    if not any(sent.has_stored for sent in saved):
        return
    configured = await session.checkpoint("configured")
    await _tour(session, views)
    session.restore(configured)
    await _report_wipes(session, saved)
    session.restore(configured)
    await _switch_off(session, pages, views)
    for choice in range(1, _MOST_ROUNDS + 1):
        session.restore(start)
        if not await _try_other_choices(session, pages, views, choice):
            break


async def _save(
    session: AuditSession, page: _Settings, style: Style, detail: str = "", reads_back: bool = False
) -> Sent | None:
    view = await open_screen(session, page.screen, is_judged=False)
    if not (view and (own := view.again(page.own))):
        return None
    entries = fill_in(own.form, replace(style, fills_concealed=True), own.added)
    fields = entries.fields
    if not style.ticks:
        fields = {name: False for name, v in fields.items() if v is False and own.form.shown(name)}
        if not fields:
            return None
    entries = with_saving_button(own.form, Entries(fields, entries.files))
    sent = await submit(session, view, own, entries, detail)
    if sent and (sent.after.page.status >= 400 or sent.after.page.is_login):
        session.skip(f"the settings of the {page.screen.name}", "they shut the administrator out")
        if before := sent.attempt.step.start:
            session.restore(before)
        return None
    if sent and reads_back:
        await report_lost_values(session, sent)
    return sent


async def _tour(session: AuditSession, views: Sequence[View]) -> None:
    known = {view.screen.name for view in views}
    await survey_again(session, _CONFIGURED)
    added = [s for s in (*content_screens(session), *admin_screens(session)) if s.name not in known]
    for screen in added:
        await open_screen(session, screen, _CONFIGURED, is_judged=screen.is_admin)
    core = [Screen(name, request, is_own=False, has_forms=False) for name, request in _CORE_PAGES]
    opened = await open_all(session, [*front_screens(views), *core], _CONFIGURED)
    admin = [
        v.screen for v in views if v.screen.is_admin and not any(is_settings(v, o) for o in v.forms)
    ]
    await send_forms(
        session, [v for v in opened if not v.screen.is_admin], Style(), set(), _CONFIGURED
    )
    await open_all(session, admin, _CONFIGURED)
    for more in (
        render_shortcodes,
        render_blocks,
        run_events,
        call_routes,
        call_actions,
        do_user_actions,
    ):
        await more(session, _CONFIGURED)


async def _switch_off(
    session: AuditSession, pages: Sequence[_Settings], views: Sequence[View]
) -> None:
    when = " with its boxes unticked"
    off = [await _save(session, page, Style(ticks=False), when, reads_back=True) for page in pages]
    if any(off):
        await open_all(session, front_screens(views), when)


async def _try_other_choices(
    session: AuditSession, pages: Sequence[_Settings], views: Sequence[View], choice: int
) -> bool:
    """False once the lists have no more to offer, or a round has reached nothing new."""
    when, reached = f" with other choices ({choice})", len(session.coverage.reached)
    style = Style(choice=choice)
    varied = [p for p in pages if fill_in(p.own.form, style) != fill_in(p.own.form, Style())]
    for page in varied:
        await _save(session, page, style, when)
    if varied:
        await open_all(session, front_screens(views), when)
    return bool(varied) and (choice == 1 or len(session.coverage.reached) > reached)


async def _report_wipes(session: AuditSession, saved: Sequence[Sent]) -> None:
    """Forms that write to the same option are tried in pairs."""
    kept = [sent for sent in saved if kept_values(sent)]
    pairs = [
        (first, second)
        for first in kept
        for second in saved
        if first is not second and _options(first) & _options(second)
    ]
    # Each form is tried against one other, and each other once.
    chosen = {id(first): (first, second) for first, second in pairs}.values()
    for first, second in [*chosen, *{id(pair[1]): pair for pair in pairs}.values()][:8]:
        if await _report_if_wiped(session, first, second):
            return


def _options(sent: Sent) -> set[str]:
    """Those that it wrote, and the group, all of whose options WordPress empties."""
    written = {write.key for write in lasting_writes(sent.attempt.answer.first.records)}
    return (written | {f"group {sent.own.form.hidden('option_page')}"}) - {"", "group "}


async def _report_if_wiped(session: AuditSession, first: Sent, second: Sent) -> bool:
    screen = first.after.screen
    filled = await _save(session, _Settings(screen, first.own), Style(salt="again"), ", again")
    other = await open_screen(session, second.after.screen, is_judged=False)
    if not (filled and other and (own := other.again(second.own))) or second.is_scripted:
        return False
    entries = with_saving_button(own.form, Entries())
    resaved = await submit(session, other, own, entries, ", unchanged")
    view = await open_screen(session, screen, is_judged=False)
    if not (resaved and resaved.went_through and view and (now := view.again(first.own))):
        return False
    shared = {control.name for control in own.form.controls}
    for name, values in kept_values(filled).items():
        if name not in shared and name in now.form.fields and now.form.shown(name) != values:
            message = f"Saving the {other.screen.name} loses '{name}' on the {screen.name}."
            attempt = resaved.attempt
            group = attempt.sent("option_page")
            origin = first_origin([*functions_run(attempt)[0][:1], *handlers(attempt)][:1])
            if group and not any(key.startswith(name.partition("[")[0] + "[") for key in shared):
                origin = first_origin(session.source.calls_naming(group, "register_setting"))
            fault = Fault(
                VALUE_WIPED, origin or attempt.origin_naming(group), message, subject=name
            )
            proof = [*resaved.told, *showing(screen, now.form.fields[name], values)]
            fault.reproduce = attempt.step.reproduction(proof)
            session.report(fault)
            return True
    return False
