"""The plugin's admin pages, shortcodes, blocks, REST routes, ajax actions and cron events."""

import hashlib
import json
from urllib.parse import urlencode

from plugincompass.checks.audit import evidence
from plugincompass.checks.audit.auditor import Auditor
from plugincompass.checks.audit.inventory import Callback, Inventory, Survey
from plugincompass.checks.audit.rewrites import sample_path
from plugincompass.checks.bench import PAGE_CPU_SHARE, Step
from plugincompass.checks.client import ADMINISTRATOR, ANONYMOUS, Visit
from plugincompass.checks.html import visible_text
from plugincompass.checks.scenarios.requests import AJAX_URL, NONCE_FIELDS
from plugincompass.checks.scenarios.shortcode import page_holding
from plugincompass.findings.records import of_kind

_FORM = {"Content-Type": "application/x-www-form-urlencoded", "X-PluginCompass-Blind": "1"}
_HANDLERS = (
    ("wp_ajax_nopriv_", AJAX_URL, ANONYMOUS),
    ("wp_ajax_", AJAX_URL, ADMINISTRATOR),
    ("admin_post_nopriv_", "/wp-admin/admin-post.php", ANONYMOUS),
    ("admin_post_", "/wp-admin/admin-post.php", ADMINISTRATOR),
)


async def audit_admin_pages(auditor: Auditor, admin: Inventory) -> None:
    pages = sorted(admin.admin_pages, key=lambda page: not page.listed)
    for page in auditor.some(pages, 20, "admin pages"):
        visit = Visit(page.url, user=ADMINISTRATOR)

        async def work(step: Step, page: Callback = page, visit: Visit = visit) -> None:
            answer = await auditor.load(step, visit)
            has_crashed = of_kind(await step.records(), "fatal", "hang")
            if page.listed and not has_crashed and (answer.status >= 400 or answer.redirect_loop):
                what = (
                    "redirects for ever"
                    if answer.redirect_loop
                    else f"answers HTTP {answer.status}"
                )
                finding = auditor.blame.of_callback(vars(page)).finding(
                    "page_failed",
                    f"The admin page {page.hook} {what}. {visible_text(answer.text)[:200]}",
                    "Check the capability and slug that it is registered with.",
                )
                step.report(finding)

        # A page that no menu lists is reached by links, with arguments.
        sieve = None if page.listed else evidence.blind(auditor.blame, page)
        await auditor.exercise(f"admin page {page.hook}", work, sieve=sieve)
        if page.listed:
            auditor.own_pages.append(visit)


async def audit_content(auditor: Auditor, front: Inventory) -> None:
    for shortcode in auditor.some(
        [code for code in front.shortcodes if code.exists], 20, "shortcodes"
    ):
        content, sieve = f"[{shortcode.hook}]", evidence.partial(auditor.blame, shortcode)
        for user in (ANONYMOUS, ADMINISTRATOR):
            await auditor.request(
                f"shortcode {content}", page_holding(content, user, [shortcode.hook]), sieve
            )
        auditor.own_pages.append(page_holding(content, ANONYMOUS, [], keep=True))
    blocks = [block.name for block in front.blocks if block.stands_alone]
    for name in auditor.some(blocks, 12, "blocks"):
        content = f"<!-- wp:{name} /-->"
        visit = page_holding(content, ANONYMOUS, [name])
        await auditor.request(f"block {name}", visit, evidence.partial(auditor.blame))
        auditor.own_pages.append(page_holding(content, ANONYMOUS, [], keep=True))
    for name in auditor.some(front.widgets, 8, "widgets"):
        content = f"<!-- wp:legacy-widget {json.dumps({'idBase': name})} /-->"
        visit = page_holding(content, ANONYMOUS, [])
        await auditor.request(f"widget {name}", visit, evidence.blind(auditor.blame))


async def audit_routes(auditor: Auditor, rest: Inventory, *, writes: bool) -> None:
    routes = [route for route in rest.routes if route.exists and (route.method != "GET") == writes]
    routes.sort(key=lambda route: "(" in route.hook)
    for route in auditor.some(routes, 20, f"REST routes that {'write' if writes else 'read'}"):
        if not (path := sample_path(route.hook)):
            auditor.report.skipped.append(f"REST route {route.hook}: no URL could be guessed")
            continue
        is_guess = writes or "(" in route.hook
        sieve = (evidence.blind if is_guess else evidence.partial)(auditor.blame, route)
        for user in (ANONYMOUS, ADMINISTRATOR):
            visit = await auditor.with_rest_nonce(Visit(f"/wp-json{path}", route.method, user))
            page = await auditor.request(f"REST {route.method} {path}", visit, sieve)
            # What visitors may call needs no second try, nor does what hangs.
            if not page or page.status not in (401, 403):
                break


async def audit_handlers(auditor: Auditor, survey: Survey) -> None:
    calls = []
    for hook, callback in survey.hooks.items():
        for prefix, url, user in _HANDLERS:
            if hook.startswith(prefix):
                fields = {"action": hook.removeprefix(prefix), **dict.fromkeys(NONCE_FIELDS, "1")}
                visit = Visit(url, "POST", user, urlencode(fields).encode(), _FORM, follow=False)
                calls.append(
                    (
                        f"{'ajax' if url == AJAX_URL else 'form'} action {fields['action']}",
                        visit,
                        callback,
                    )
                )
                break
    for name, visit, callback in auditor.some(calls, 30, "ajax and form actions"):
        await auditor.request(name, visit, evidence.blind(auditor.blame, callback))


async def audit_cron(auditor: Auditor, survey: Survey) -> None:
    events, hooks = survey.front.events, survey.hooks
    for hook, has_callback in events.items():
        if (
            not has_callback
            and (origin := auditor.blame.of_name(hook))
            and not hook.startswith("wp_")
        ):
            finding = origin.finding(
                "cron_without_callback",
                f"The event {hook} is scheduled, and nothing is hooked on it outside wp-admin.",
                "Add its action whenever the plugin loads, under exactly this name.",
            )
            auditor.bench.ledger.warn(finding.model_copy(update={"step": "Audit: cron"}))
    for hook in auditor.some([hook for hook in events if hook in hooks], 10, "cron events"):

        async def work(step: Step, hook: str = hook) -> None:
            order = {"X-PluginCompass-Cron": hashlib.md5(hook.encode()).hexdigest()}
            await step.visit_and_await_end(Visit("/wp-cron.php", headers=order))

        await auditor.exercise(f"cron event {hook}", work, cpu_share=PAGE_CPU_SHARE)
