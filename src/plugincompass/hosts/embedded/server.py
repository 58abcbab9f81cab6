"""A program that serves one site for as long as the site runs."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from plugincompass.models.problems import HostError
from plugincompass.storage.processes import tethered

_SECONDS_TO_LISTEN = 60


@dataclass
class Server:
    # Also that of its log.
    name: str
    argv: Sequence[str]
    # What its log says once it listens.
    ready: bytes
    # What the sandbox must show for it.
    files: Sequence[Path] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    _held: AsyncExitStack = field(default_factory=AsyncExitStack)

    async def start(self, logs: Path, cwd: Path, sessions: set[int]) -> None:
        with (log := logs / f"{self.name}.log").open("wb") as file:
            out = file.fileno()
            self.process = await self._held.enter_async_context(
                tethered(
                    self.argv, env=self.env, cwd=cwd, stdout=out, stderr=out, sessions=sessions
                )
            )
        give_up = time.monotonic() + _SECONDS_TO_LISTEN
        while self.process.returncode is None and time.monotonic() < give_up:
            if self.ready in log.read_bytes():
                return
            await asyncio.sleep(0.004)
        await self.stop()
        raise HostError(
            "server_failed",
            f"The site's {self.name} server did not start: "
            f"{log.read_text(errors='replace').strip()[-400:]}",
            "Check that programs may listen on 127.0.0.1, and that memory is not exhausted."
            + " To do without a database server, set database to sqlite."
            * (self.name == "database"),
        )

    def signal_workers(self, number: int) -> None:
        import psutil

        with suppress(psutil.Error):
            for process in psutil.Process(self.process.pid).children(recursive=True):
                if " ".join(process.cmdline()).startswith("php-fpm: pool"):
                    process.send_signal(number)

    async def stop(self) -> None:
        await self._held.aclose()
