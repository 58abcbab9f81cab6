"""The plugin's ajax and admin-post actions."""

import re
from dataclasses import dataclass
from functools import partial

from plugincompass.checks.audit_session import AuditSession, as_user
from plugincompass.checks.nonces import make_nonce
from plugincompass.checks.registry import PAGE_CHECKS, check
from plugincompass.checks.scenarios.requests import NONCE_FIELDS
from plugincompass.checks.site import evidence
from plugincompass.checks.site.replies import UnfiredHooks
from plugincompass.checks.site.request import ADMINISTRATOR, AJAX_URL, ANONYMOUS, Page, Request
from plugincompass.checks.site.step import Step
from plugincompass.findings.records import Callback, NonceUse, PhpError
from plugincompass.source.inputs import inputs_of
from plugincompass.source.plugin_source import Spot

_ADMIN_POST = "/wp-admin/admin-post.php"
_KINDS = (
    ("wp_ajax_nopriv_", "ajax", Request(AJAX_URL, user=ANONYMOUS, follow=False)),
    ("wp_ajax_", "ajax", Request(AJAX_URL, user=ADMINISTRATOR, follow=False)),
    ("admin_post_nopriv_", "form", Request(_ADMIN_POST, user=ANONYMOUS, follow=False)),
    ("admin_post_", "form", Request(_ADMIN_POST, user=ADMINISTRATOR, follow=False)),
)
_LOOKS_LIKE_A_NONCE = re.compile("nonce|token|security", re.I)


@dataclass(frozen=True)
class _Handler:
    action: str
    label: str
    request: Request
    callback: Callback


@check("handlers", "crash", after=PAGE_CHECKS, seconds=30)
async def handlers(session: AuditSession) -> None:
    """Calls up to 30 ajax and admin-post actions, with the nonces that the plugin's pages give out."""
    for handler in session.at_most(30, await _find_handlers(session), "ajax and form actions"):
        name = as_user(f"{handler.label} action {handler.action}", handler.request)
        rule = await session.probe_rule(handler.callback)
        await session.exercise(name, partial(_call, session, handler), rule)


async def _find_handlers(session: AuditSession) -> list[_Handler]:
    hooks = {
        h: c for h, c in session.survey.hooks.items() if h.startswith(("wp_ajax_", "admin_post_"))
    }
    # Some of WordPress's filters are named like actions. A real action passes no arguments.
    if doubtful := [hook for hook, callback in hooks.items() if callback.parameters]:
        unfired = (await session.call("fired", UnfiredHooks, hooks=doubtful)).unseen
        hooks = {h: c for h, c in hooks.items() if h in unfired or h not in doubtful}
    found = []
    for hook, callback in hooks.items():
        prefix, label, request = next(kind for kind in _KINDS if hook.startswith(kind[0]))
        found.append(_Handler(hook.removeprefix(prefix), label, request, callback))
    return found


async def _call(session: AuditSession, handler: _Handler, step: Step) -> None:
    user, callback = handler.request.user, handler.callback
    function = session.source.function_at(callback.file, callback.line)
    read = inputs_of(session.source, Spot(callback.file, function)) if function else []
    names = [*NONCE_FIELDS, *(one.name for one in read if _LOOKS_LIKE_A_NONCE.search(one.name))]

    async def send(nonce: str) -> Page:
        fields = {"action": handler.action, **dict.fromkeys(names, nonce)}
        return await step.request(handler.request.with_form(fields))

    page = await send("0")
    refused = [use.action for use in page.records.of(NonceUse) if use.use == "checked"]
    if given := [action for action in refused if session.audit.nonces.page_giving(action, user)]:
        page = await send(await make_nonce(session, given[0], user))
    elif refused:
        session.skip(f"{handler.label} action {handler.action}", "no page gave out its nonce")
    if not (given if refused else _has_a_caller(session, handler.action)) or _is_retired(page):
        step.evidence = evidence.nothing


def _has_a_caller(session: AuditSession, action: str) -> bool:
    """False if only scripts that no page loaded name it: they wait for a state that this site lacks."""
    name = action.encode(errors="replace")
    scripts = {f for f, text in session.plugin.files.items() if f.endswith(".js") and name in text}
    is_served = scripts & session.observed.loaded_assets or session.audit.has_served(action)
    return bool(is_served or not scripts)


def _is_retired(page: Page) -> bool:
    """The handler says so itself, as its first act."""
    said = (error.stack[:3] for error in page.records.of(PhpError))
    return any(frame.function == "_deprecated_function" for frames in said for frame in frames)
