"""How an empty site becomes the template that runs are cloned from."""

import shlex

from plugincompass.checks.client import ADMINISTRATOR, Visit
from plugincompass.checks.clock import Limit
from plugincompass.checks.traffic import Connection, Traffic
from plugincompass.hosts.base import Recipe, Site
from plugincompass.models.problems import HostError

BUILD_LIMIT = Limit(seconds=180, cpu_seconds=180)
# Loaded once, so that clones start with compiled code and filled transients.
_WARMING = (
    *(Visit(url) for url in ("/", "/sample-page/", "/hello-world/", "/?s=a", "/feed/", "/absent")),
    *(Visit(url) for url in ("/wp-login.php", "/wp-json/wp/v2/posts")),
    *(
        Visit(f"/wp-admin/{screen}", user=ADMINISTRATOR)
        for screen in ("", "plugins.php", "edit.php", "post.php?post=1&action=edit")
    ),
    Visit("/wp-admin/admin-ajax.php?action=-", user=ADMINISTRATOR),
)


async def run_trusted(traffic: Traffic, purpose: str, *argv: str) -> None:
    done = await traffic.command(shlex.join(argv), PLUGINCOMPASS_TRUSTED="1")
    if done.exit_code != 0:
        fatals = [record.message for record in await traffic.records() if record.kind == "fatal"]
        raise HostError(
            "template_failed",
            f"Could not {purpose}: {' '.join([*fatals, done.output])[:600]}",
            "Check that this WordPress supports this PHP, and that the database can be written.",
        )


async def _install(traffic: Traffic) -> None:
    site = traffic.connection.site.facts
    install = ("multisite-install", "--skip-config") if site.multisite else ("install",)
    await run_trusted(
        traffic,
        "install WordPress",
        *("wp", "core", *install, "--title=Test Site", "--skip-email", "--admin_user=admin"),
        *("--admin_password=password", "--admin_email=admin@example.com"),
    )
    script = f"{site.code_dir}/wp-cli/finish-install.php"
    await run_trusted(traffic, "set permalinks", "wp", "eval-file", script)


async def _build(site: Site) -> None:
    connection = Connection(site)
    traffic = Traffic(connection, BUILD_LIMIT)
    try:
        await _install(traffic)
        for visit in _WARMING:
            await traffic.visit(visit)
        await run_trusted(traffic, "run WP-CLI", "wp", "plugin", "list", "--skip-update-check")
    finally:
        await connection.client.close()


def base_recipe() -> Recipe:
    return Recipe("base", _build)
