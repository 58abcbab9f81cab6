"""Putting other files in the place of a plugin that is on a site."""

import secrets
import shlex
from dataclasses import replace

from plugincompass.checks.site.replies import Done
from plugincompass.checks.site.session import SiteSession
from plugincompass.checks.site.step import Step
from plugincompass.models.problems import HostError
from plugincompass.plugins.bundle import Bundle


async def replace_plugin(session: SiteSession, deployed: Bundle) -> None:
    """As WordPress's updater does: the old folder goes whole, and no activation hook runs."""
    content = session.site.facts.content_dir
    # The web server's user may own files in it, so it is moved aside before it is removed.
    old, aside = (
        shlex.quote(f"{content}/{path}")
        for path in (f"plugins/{deployed.slug}", f"old-{secrets.token_hex(8)}")
    )
    done = await Step(session).command(f"mv {old} {aside} || exit; rm -rf {aside}; true")
    if done.exit_code != 0:
        raise HostError(
            "host_trouble",
            f"The plugin's files could not be replaced: {done.output[:300]}",
            "Check the permissions of the site's plugins folder.",
        )
    date = deployed.deployed_at + 1 + secrets.randbelow(10**8)
    await session.site.deploy(replace(deployed, deployed_at=date))
    files = [f"{deployed.slug}/{name}" for name in deployed.files if name.endswith(".php")]
    await session.call("replaced", Done, files=files)
