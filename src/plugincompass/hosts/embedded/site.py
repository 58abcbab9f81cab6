"""A site served by its own `php -S`."""

import asyncio
import shutil
import socket
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from datetime import datetime

from plugincompass.hosts.base import Site, SiteFacts
from plugincompass.hosts.embedded.folder import SiteFolder
from plugincompass.hosts.embedded.records import IN_USE, SiteRecord
from plugincompass.hosts.embedded.runtime import Runtime
from plugincompass.hosts.php_code import CODE_DIR
from plugincompass.models.problems import HostError
from plugincompass.plugins.bundle import Bundle
from plugincompass.storage.locks import remove_tree, try_lock
from plugincompass.storage.processes import Completed, run_process, tethered

# A page, its request to itself, and the browser's requests beside them.
_WORKERS = 4
_SECONDS_TO_LISTEN = 60
_PORT_TRIES = 5


class EmbeddedSite(Site):
    def __init__(
        self, folder: SiteFolder, record: SiteRecord, runtime: Runtime, template: SiteFolder | None
    ) -> None:
        self.folder = folder
        self.record = record
        self.sandbox = "bubblewrap" if runtime.sandbox else "none"
        self._runtime = runtime
        self._template = template
        self._server = AsyncExitStack()
        self._held = AsyncExitStack()

    def claim(self) -> bool:
        """Keep the site from being reaped or served by anyone else."""
        return try_lock(self._held.enter_context((self.folder.root / IN_USE).open("ab")))

    async def start(self) -> None:
        # Opened before any plugin runs, which could put a link in its place.
        self._journal = self._held.enter_context(self.folder.journal.open("rb"))
        for _ in range(_PORT_TRIES):
            # Another program may take the port between this choice and PHP's start.
            self._port = _free_port()
            self._configure()
            if (complaint := await self._serve()) is None:
                return
        raise _no_server(complaint)

    def _configure(self) -> None:
        url = f"http://127.0.0.1:{self._port}"
        self.facts = SiteFacts(
            id=self.record.id,
            url=url,
            secret=self.record.secret,
            multisite=self.record.multisite,
            table_prefix="wp_",
            core_dir=str(self._runtime.core),
            code_dir=str(CODE_DIR),
            content_dir=str(self.folder.content),
            content_url=f"{url}/wp-content",
            error_log=str(self.folder.error_log),
        )
        constants = {
            "DB_NAME": "wordpress",
            "DB_USER": "root",
            "DB_PASSWORD": "",
            "DB_HOST": "localhost",
            "DB_CHARSET": "utf8mb4",
            "DB_COLLATE": "",
            "DB_ENGINE": "sqlite",
            "DB_DIR": str(self.folder.database),
            "PLUGINCOMPASS_SQLITE": str(self._runtime.tools / "sqlite"),
        }
        self.folder.configure(self._runtime, self.facts, self.record.probe, constants)

    def _confined(self, argv: Sequence[str]) -> list[str]:
        if self._runtime.sandbox is None:
            return list(argv)
        readable = [*self._runtime.readable, self.folder.control]
        if self._template:
            readable += [self._template.content / "plugins", self._template.opcache]
        return [*self._runtime.sandbox.prefix(readable, self.folder.files), *argv]

    async def _serve(self) -> str | None:
        """Start the server; give its complaint if it ends without listening."""
        argv = [*self.folder.php_command(self._runtime), "-q", "-S", f"127.0.0.1:{self._port}"]
        argv += ["-t", str(self.folder.www), str(CODE_DIR / "embedded/router.php")]
        env = {**self.folder.environment(), "PHP_CLI_SERVER_WORKERS": str(_WORKERS)}
        log = self.folder.root / "server.log"
        with log.open("wb") as file:
            server = await self._server.enter_async_context(
                tethered(
                    self._confined(argv),
                    env=env,
                    cwd=self.folder.www,
                    stdout=file.fileno(),
                    stderr=file.fileno(),
                )
            )
        give_up = asyncio.get_running_loop().time() + _SECONDS_TO_LISTEN
        while server.returncode is None and asyncio.get_running_loop().time() < give_up:
            if b") started" in log.read_bytes():
                return None
            await asyncio.sleep(0.004)
        await self._server.aclose()
        return log.read_text(errors="replace")

    async def deploy(self, plugin: Bundle) -> None:
        await asyncio.to_thread(self.folder.deploy, plugin)

    async def run(self, line: str, env: Mapping[str, str], seconds: float) -> Completed:
        shell = shutil.which("bash", path="/bin:/usr/bin") or "/bin/sh"
        # A file keeps the line, which may hold a key, out of the process list.
        script = self.folder.control / f"line-{id(line):x}.sh"
        script.write_text(line)
        try:
            return await run_process(
                self._confined([shell, str(script)]),
                env={**self.folder.environment(), **env},
                cwd=self.folder.www,
                seconds=seconds,
            )
        finally:
            script.unlink(missing_ok=True)

    async def read_journal(self) -> bytes:
        return self._journal.read()

    async def stop_requests(self) -> None:
        await self._server.aclose()
        # The workers take a moment to die and give up the port.
        for _ in range(20):
            if (complaint := await self._serve()) is None:
                return
            await asyncio.sleep(0.05)
        raise _no_server(complaint)

    async def stop(self) -> None:
        await self._server.aclose()
        await self._held.aclose()

    async def close(self, keep_until: datetime | None) -> None:
        await self._server.aclose()
        try:
            if keep_until:
                self.record.expires = keep_until
                self.record.save(self.folder.root)
            else:
                await asyncio.to_thread(remove_tree, self.folder.root)
        finally:
            await self._held.aclose()


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _no_server(complaint: str | None) -> HostError:
    return HostError(
        "server_failed",
        f"PHP's web server did not start: {(complaint or '').strip()[-400:]}",
        "Check that programs may listen on 127.0.0.1, and that memory is not exhausted.",
    )
