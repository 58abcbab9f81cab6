"""Our end of the agent, the PHP process that does a run's work on the host (php/host/)."""

import asyncio
import base64
import itertools
import json
import secrets
import shlex
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import cache
from typing import Any

import asyncssh

from plugincompass.hosts.php_code import code_files
from plugincompass.hosts.ssh.connection import ConnectionPool
from plugincompass.models.events import Emit, Queued, ignore_event
from plugincompass.models.problems import HostError, InvalidRequest, Problem
from plugincompass.models.settings import Settings
from plugincompass.storage.processes import MAX_OUTPUT_BYTES, TETHER, Completed
from plugincompass.storage.shared_resources import expects_more_runs, hold_shared_resources, shared
from plugincompass.storage.spares import Spares

# The same in every login shell. The code comes on stdin, so nothing need be installed first.
_PHP_ARGUMENTS = (
    "-d memory_limit=-1 -d display_errors=stderr "
    "-r 'foreach (json_decode(fgets(STDIN)) as $part) eval($part);'"
)
_SECONDS_BETWEEN_SIGNS_OF_LIFE = 15
_REMEDIES = {
    "wordpress_missing": "Set TEST_WP_PATH to the folder that holds wp-settings.php.",
    "database_trouble": "Check that the host's database is running and its user may create tables.",
    "host_trouble": "Check the host's disk, and that the SSH user may write there.",
    "template_missing": "Run again.",
    "no_such_site": "See plugincompass sites list.",
    "site_in_use": "Wait for its run to end.",
}


@cache
def _agent_code() -> list[str]:
    parts = [code for name, code in code_files().items() if name.startswith("host/")]
    return [code.decode().removeprefix("<?php") for code in parts]


def _command(php: str) -> str:
    home = "~/" if php.startswith("~/") else ""
    return f"{home}{shlex.quote(php.removeprefix(home))} {_PHP_ARGUMENTS}"


class Agent:
    def __init__(self, process: asyncssh.SSHClientProcess[bytes]) -> None:
        self.journals: dict[str, bytearray] = {}
        self._process = process
        self.emit: Emit = ignore_event
        self._mark = secrets.token_hex(8)
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._lost: Problem | None = None
        self._has_started = False
        # The last of what the login shell printed, which is where many give their refusal.
        self._printed = b""
        self._write([*_agent_code(), rf"PluginCompass\Host\Agent::serve('{self._mark}');"])

    def _write(self, message: object) -> None:
        with suppress(OSError, asyncssh.Error):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")

    @property
    def is_alive(self) -> bool:
        return not (self._lost or self._process.is_closing() or self._process.stdout.at_eof())

    def require_alive(self) -> None:
        if self._lost:
            raise self._lost

    def call(self, op: str, **arguments: Any) -> asyncio.Future[Any]:
        """Sent at once, so several calls can share one round trip."""
        self.require_alive()
        number = next(self._numbers)
        answer = self._waiting[number] = asyncio.get_running_loop().create_future()
        # Marks a failure as seen when the caller has left before it came.
        answer.add_done_callback(lambda done: done.cancelled() or done.exception())
        self._write({"id": number, "op": op, **arguments})
        return answer

    async def run(
        self, line: str, cwd: str, env: Mapping[str, str], seconds: float, bin: str = ""
    ) -> Completed:
        return Completed(**await self.start_program("run", env, seconds, bin, line=line, cwd=cwd))

    async def start_program(
        self, op: str, env: Mapping[str, str], seconds: float, bin: str = "", **arguments: Any
    ) -> Any:
        """For an operation that runs a program. To cancel it ends the program."""
        limits = {"seconds": seconds, "most_bytes": MAX_OUTPUT_BYTES, "tether": TETHER}
        env = {"WP_CLI_ALLOW_ROOT": "1", "WP_CLI_DISABLE_AUTO_CHECK_UPDATE": "1", **env}
        answer = self.call(op, env=env, bin=bin, **limits, **arguments)
        number = next(reversed(self._waiting))
        try:
            return await answer
        except asyncio.CancelledError:
            self._write({"cancel": number})
            raise

    async def read(self, file: str) -> bytes | None:
        content = await self.call("read", file=file)
        return None if content is None else base64.b64decode(content)

    async def write(self, file: str, content: bytes, mode: int = 0) -> None:
        await self.call("write", file=file, content=base64.b64encode(content).decode(), mode=mode)

    async def listen(self) -> None:
        pending, mark = bytearray(), self._mark.encode()
        with suppress(OSError, asyncssh.Error):
            while chunk := await self._process.stdout.read(1 << 20):
                pending += chunk
                if b"\n" in chunk:
                    *lines, pending = pending.split(b"\n")
                    for line in lines:
                        if line.startswith(mark):
                            self._receive(json.loads(line[len(mark) :]))
                        elif not self._has_started:
                            self._printed = (self._printed + line + b"\n")[-400:]
        self._printed += pending[-400:]
        self._lost = await self._why_it_ended()
        for answer in self._waiting.values():
            if not answer.done():
                answer.set_exception(self._lost)

    def _receive(self, message: dict[str, Any]) -> None:
        if "journal" in message:
            if (journal := self.journals.get(message["site"])) is not None:
                journal += base64.b64decode(message["journal"])
        elif "started" in message:
            self._has_started = True
        elif "queued" in message:
            self.emit(Queued(place=message["queued"]))
        elif not (answer := self._waiting.pop(message["id"])).done():
            if code := message.get("failure"):
                kind = InvalidRequest if code == "no_such_site" else HostError
                answer.set_exception(kind(code, message["message"], _REMEDIES[code]))
            else:
                answer.set_result(message["result"])

    async def _why_it_ended(self) -> HostError:
        said = ""
        with suppress(OSError, asyncssh.Error):
            done = await self._process.wait(timeout=2)
            said = bytes(done.stderr or b"").decode(errors="replace").strip()[-400:]  # type: ignore[arg-type]
        if self._process.exit_status == 127:
            return HostError(
                "php_missing",
                f"The SSH user cannot run PHP on the host: {said}",
                "Set TEST_WP_PHP to the path of PHP's command line there, or install it on the "
                "PATH of a non-interactive login.",
            )
        if not self._has_started and self._process.exit_status not in (None, -1):
            said = " ".join(f"{self._printed.decode(errors='replace')} {said}".split())
            return HostError(
                "shell_refused",
                f"The SSH login works, but the user's shell did not start PHP: {said or 'no output'}",
                "Have shell access switched on for this user; SFTP alone is not enough. If those "
                "words are PHP's own, set TEST_WP_PHP to a command-line PHP 7.4 or later.",
            )
        return HostError(
            "connection_lost",
            f"The connection to the host was lost. {said}".strip(),
            "Run again. If it persists, check the host with plugincompass doctor.",
        )

    async def show_life(self) -> None:
        """A connection that is cut without a goodbye must still free its lane."""
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_SIGNS_OF_LIFE)
            self._write({})


class _Route:
    """The ways to one host: its connections, and an agent that waits for the next run."""

    def __init__(self, settings: Settings) -> None:
        self._pool = ConnectionPool(settings)
        self._command = _command(settings.php or "php")
        self.spares = Spares[Agent]()

    async def start(self, held: AsyncExitStack, _: object = None) -> Agent:
        agent = Agent(await held.enter_async_context(self._pool.process(self._command)))
        for work in (agent.listen(), agent.show_life()):
            held.callback(asyncio.create_task(work).cancel)
        return agent

    async def close(self) -> None:
        await self.spares.close()
        await self._pool.close()


@asynccontextmanager
async def start_agent(settings: Settings, emit: Emit | None = None) -> AsyncIterator[Agent]:
    """With `emit` it is a run's, and may be one that was started ahead of time."""
    key = (settings.host, settings.ssh_port, settings.ssh_user, settings.ssh_key, settings.php)
    async with hold_shared_resources(), AsyncExitStack() as held:
        route = shared((*key, settings.ssh_known_hosts), lambda: _Route(settings))
        if spare := emit and await route.spares.take(key):
            await held.enter_async_context(spare[1])
        agent = spare[0] if spare and spare[0].is_alive else await route.start(held)
        agent.emit = emit or ignore_event
        yield agent
        if emit and expects_more_runs():
            route.spares.stock(key, 1, route.start)
