"""The steps that every run takes: activate the plugin, then see that the site still stands."""

from collections.abc import Sequence
from urllib.parse import quote, urlencode

from plugincompass.checks.bench import Bench, Step
from plugincompass.checks.client import ADMINISTRATOR, Page, Visit
from plugincompass.checks.html import visible_text
from plugincompass.checks.traffic import Traffic, probe_call
from plugincompass.findings.blame import Origin
from plugincompass.findings.records import Record, of_kind

DASHBOARD = Visit("/wp-admin/", user=ADMINISTRATOR)
_DISPENSABLE = ("/feed/", "/?s=", "/wp-json/", "/wp-login.php")


async def switch_plugin(traffic: Traffic, action: str, basename: str) -> Page:
    """Follow the Activate or Deactivate link of the Plugins screen."""
    nonce_action = f"{action}-plugin_{basename}"
    nonce = (await traffic.login(ADMINISTRATOR)).nonces[nonce_action]
    query = urlencode({"action": action, "plugin": basename, "_wpnonce": nonce}, quote_via=quote)
    network = "network/" if await _is_network_wide(traffic, action, basename) else ""
    page = await traffic.visit(
        Visit(f"/wp-admin/{network}plugins.php?{query}", user=ADMINISTRATOR, follow=False)
    )
    # Doing that again would load the plugin, so the dashboard shows how the site is without it.
    traffic.last = DASHBOARD
    return page


async def _is_network_wide(traffic: Traffic, action: str, basename: str) -> bool:
    if not traffic.connection.site.facts.multisite:
        return False
    if action == "activate" and basename in traffic.connection.site_level_plugins:
        return False
    plugins = (await traffic.ask("plugins"))["plugins"]
    key = "network_only" if action == "activate" else "network_active"
    return any(plugin["file"] == basename and plugin[key] for plugin in plugins)


async def activate(bench: Bench) -> bool:
    basename = bench.plugin.basename
    async with bench.step("Plugin activates", "activation", cpu_share=1) as step:
        step.result.command = f"GET /wp-admin/plugins.php?action=activate&plugin={basename}"
        page = await switch_plugin(step, "activate", basename)
        step.show(page)
        records = await step.records()
        done = [r for r in of_kind(records, "activated") if r.data["plugin"] == basename]
        if done:
            step.result.output = "Plugin activated."
            _warn_of_output(step, done[0])
        elif not await step.breakage():
            said = visible_text(page.text)[:400] or f"HTTP {page.status}"
            _fail(
                step,
                _stopped_at(step, records),
                "activation_failed",
                f"WordPress did not activate the plugin: {said}",
                "Let activation finish: meet what the plugin asks for, and do not exit in it.",
            )
    return bool(done)


def _warn_of_output(step: Step, activation: Record) -> None:
    if length := activation.data["length"]:
        blame = step.bench.blame
        own = [callback for callback in activation.data["callbacks"] if callback["own"]]
        finding = (blame.of_callback(own[0]) if own else blame.main_file).finding(
            "activation_output",
            f"The plugin generated {length} characters of unexpected output during activation: "
            f"{activation.message!r}",
            "Print nothing while the plugin loads or activates; use admin_notices for messages.",
        )
        step.report(finding, is_error=False)


def _stopped_at(step: Step, records: list[Record], *also: str) -> Origin:
    for record in of_kind(records, "wp_die", "deactivated", *also):
        if (origin := step.bench.blame.of_stack(record.stack)).source == "plugin":
            return origin
    return step.bench.blame.main_file


def _fail(step: Step, origin: Origin, code: str, message: str, hint: str) -> None:
    step.fail(message)
    step.report(origin.finding(code, message, hint))


async def load_page(
    bench: Bench, name: str, visit: Visit, nonce_actions: Sequence[str] = ()
) -> None:
    """The page also makes the nonces that later steps need, which saves each of them a request."""
    async with bench.step(name, "page") as step:
        step.result.command = f"GET {visit.url}"
        login = await step.login(visit.user)
        errand = probe_call("nonces", visit, actions=nonce_actions, goes_on=True)
        page = await step.visit(errand if nonce_actions else visit)
        for reply in await step.replies(page):
            login.plugin_nonces = dict(zip(nonce_actions, reply["nonces"], strict=True))
        step.show(page)
        await judge_page(step, visit, page)
        if not step.result.failures and not await step.breakage():
            step.result.output = ""


async def judge_page(step: Step, visit: Visit, page: Page) -> None:
    """Judge a page of WordPress's own, about which nobody has said what to expect."""
    if await step.breakage():
        return
    records = await step.records()
    basename = step.bench.plugin.basename
    if any(record.data["plugin"] == basename for record in of_kind(records, "deactivated")):
        _fail(
            step,
            _stopped_at(step, records),
            "plugin_inactive",
            "The plugin deactivated itself, so nothing of it can be tested.",
            "Give it what it checks for, through required_plugins or setup.",
        )
        return
    if not (trouble := _trouble(visit, page)):
        return
    control = step.bench.traffic(without_plugin=True)
    if trouble == _trouble(visit, await control.visit(visit)):
        step.report(
            Origin("core").finding(
                "page_failed", f"{visit.url} {trouble}, without the plugin too.", None
            ),
            is_error=False,
        )
        return
    message = f"{visit.url} {trouble}. {visible_text(page.text)[:200]}".strip()
    origin = _stopped_at(step, records, *(["redirect"] if page.redirect_loop else []))
    # Closing the site to visitors is what a maintenance or members-only plugin is for.
    is_closed = page.status in (401, 403, 404, 410, 503)
    # wp_die() is the usual way to switch these off, and it answers 500.
    is_closed |= visit.url.startswith(_DISPENSABLE) and bool(of_kind(records, "wp_die"))
    if visit.user != ADMINISTRATOR and is_closed:
        hint = "Ignore this if the plugin is meant to close this page to visitors."
        step.report(origin.finding("page_closed", message, hint), is_error=False)
    else:
        _fail(step, origin, "page_failed", message, "It works without the plugin.")


def _trouble(visit: Visit, page: Page) -> str | None:
    if page.redirect_loop:
        return "redirects for ever"
    if page.status >= 400:
        return f"answers HTTP {page.status}"
    if page.status == 200 and not page.text.strip():
        return "is blank"
    if visit.user == ADMINISTRATOR and page.is_login:
        return "sends the administrator to the login page"
    return None
