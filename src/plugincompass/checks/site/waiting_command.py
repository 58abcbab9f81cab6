"""A `wp` command that is started ahead of its step, and waits before it loads WordPress."""

import asyncio
import json
import re
import secrets
from collections.abc import Mapping

from plugincompass.hosts.base import Site
from plugincompass.storage.processes import Completed

# One call of `wp` and nothing else for the shell to do, or the rest would happen too soon.
_ONLY_WP = re.compile(r"""wp (?!cli|package)[a-z](?:[\w @%+=:,./-]|'[^']*'|"[^"$`\\]*")*""")
# WP-CLI acts on these before it gets to where it waits.
_ACTS_EARLY = re.compile(r"--(exec|require|ssh|http|info|version)")


def can_wait(line: str) -> bool:
    return bool(_ONLY_WP.fullmatch(line)) and not _ACTS_EARLY.search(re.sub("['\"]", "", line))


class WaitingCommand:
    def __init__(self, site: Site, line: str, most_seconds: float) -> None:
        self.line = line
        self._site = site
        self._gate = f"gate-{secrets.token_hex(6)}"
        env = {"PLUGINCOMPASS_GATE": site.private_path(self._gate)}
        self._running = asyncio.create_task(site.run(line, env, most_seconds))

    @property
    def is_waiting(self) -> bool:
        return not self._running.done()

    async def run(self, env: Mapping[str, str], seconds: float) -> Completed:
        try:
            await self._site.write_private(self._gate, json.dumps(env).encode())
            return await asyncio.wait_for(self._running, seconds)
        except TimeoutError:
            return Completed(None, "", "")
        finally:
            await self.discard()

    async def discard(self) -> None:
        self._running.cancel()
        await asyncio.gather(self._running, return_exceptions=True)
