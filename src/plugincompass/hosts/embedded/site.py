"""An embedded site, with servers of its own in a sandbox."""

import asyncio
import os
import secrets
import shlex
import shutil
import signal
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, ExitStack, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from plugincompass.hosts.base import Site, SiteFacts
from plugincompass.hosts.embedded import faketime, mysql
from plugincompass.hosts.embedded.archive import CONTENT_ALIAS
from plugincompass.hosts.embedded.bounds import Bounds
from plugincompass.hosts.embedded.folder import SHARED_FOLDERS, SiteFolder
from plugincompass.hosts.embedded.records import IN_USE, RECORD, SiteRecord, try_to_claim
from plugincompass.hosts.embedded.runtime import Runtime
from plugincompass.hosts.embedded.server import Server
from plugincompass.hosts.embedded.site_servers import (
    Addresses,
    addresses_in,
    servers_of,
    workers_for,
)
from plugincompass.hosts.php_code import CODE_DIR
from plugincompass.hosts.proxy import AllowedHosts, Proxy
from plugincompass.hosts.sandbox.base import Access
from plugincompass.models.problems import HostError
from plugincompass.models.settings import Settings
from plugincompass.plugins.bundle import Bundle
from plugincompass.storage.locks import remove_tree
from plugincompass.storage.processes import Completed, kill_group, run_process
from plugincompass.storage.tasks import all_or_none, uninterrupted

_PORT_TRIES = 5
# A socket's path must be short.
_RUN_ALIAS = "/run/plugincompass/run"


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
        self.is_claimed = False
        self._settings = settings
        self._runtime = runtime
        self._template = template
        self._servers: dict[str, Server] = {}
        self._held = AsyncExitStack()
        self._sockets = Path(_RUN_ALIAS)
        self._writable = [folder.files]
        self._sessions: set[int] = set()
        self._proxy = Proxy()
        self._watching: asyncio.Task[None] | None = None

    def claim(self) -> bool:
        """Keep the site from being reaped or served by anyone else."""
        with ExitStack() as opened:
            if try_to_claim(opened.enter_context((self.folder.root / IN_USE).open("ab"))):
                self._held.push(opened.pop_all())
                self.is_claimed = True
        return self.is_claimed

    async def start(self, making_files: Awaitable[None], port: int = 0) -> None:
        async def connect() -> None:
            await self._held.enter_async_context(self._proxy.listening())
            await self._open_network(port)

        # A thread cannot be stopped, and would write into a site that is being removed.
        await all_or_none(uninterrupted(making_files), connect())
        # Opened before any plugin runs, which could put a link in its place.
        self._journal = self._held.enter_context(self.folder.journal.open("rb"))
        for folder in (self.folder.run, self.folder.web_opcache):
            folder.mkdir(exist_ok=True)
        if not (self._runtime.sandbox.has_mounts or self._network.server_ports):
            self._sockets = Path(self._held.enter_context(TemporaryDirectory()))
            self._writable.append(self._sockets)
        await self._initialise_database()

        async def move_to_other_ports() -> None:
            await self._stop_servers()
            await self._open_network()

        await _with_retries(self._start_servers, _PORT_TRIES, move_to_other_ports)
        self._watching = asyncio.create_task(self._keep_within_bounds())

    async def _start_servers(self) -> None:
        self._configure()
        places = (self.facts, self.folder, self._runtime, self._addresses)
        for server in servers_of(*places, is_template=not self._template):
            server.argv = self._confined(server.argv, server.files)
            server.env = {**self.folder.environment(self._runtime), **server.env}
            self._servers[server.name] = server
        await all_or_none(*map(self._start, self._servers.values()))

    async def _start(self, server: Server) -> None:
        await server.start(self.folder.root, self.folder.www, self._sessions)

    async def _open_network(self, port: int = 0) -> None:
        opening = self._runtime.sandbox.network(self._proxy.port, port)
        self._network = await self._held.enter_async_context(opening)

    @property
    def _addresses(self) -> Addresses:
        return addresses_in(self._network, self._sockets)

    async def _keep_within_bounds(self) -> None:
        bounds = Bounds(self._settings, self.folder.files, self._sessions, self._network.holder)
        self.stopped_for = await bounds.until_passed()
        for session in self._sessions:
            kill_group(session)

    def _refuse_if_stopped(self) -> None:
        if self.stopped_for:
            raise self.stopped_for

    async def start_again(self, port: int = 0) -> None:
        """For a kept site, whose journal holds what earlier runs and visits did."""
        # The plugin has run here, and we read from outside the sandbox.
        await self.start(asyncio.to_thread(self.folder.require_no_link, self.folder.journal), port)
        self._journal.seek(0, os.SEEK_END)

    def _configure(self) -> None:
        self._proxy.site = f"127.0.0.1:{self._network.site_port}"
        self._proxy.allowed = AllowedHosts.of_probe(self.record.probe)
        layout = self.record.layout
        first_url = f"http://{self._proxy.site}/{layout.subfolder}".rstrip("/")
        url = first_url + "/second" * layout.subsite
        self.facts = SiteFacts(
            id=self.record.id,
            url=url,
            secret=self.record.secret,
            multisite=self.record.multisite,
            table_prefix=layout.table_prefix + "2_" * layout.subsite,
            core_dir=str(self._runtime.core),
            code_dir=str(CODE_DIR),
            content_dir=str(self.folder.content),
            content_url=f"{url}/wp-content",
            error_log=str(self.folder.error_log),
            is_sqlite=not self._runtime.mysql,
            network_url=first_url * layout.subsite,
            has_clock=bool(self._runtime.faketime),
        )
        constants = {
            "DB_NAME": "wordpress",
            "DB_USER": "root",
            "DB_PASSWORD": "",
            "DB_HOST": mysql.host_name(self._addresses.database),
            "DB_CHARSET": "utf8mb4",
            "DB_COLLATE": "",
        }
        if not self._runtime.mysql:
            constants["DB_ENGINE"] = "sqlite"
            constants["DB_DIR"] = str(self.folder.database)
            constants["PLUGINCOMPASS_SQLITE"] = str(self._runtime.tools / "sqlite")
        probe, proxy = self.record.probe, self._proxy_address
        self.folder.configure(
            self._runtime, self.facts, probe, constants, proxy, layout.table_prefix
        )

    @property
    def _proxy_address(self) -> str:
        """Empty where no host is allowed, so that a call fails as on a machine that is offline."""
        return self._proxy.address if self._proxy.allowed.patterns else ""

    def _confined(self, argv: Sequence[str], also: Sequence[Path] = ()) -> list[str]:
        folder, core = self.folder, self._runtime.core
        readable = [*self._runtime.readable, folder.control, *also]
        if template := self._template:
            readable += [template.content / "plugins", template.opcache, template.web_opcache]
        access = Access(
            readable,
            self._writable,
            self._network,
            links={CONTENT_ALIAS: folder.content, _RUN_ALIAS: folder.run}
            | ({faketime.ALIAS: library} if (library := self._runtime.faketime) else {}),
            # A site that an earlier release made has no root of its own.
            mounts={core: folder.site_root} if folder.site_root.is_dir() else {},
            read_only_within=[core / name for name in SHARED_FOLDERS],
            # The kernel counts threads too. It stops what multiplies faster than we look.
            most_processes=4 * self._settings.site_processes,
        )
        return self._runtime.sandbox.command(argv, access)

    async def _initialise_database(self) -> None:
        server, data = self._runtime.mysql, self.folder.database
        if server and not any(data.iterdir()) and (first := server.initialise_command(data)):
            env = self.folder.environment(self._runtime)
            await run_process(self._confined(first, server.files), env=env, cwd=data, seconds=120)

    async def settle_database(self) -> None:
        """Leave its files fit to be copied."""
        await self._servers["php"].stop()
        if database := self._servers.get("database"):
            host = mysql.host_name(self._addresses.database)
            await self.run(shlex.join(["php", "-r", mysql.SHUT_DOWN, host]), {}, 60)
            await asyncio.wait_for(database.process.wait(), 120)
            (self.folder.database / "ibtmp1").unlink(missing_ok=True)

    @property
    def is_serving(self) -> bool:
        is_running = all(server.process.returncode is None for server in self._servers.values())
        return is_running and (self.folder.root / RECORD).exists()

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

    async def deploy(self, bundle: Bundle, kind: Literal["plugins", "themes"] = "plugins") -> None:
        await uninterrupted(asyncio.to_thread(self.folder.deploy, bundle, kind))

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
                    **self.folder.environment(self._runtime),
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

    async def expect_at_once(self, requests: int) -> None:
        php = self._servers["php"]
        if requests > 1 and (wanted := {**php.env, **workers_for(requests)}) != php.env:
            php.env = wanted
            await self.stop_requests()

    def interrupt_requests(self) -> bool:
        self._servers["php"].signal_workers(signal.SIGPROF)
        return True

    async def stop_requests(self) -> None:
        self._refuse_if_stopped()
        await (php := self._servers["php"]).stop()
        # The workers take a moment to die and give up their address.
        await _with_retries(lambda: self._start(php), 20, lambda: asyncio.sleep(0.05))

    async def _stop_servers(self) -> None:
        await asyncio.gather(*(server.stop() for server in self._servers.values()))

    async def end_programs(self) -> None:
        if self._watching:
            self._watching.cancel()
        await self._stop_servers()

    async def stop(self) -> None:
        await self.end_programs()
        await self._held.aclose()
        self.is_claimed = False

    async def close(self, keep_until: datetime | None) -> None:
        await uninterrupted(self._close(keep_until))

    async def _close(self, keep_until: datetime | None) -> None:
        await self.end_programs()
        try:
            if keep_until and not self.stopped_for:
                self.record.expires = keep_until
                self.record.save(self.folder.root)
            else:
                await asyncio.to_thread(remove_tree, self.folder.root)
        finally:
            await self._held.aclose()


async def _with_retries(
    start: Callable[[], Awaitable[None]], tries: int, between: Callable[[], Awaitable[None]]
) -> None:
    for _ in range(tries - 1):
        with suppress(HostError):
            return await start()
        await between()
    return await start()
