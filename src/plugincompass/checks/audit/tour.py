"""The audit from start to end, on a site of its own."""

import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

from plugincompass.checks.audit import surfaces
from plugincompass.checks.audit.auditor import Auditor, as_user
from plugincompass.checks.audit.callbacks import audit_callbacks
from plugincompass.checks.audit.filters import filters_without_return
from plugincompass.checks.audit.inventory import Inventory, Rules, Survey
from plugincompass.checks.audit.removal import audit_removal, site_state
from plugincompass.checks.audit.rewrites import audit_urls
from plugincompass.checks.audit.user_actions import audit_occasions
from plugincompass.checks.bench import Step
from plugincompass.checks.client import ADMINISTRATOR, ANONYMOUS, Visit
from plugincompass.checks.lifecycle import DASHBOARD, judge_page, switch_plugin
from plugincompass.checks.scenarios.command import run_setup
from plugincompass.checks.scenarios.requests import AJAX_URL
from plugincompass.checks.traffic import probe_call
from plugincompass.findings.blame import Origin
from plugincompass.findings.records import of_kind

_CORE_PAGES = {
    "post": ("/hello-world/", (ANONYMOUS, ADMINISTRATOR)),
    "page": ("/sample-page/", (ANONYMOUS,)),
    "front page": ("/", (ADMINISTRATOR,)),
    "search": ("/?s=hello", (ANONYMOUS,)),
    "feed": ("/feed/", (ANONYMOUS,)),
    "login": ("/wp-login.php", (ANONYMOUS,)),
    "posts in REST": ("/wp-json/wp/v2/posts", (ANONYMOUS,)),
    "posts list": ("/wp-admin/edit.php", (ADMINISTRATOR,)),
    "plugins list": ("/wp-admin/plugins.php", (ADMINISTRATOR,)),
    "editor": ("/wp-admin/post.php?post=1&action=edit", (ADMINISTRATOR,)),
}
_NOT_SHIPPED_CODE = re.compile(r"(^|/)(vendor|vendor[-_]prefixed|tests?|stubs?)/")


async def run_audit(
    auditor: Auditor, setup: list[str], in_browser: Callable[[Auditor], Awaitable[None]] | None
) -> None:
    before = await site_state(auditor)
    if not (await _activate(auditor) and await run_setup(auditor.bench, setup)):
        auditor.report.skipped.append("everything: the plugin could not be started")
        return
    survey = await _survey(auditor)
    auditor.report.plugin_types = survey.plugin_types()
    await audit_callbacks(auditor.bench, survey)
    for finding in filters_without_return(survey, auditor.blame):
        auditor.bench.ledger.error(finding.model_copy(update={"step": "Audit: callbacks"}))
    await _check_syntax(auditor)
    # Before any page that might flush the rules, and so hide that activation did not.
    await audit_urls(auditor, survey.front, await _compare_front_page(auditor))
    for name, (url, users) in _CORE_PAGES.items():
        for user in users:
            await auditor.core_page(name, Visit(url, user=user))
    await auditor.request("missing page", Visit("/nothing-is-here/"))
    await surfaces.audit_admin_pages(auditor, survey.admin)
    await surfaces.audit_content(auditor, survey.front)
    await surfaces.audit_routes(auditor, survey.rest, writes=False)
    await _save_post(auditor)
    if in_browser:
        await in_browser(auditor)
    await audit_occasions(auditor, survey)
    await surfaces.audit_cron(auditor, survey)
    # Blind calls may reset or delete anything, so they come after all that looks at the site.
    await surfaces.audit_routes(auditor, survey.rest, writes=True)
    await surfaces.audit_handlers(auditor, survey)
    auditor.bench.connection.log_everyone_out()
    await audit_removal(auditor, before)


async def _activate(auditor: Auditor) -> bool:
    """Its faults are reported from the scenarios' site."""
    traffic = auditor.bench.traffic()
    await switch_plugin(traffic, "activate", auditor.bench.plugin.basename)
    records = await traffic.records()
    auditor.added_options |= {record.data["name"] for record in of_kind(records, "option")}
    return bool(of_kind(records, "activated"))


async def _survey(auditor: Auditor) -> Survey:
    async def look(name: str, visit: Visit) -> Inventory:
        async def work(step: Step) -> Inventory:
            call = probe_call("inventory", visit, with_rules=visit.url == "/")
            page = await auditor.load(step, call)
            if visit.url in ("/", DASHBOARD.url):
                await judge_page(step, visit, page)
            replies = await step.replies(page)
            return Inventory(**replies[0]) if replies else Inventory()

        return await auditor.exercise(as_user(name, visit.user), work) or Inventory()

    # The dashboard comes first, as it does after a real activation.
    return Survey(
        admin=await look("dashboard", DASHBOARD),
        front=await look("front page", Visit("/")),
        ajax=await look("admin-ajax", Visit(f"{AJAX_URL}?action=-", user=ADMINISTRATOR)),
        rest=await look("REST API", Visit("/wp-json/wp/v2/types")),
    )


async def _compare_front_page(auditor: Auditor) -> Rules:
    """Measures what the plugin adds to the front page. Gives the rewrite rules without it."""
    ends = []
    for without_plugin in (True, False)[: 1 if auditor.bench.hangs else 2]:
        traffic = auditor.bench.traffic(without_plugin=without_plugin)
        page = await traffic.visit(Visit("/", follow=False))
        records = of_kind(await traffic.records(), "end")
        ends += [
            end.data for end in records if page.status == 200 and end.request == page.request_id
        ]
    if len(ends) == 2:
        scales = {
            "queries": ("queries", 1),
            "time_ms": ("cpu_seconds", 1000),
            "memory_kb": ("memory", 1 / 1024),
        }
        auditor.report.overhead = {
            name: max(0, round((ends[1][key] - ends[0][key]) * scale))
            for name, (key, scale) in scales.items()
        }
    control = auditor.bench.traffic(without_plugin=True)
    page = await control.visit(probe_call("inventory", Visit("/robots.txt"), with_rules=True))
    replies = await control.replies(page)
    return Inventory(**replies[0]).rules if replies else Rules()


async def _check_syntax(auditor: Auditor) -> None:
    """Finds what no request loads. It only warns: a file may be meant for a newer PHP."""
    files = auditor.bench.plugin.files
    own = [name for name in files if name.endswith(".php") and not _NOT_SHIPPED_CODE.search(name)]
    chosen = list(auditor.some(own, 400, "PHP files to parse"))
    for error in (await auditor.bench.traffic().ask("syntax", files=chosen))["errors"]:
        finding = Origin("plugin", error["file"], error["line"]).finding(
            "php_parse_error",
            f"Parse error: {error['message']}",
            "Correct the syntax: PHP stops as soon as this file is loaded.",
        )
        auditor.bench.ledger.warn(finding.model_copy(update={"step": "Audit: syntax"}))
    auditor.report.exercised.append(f"syntax of {len(chosen)} PHP files")


async def _save_post(auditor: Auditor) -> None:
    """Through the REST API, as the block editor does."""
    post = {"title": "Audit post", "content": "<p>Some words.</p>", "status": "publish"}
    headers = {"Content-Type": "application/json"}
    visit = Visit("/wp-json/wp/v2/posts", "POST", ADMINISTRATOR, json.dumps(post).encode(), headers)
    visit = await auditor.with_rest_nonce(visit)
    await auditor.request("publishing a post", visit)
    await auditor.request("updating a post", replace(visit, url=f"{visit.url}/1"))
