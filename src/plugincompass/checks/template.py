"""How an empty site becomes the template that runs are cloned from."""

import asyncio
import shlex
from collections.abc import Sequence

from plugincompass.checks.actions.switching import switch_plugin
from plugincompass.checks.html import visible_text
from plugincompass.checks.site.clock import Clock, Limit
from plugincompass.checks.site.request import (
    ADMINISTRATOR,
    DASHBOARD,
    Page,
    Request,
)
from plugincompass.checks.site.session import (
    SessionOptions,
    SiteSession,
)
from plugincompass.checks.site.step import Step
from plugincompass.findings.host_trouble import refuse_if_host_failed
from plugincompass.findings.php_messages import parse_message
from plugincompass.findings.records import (
    Activated,
    Fatal,
    Hang,
)
from plugincompass.hosts.base import Recipe, Site
from plugincompass.models.problems import HostError
from plugincompass.plugins.bundle import Bundle
from plugincompass.plugins.dependencies import Dependency
from plugincompass.source.plugin_source import PluginSource

_LIMIT = Limit(seconds=180, cpu_seconds=180)
_PLUGINS_SCREEN = Request("/wp-admin/plugins.php", user=ADMINISTRATOR)
# Loaded once, so that clones start with compiled code and filled transients.
_WARMING = (
    *(
        Request(url)
        for url in ("/", "/sample-page/", "/hello-world/", "/?s=a", "/feed/", "/absent")
    ),
    *(Request(url) for url in ("/wp-login.php", "/wp-json/wp/v2/posts")),
    *(
        Request(f"/wp-admin/{screen}", user=ADMINISTRATOR)
        for screen in ("", "plugins.php", "edit.php", "post.php?post=1&action=edit")
    ),
    Request("/wp-admin/admin-ajax.php?action=-", user=ADMINISTRATOR),
)
# Twice, since each of the site's workers has caches of its own.
_SPARE_WARMING = 2 * (Request("/sample-page/"), DASHBOARD, Request("/"), _PLUGINS_SCREEN)
_STORE_WARMING = tuple(map(Request, ("/shop/", "/product/test-product/", "/cart/", "/checkout/")))


def recipe_for(dependencies: Sequence[Dependency] = ()) -> Recipe:
    """Dependencies are activated once, here, in the order given."""

    async def build(site: Site) -> None:
        session = _session_without_plugin(site)
        session.nonce_actions += [f"activate-plugin_{needed.basename}" for needed in dependencies]
        try:
            await _Builder(session).build(dependencies)
        finally:
            await session.close()

    key = " ".join(f"{needed.slug}:{needed.digest}:{needed.activate}" for needed in dependencies)
    return Recipe(key or "base", build, _warm_up, bool(dependencies))


def _session_without_plugin(site: Site) -> SiteSession:
    nothing = PluginSource(Bundle("", "", {}, {}))
    return SiteSession(site, SessionOptions(nothing, Clock(float("inf"), _LIMIT.seconds)))


async def _warm_up(site: Site, is_wanted: asyncio.Event) -> None:
    """The template has been through these too, so they change nothing that a plugin could see."""
    session = _session_without_plugin(site)
    try:
        for request in _SPARE_WARMING:
            if not is_wanted.is_set():
                await Step(session, _LIMIT).request(request)
    finally:
        await session.close()


class _Builder:
    def __init__(self, session: SiteSession) -> None:
        self._session = session
        self._site = session.site

    async def build(self, dependencies: Sequence[Dependency]) -> None:
        multisite = self._site.facts.multisite
        await self._wp(
            "install WordPress",
            *("core", *(("multisite-install", "--skip-config") if multisite else ("install",))),
            *("--title=Test Site", "--admin_user=admin", "--admin_password=password"),
            *("--admin_email=admin@example.com", "--skip-email"),
        )
        await self._script("set permalinks", "finish-install.php")
        for needed in dependencies:
            await self._site.deploy(await asyncio.to_thread(needed.load))
        active = [needed for needed in dependencies if needed.activate]
        for needed in active:
            await self._activate(needed)
        has_store = any(needed.slug == "woocommerce" for needed in active)
        if has_store:
            await self._script("set up WooCommerce's store", "store.php")
        if active:
            await self._script("flush the rewrite rules", "last-flush.php")
        step = Step(self._session, _LIMIT)
        for request in (*_WARMING, *(_STORE_WARMING if has_store else ())):
            await step.request(request)
        await self._wp("run WP-CLI", "plugin", "list", "--skip-update-check")
        installed = await self._session.list_plugins()
        still_active = {plugin.file for plugin in installed if plugin.status == "active"}
        for needed in active:
            if needed.basename not in still_active:
                raise _failed(needed, "it deactivated itself")

    async def _activate(self, needed: Dependency) -> None:
        step = Step(self._session, _LIMIT)
        page = await switch_plugin(step, "activate", needed.basename)
        await _require_sound(step, needed)
        if not (await step.records()).of(Activated):
            raise _failed(needed, _said(page))
        # The first visit to wp-admin is when plugins finish installing and show their welcome.
        for request in (DASHBOARD, Request("/")):
            await step.request(request)
        await _require_sound(step, needed)

    async def _script(self, purpose: str, name: str) -> None:
        await self._wp(purpose, "eval-file", f"{self._site.facts.code_dir}/wp-cli/{name}")

    async def _wp(self, purpose: str, *arguments: str) -> None:
        step = Step(self._session, _LIMIT)
        done = await step.command(shlex.join(["wp", *arguments]), PLUGINCOMPASS_TRUSTED="1")
        refuse_if_host_failed(await step.records())
        if done.exit_code != 0:
            fatals = [record.message for record in (await step.records()).of(Fatal)]
            raise HostError(
                "template_failed",
                f"Could not {purpose}: {' '.join([*fatals, done.output])[:600]}",
                "Check that this WordPress and the dependencies support this PHP and database.",
            )


async def _require_sound(step: Step, needed: Dependency) -> None:
    records = await step.records()
    refuse_if_host_failed(records)
    for record in records.of(Fatal, Hang):
        cause = parse_message(record.message).text or "it hangs"
        raise _failed(needed, cause.replace(f"{step.session.site.facts.content_dir}/", ""))


def _said(page: Page) -> str:
    return visible_text(page.text)[:400] or f"HTTP {page.status}"


def _failed(needed: Dependency, cause: str) -> HostError:
    return HostError(
        "dependency_failed",
        f"The dependency {needed.slug} {needed.version} could not be activated: {cause[:600]}",
        "The plugin was not tested. Try another version of the dependency, of PHP or of WordPress.",
        "dependency",
    )
