"""The fields that the plugin adds to posts, terms and profiles."""

import re
from collections.abc import Iterator
from functools import partial
from urllib.parse import quote

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.calling import ANY_ANSWER, Caller
from plugincompass.checks.calls.samples import Sample, make_sample
from plugincompass.checks.forms.filling import Style, fill_in
from plugincompass.checks.forms.sending import Entries
from plugincompass.checks.inventory import ContentType
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import ADMINISTRATOR, Page, Request, Told
from plugincompass.checks.site.retelling import scenario
from plugincompass.checks.site.step import Step
from plugincompass.checks.site.writes import lasting_writes
from plugincompass.checks.usage.finding import find_screens
from plugincompass.checks.usage.reading_back import (
    VALUE_WIPED,
    kept_values,
    report_lost_values,
    showing,
)
from plugincompass.checks.usage.screens import Screen, open_screen
from plugincompass.checks.usage.submitting import Sent, submit
from plugincompass.checks.usage.touring import front_screens, open_all
from plugincompass.findings.fault import Fault

_FILLED = " with its fields filled"
_BOXES = r"add_meta_boxes(_{})?|post_submitbox_\w+|edit_form_\w+|save_post(_{})?"
_CORE_TYPES = (
    (
        ContentType(name="post", has_screen=True, in_rest=True, rest_base="posts"),
        "1",
        "/hello-world/",
    ),
    (
        ContentType(name="page", has_screen=True, in_rest=True, rest_base="pages"),
        "2",
        "/sample-page/",
    ),
)


@check("meta-boxes", "behaviour", after=("screens",), seconds=47)
async def meta_boxes(session: AuditSession) -> None:
    """Saves and reads back fields on posts, terms and profiles, then tries Quick Edit and REST."""
    views, front, has_stored = await find_screens(session), session.survey.front, False
    for kind, id, url in _CORE_TYPES:
        if _hooks_on(session, _BOXES.format(kind.name, kind.name)):
            has_stored |= await _edit_post(session, kind, Sample(id, id, [url]))
    has_boxes = session.source.find_text("add_meta_box", "edit_form_")
    for kind in [kind for kind in front.post_types if kind.has_screen and has_boxes][:4]:
        if sample := await make_sample(session, "post", kind.name):
            has_stored |= await _edit_post(session, kind, sample)
    for hook in [hook for hook in session.survey.hooks if hook.endswith("_edit_form_fields")][:4]:
        has_stored |= await _edit_term(session, hook.removesuffix("_edit_form_fields"))
    for screen in await _profiles(session):
        has_stored |= bool(await _save(session, screen))
    if has_stored:
        await open_all(session, front_screens(views), _FILLED)


def _hooks_on(session: AuditSession, pattern: str) -> bool:
    return any(re.fullmatch(pattern, hook) for hook in session.survey.hooks)


def _screen(name: str, url: str, sample: Sample | None = None, user: str = ADMINISTRATOR) -> Screen:
    """In `url`, {} stands for the sample's id."""
    told = scenario(f"Open the {name}", "endpoint", user, url=url.format(sample and sample.told_id))
    request = Request(url.format(sample and sample.id), user=user).told_as(told)
    return Screen(name, request, is_own=False)


async def _save(session: AuditSession, screen: Screen) -> Sent | None:
    """Fills the plugin's fields. Its boxes are unticked too, from a checkpoint."""
    view = await open_screen(session, screen)
    own = (
        next((own for own in view.forms if own.added and own.form.method == "POST"), None)
        if view
        else None
    )
    if not (view and own):
        return None
    entries = fill_in(own.form, Style(fills_concealed=True), own.added)
    if not (sent := await submit(session, view, own, entries)):
        return None
    await report_lost_values(session, sent)
    ticked = {n: False for n in kept_values(sent) if sent.entries.fields[n] is True}
    if ticked and (again := sent.after.again(own)):
        filled = await session.checkpoint("filled")
        if off := await submit(
            session, sent.after, again, Entries(ticked), " with its boxes unticked"
        ):
            await report_lost_values(session, off)
        session.restore(filled)
    return sent


async def _edit_post(session: AuditSession, kind: ContentType, sample: Sample) -> bool:
    editor = _screen(f"editor of a {kind.name}", "/wp-admin/post.php?post={}&action=edit", sample)
    if not ((sent := await _save(session, editor)) and sent.has_stored):
        return False
    listing = _screen(f"list of {kind.name}", f"/wp-admin/edit.php?post_type={quote(kind.name)}")
    pages = [
        Screen(f"{kind.name} {url}", Request(url), False) for url in sample.urls if "?" not in url
    ]
    await open_all(session, [listing, *pages], _FILLED)
    filled = await session.checkpoint("filled")
    for name, told in _other_ways_to_save(session, kind, sample) if kept_values(sent) else ():
        caller = Caller(session, {sample.told_id: sample.id} if sample.told_id != sample.id else {})
        page = await session.exercise(f"{name} of a {kind.name}", partial(_send, caller, told))
        if page and await _report_if_wiped(session, sent, page, name):
            break
        session.restore(filled)
    session.restore(filled)
    return True


async def _send(caller: Caller, told: Told, step: Step) -> Page:
    return await caller.send(step, told)


def _other_ways_to_save(
    session: AuditSession, kind: ContentType, sample: Sample
) -> Iterator[tuple[str, Told]]:
    # With fields of its own there, a browser sends more than we would.
    if "quick_edit_custom_box" not in session.survey.hooks:
        data = {"post_ID": sample.told_id, "post_type": kind.name, "post_title": "Quickly edited"}
        data |= {"_status": "publish", "screen": f"edit-{kind.name}", "post_view": "list"}
        keys = {"nonce_action": "inlineeditnonce", "nonce_field": "_inline_edit", "data": data}
        told = scenario("Quick Edit", "ajax", ADMINISTRATOR, action="inline-save", **keys)
        yield "Quick Edit", told | {"assertions": ANY_ANSWER}
    if kind.in_rest:
        url = f"/wp-json/wp/v2/{kind.rest_base or kind.name}/{sample.told_id}"
        told = scenario("REST update", "endpoint", ADMINISTRATOR, url=url, json={"title": "New"})
        yield "A REST update", told | {"assertions": ANY_ANSWER}


async def _report_if_wiped(session: AuditSession, sent: Sent, page: Page, way: str) -> bool:
    origins = [(w, session.blame.of_stack(w.stack)) for w in lasting_writes(page.records)]
    if not (own := [(write, origin) for write, origin in origins if origin.source == "plugin"]):
        return False
    screen = sent.after.screen
    view = await open_screen(session, screen, f" after {way}")
    if not (view and (now := view.again(sent.own))):
        return False
    for name, values in kept_values(sent).items():
        if name in now.form.fields and now.form.shown(name) != values:
            origin = next((o for write, o in own if write.key.strip("_") in name), own[0][1])
            message = f"{way} loses what the {screen.name} had saved in '{name}'."
            hint = "Return from the save handler unless the box's own nonce was sent."
            fault = Fault(VALUE_WIPED, origin, message, hint, name)
            fault.reproduce = [*session.history, *showing(screen, now.form.fields[name], values)]
            session.report(fault)
            return True
    return False


async def _edit_term(session: AuditSession, taxonomy: str) -> bool:
    name = quote(taxonomy)
    listing = _screen(f"list of {taxonomy}", f"/wp-admin/edit-tags.php?taxonomy={name}")
    view = await open_screen(session, listing)
    for own in view.forms if view else ():
        if view and own.added and "tag-name" in own.form.fields:
            entries = fill_in(own.form, Style(fills_concealed=True), [*own.added, "tag-name"])
            await submit(session, view, own, entries)
    if not (sample := await make_sample(session, "term", taxonomy)):
        return False
    url = f"/wp-admin/term.php?taxonomy={name}&tag_ID={{}}"
    sent = await _save(session, _screen(f"editor of a {taxonomy}", url, sample))
    pages = [
        Screen(f"{taxonomy} {url}", Request(url), False) for url in sample.urls if "?" not in url
    ]
    await open_all(session, [listing, *pages], _FILLED)
    return bool(sent and sent.has_stored)


async def _profiles(session: AuditSession) -> list[Screen]:
    screens = []
    if _hooks_on(session, "show_user_profile|(profile_)?personal_options|user_contactmethods"):
        screens.append(_screen("own profile", "/wp-admin/profile.php"))
    edits_others = _hooks_on(session, "edit_user_profile")
    if edits_others and (sample := await make_sample(session, "user", "subscriber")):
        screens.append(
            _screen("profile of another user", "/wp-admin/user-edit.php?user_id={}", sample)
        )
    return screens
