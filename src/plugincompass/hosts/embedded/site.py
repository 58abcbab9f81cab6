"""A site served by its own `php -S`."""

import asyncio
import os
import secrets
import shlex
import shutil
import time
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from plugincompass.hosts.base import Site, SiteFacts
from plugincompass.hosts.embedded import mysql
from plugincompass.hosts.embedded.archive import CONTENT_ALIAS
from plugincompass.hosts.embedded.bounds import Bounds
from plugincompass.hosts.embedded.folder import SHARED_FOLDERS, SiteFolder
from plugincompass.hosts.embedded.records import IN_USE, RECORD, SiteRecord
from plugincompass.hosts.embedded.runtime import Runtime
from plugincompass.hosts.php_code import CODE_DIR
from plugincompass.hosts.proxy import AllowedHosts, Proxy
from plugincompass.hosts.sandbox.base import Access
from plugincompass.models.problems import HostError
from plugincompass.models.settings import Settings
from plugincompass.plugins.bundle import Bundle
from plugincompass.storage.locks import remove_tree, try_lock
from plugincompass.storage.processes import Completed, kill_group, run_process, tethered

# A page, its request to itself, and the browser's requests beside them.
_WORKERS = 4
_SECONDS_TO_LISTEN = 60
_PORT_TRIES = 5
# A socket's path must be short.
_SCRATCH_ALIAS = "/run/plugincompass/tmp"


class EmbeddedSite(Site):
    def __init__(
        self,
        folder: SiteFolder,
        record: SiteRecord,
        runtime: Runtime,
        template: SiteFolder | None,
        settings: Settings,
    ) -> None:
        self.folder = folder
        self.record = record
        self.sandbox = runtime.sandbox.name
        self._settings = settings
        self._runtime = runtime
        self._template = template
        self._server = AsyncExitStack()
        self._database = AsyncExitStack()
        self._held = AsyncExitStack()
        self._socket = f"{_SCRATCH_ALIAS}/mysql"
        self._writable = [folder.files]
        self._sessions: set[int] = set()
        self._proxy = Proxy()
        self._watching: asyncio.Task[None] | None = None

    def claim(self) -> bool:
        """Keep the site from being reaped or served by anyone else."""
        return try_lock(self._held.enter_context((self.folder.root / IN_USE).open("ab")))

    async def start(self) -> None:
        # Opened before any plugin runs, which could put a link in its place.
        self._journal = self._held.enter_context(self.folder.journal.open("rb"))
        await self._held.enter_async_context(self._proxy.listening())
        await self._open_network()
        if self._runtime.mysql:
            await self._start_mysql(self._runtime.mysql)
        for _ in range(_PORT_TRIES):
            self._configure()
            if (complaint := await self._serve()) is None:
                self._watching = asyncio.create_task(self._keep_within_bounds())
                return
            await self._open_network()
        raise _no_server(complaint)

    async def _open_network(self) -> None:
        opening = self._runtime.sandbox.network(self._proxy.port)
        self._network = await self._held.enter_async_context(opening)

    async def _keep_within_bounds(self) -> None:
        bounds = Bounds(self._settings, self.folder.files, self._sessions, self._network.holder)
        self.stopped_for = await bounds.until_passed()
        for session in self._sessions:
            kill_group(session)

    def _refuse_if_stopped(self) -> None:
        if self.stopped_for:
            raise self.stopped_for

    async def start_again(self) -> None:
        """For a kept site, whose journal holds what earlier runs and visits did."""
        # The plugin has run here, and we read from outside the sandbox.
        self.folder.require_no_link(self.folder.journal)
        await self.start()
        self._journal.seek(0, os.SEEK_END)

    def _configure(self) -> None:
        self._proxy.site = f"127.0.0.1:{self._network.site_port}"
        self._proxy.allowed = AllowedHosts.of_probe(self.record.probe)
        url = f"http://{self._proxy.site}"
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
            is_sqlite=not self._runtime.mysql,
        )
        constants = {
            "DB_NAME": "wordpress",
            "DB_USER": "root",
            "DB_PASSWORD": "",
            "DB_HOST": f"localhost:{self._socket}",
            "DB_CHARSET": "utf8mb4",
            "DB_COLLATE": "",
        }
        if not self._runtime.mysql:
            constants["DB_ENGINE"] = "sqlite"
            constants["DB_DIR"] = str(self.folder.database)
            constants["PLUGINCOMPASS_SQLITE"] = str(self._runtime.tools / "sqlite")
        self.folder.configure(
            self._runtime, self.facts, self.record.probe, constants, self._proxy_address
        )

    @property
    def _proxy_address(self) -> str:
        """Empty where no host is allowed, so that a call fails as it does on a machine that is offline."""
        return self._proxy.address if self._proxy.allowed.patterns else ""

    def _confined(self, argv: Sequence[str], also: Sequence[Path] = ()) -> list[str]:
        folder, core = self.folder, self._runtime.core
        readable = [*self._runtime.readable, folder.control, *also]
        if self._template:
            readable += [self._template.content / "plugins", self._template.opcache]
        access = Access(
            readable,
            self._writable,
            self._network,
            has_unix_socket=bool(self._runtime.mysql),
            links={CONTENT_ALIAS: folder.content, _SCRATCH_ALIAS: folder.scratch},
            # A site that an earlier release made has no root of its own.
            mounts={core: folder.site_root} if folder.site_root.is_dir() else {},
            read_only_within=[core / name for name in SHARED_FOLDERS],
            # The kernel counts threads too. It stops what multiplies faster than we look.
            most_processes=4 * self._settings.site_processes,
        )
        return self._runtime.sandbox.command(argv, access)

    async def _serve(self) -> str | None:
        """Start the server; give its complaint if it ends without listening."""
        argv = [*self.folder.php_command(self._runtime), "-q", "-S", self._proxy.site]
        argv += ["-t", str(self.folder.www), str(CODE_DIR / "embedded/router.php")]
        env = {**self.folder.environment(), "PHP_CLI_SERVER_WORKERS": str(_WORKERS)}
        return await self._start_server(self._server, self._confined(argv), env, b") started")

    async def _start_server(
        self, owner: AsyncExitStack, argv: list[str], env: Mapping[str, str], ready: bytes
    ) -> str | None:
        log = self.folder.root / f"{'web' if owner is self._server else 'database'}.log"
        with log.open("wb") as file:
            out = file.fileno()
            server = await owner.enter_async_context(
                tethered(
                    argv,
                    env=env,
                    cwd=self.folder.www,
                    stdout=out,
                    stderr=out,
                    sessions=self._sessions,
                )
            )
        give_up = time.monotonic() + _SECONDS_TO_LISTEN
        while server.returncode is None and time.monotonic() < give_up:
            if ready in log.read_bytes():
                if owner is self._database:
                    self._mysql = server
                else:
                    self._web = server
                return None
            await asyncio.sleep(0.004)
        await owner.aclose()
        return log.read_text(errors="replace")

    async def _start_mysql(self, server: mysql.MysqlServer) -> None:
        data, env = self.folder.database, self.folder.environment()
        if not self._runtime.sandbox.has_mounts:
            self._writable.append(Path(self._held.enter_context(TemporaryDirectory())))
            self._socket = f"{self._writable[-1]}/mysql"
        if not any(data.iterdir()) and (first := server.initialise_command(data)):
            await run_process(self._confined(first, server.files), env=env, cwd=data, seconds=120)
        init_file = self.folder.control / "init.sql"
        init_file.write_text("CREATE DATABASE IF NOT EXISTS wordpress;\n")
        argv = self._confined(server.serve_command(data, self._socket, init_file), server.files)
        if (said := await self._start_server(self._database, argv, env, mysql.READY)) is not None:
            raise mysql.mysql_unavailable(f"{server.program} did not start: {said[-400:]}")

    async def settle_database(self) -> None:
        """Leave its files fit to be copied."""
        await self._server.aclose()
        if self._runtime.mysql:
            await self.run(shlex.join(["php", "-r", mysql.SHUT_DOWN, self._socket]), {}, 60)
            await asyncio.wait_for(self._mysql.wait(), 120)
            (self.folder.database / "ibtmp1").unlink(missing_ok=True)

    @property
    def is_serving(self) -> bool:
        return self._web.returncode is None and (self.folder.root / RECORD).exists()

    async def receive(self, plugin: Bundle, probe: Mapping[str, Any]) -> None:
        """Make a clone that has no plugin yet this plugin's site, with nothing in its logs."""
        # A dependency has run here, and we write from outside the sandbox.
        self.folder.require_no_link(self.folder.error_log)
        self.record.plugin, self.record.probe = plugin.slug, dict(probe)
        self.record.save(self.folder.root)
        self._configure()
        self.folder.error_log.write_bytes(b"")
        self._journal.read()
        await self.deploy(plugin)

    async def deploy(self, plugin: Bundle) -> None:
        await asyncio.to_thread(self.folder.deploy, plugin)

    async def run(self, line: str, env: Mapping[str, str], seconds: float) -> Completed:
        shell = shutil.which("bash", path="/bin:/usr/bin") or "/bin/sh"
        # A file keeps the line, which may hold a key, out of the process list.
        script = self.folder.control / f"line-{secrets.token_hex(6)}.sh"
        script.write_text(line)
        proxies = dict.fromkeys(("http_proxy", "https_proxy"), self._proxy_address)
        try:
            self._refuse_if_stopped()
            done = await run_process(
                self._confined([shell, str(script)]),
                env={
                    **self.folder.environment(),
                    **(proxies if self._proxy_address else {}),
                    **env,
                },
                cwd=self.folder.www,
                seconds=seconds,
                sessions=self._sessions,
            )
        finally:
            script.unlink(missing_ok=True)
        self._refuse_if_stopped()
        return done

    def private_path(self, name: str) -> str:
        return str(self.folder.control / name)

    async def write_private(self, name: str, content: bytes) -> None:
        Path(self.private_path(name)).write_bytes(content)

    async def read_journal(self) -> bytes:
        self._refuse_if_stopped()
        return self._journal.read()

    async def stop_requests(self) -> None:
        self._refuse_if_stopped()
        await self._server.aclose()
        # The workers take a moment to die and give up the port.
        for _ in range(20):
            if (complaint := await self._serve()) is None:
                return
            await asyncio.sleep(0.05)
        raise _no_server(complaint)

    async def _end_programs(self) -> None:
        if self._watching:
            self._watching.cancel()
        await self._server.aclose()
        await self._database.aclose()

    async def stop(self) -> None:
        await self._end_programs()
        await self._held.aclose()

    async def close(self, keep_until: datetime | None) -> None:
        await self._end_programs()
        try:
            if keep_until and not self.stopped_for:
                self.record.expires = keep_until
                self.record.save(self.folder.root)
            else:
                await asyncio.to_thread(remove_tree, self.folder.root)
        finally:
            await self._held.aclose()


def _no_server(complaint: str | None) -> HostError:
    return HostError(
        "server_failed",
        f"PHP's web server did not start: {(complaint or '').strip()[-400:]}",
        "Check that programs may listen on 127.0.0.1, and that memory is not exhausted.",
    )
