"""Child processes that cannot outlive us, even when we are killed."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

MAX_OUTPUT_BYTES = 20 * 1024 * 1024

# Runs a program beside a watcher that kills their group when stdin, which only we hold, ends.
TETHER = (
    'exec 3<&0; "$@" </dev/null 3<&- & child=$!; '
    "{ read -r _ <&3; kill -s KILL 0; } >/dev/null 2>&1 & wait $child 2>/dev/null"
)


@dataclass(frozen=True)
class Completed:
    # None when it was stopped at its deadline.
    exit_code: int | None
    stdout: str
    stderr: str
    truncated: bool = False

    @property
    def output(self) -> str:
        return "\n".join(text.rstrip("\n") for text in (self.stdout, self.stderr) if text)


@asynccontextmanager
async def tethered(
    argv: Sequence[str | Path],
    *,
    env: Mapping[str, str],
    cwd: Path,
    stdout: int,
    stderr: int,
    sessions: set[int] | None = None,
) -> AsyncIterator[asyncio.subprocess.Process]:
    """While it runs, `sessions` holds the id of its session, which is its group's too."""
    sessions = set() if sessions is None else sessions
    far_end, our_end = os.pipe()
    try:
        try:
            process = await asyncio.create_subprocess_exec(
                *("/bin/sh", "-c", TETHER, "plugincompass", *argv),
                stdin=far_end,
                stdout=stdout,
                stderr=stderr,
                env=env,
                cwd=cwd,
                start_new_session=True,
            )
        finally:
            os.close(far_end)
        sessions.add(process.pid)
        try:
            yield process
        finally:
            sessions.remove(process.pid)
            kill_group(process.pid)
            await process.wait()
    finally:
        os.close(our_end)


def kill_group(id: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(id, signal.SIGKILL)


class _Capture(asyncio.Protocol):
    """One output stream. Past the limit it closes the pipe, which ends the writer."""

    def __init__(self) -> None:
        self.data = bytearray()
        self.closed = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self.data += data
        if len(self.data) > MAX_OUTPUT_BYTES:
            self.transport.close()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()


@asynccontextmanager
async def _captured() -> AsyncIterator[tuple[int, _Capture]]:
    reader, writer = os.pipe()
    try:
        transport, capture = await asyncio.get_running_loop().connect_read_pipe(
            _Capture, os.fdopen(reader, "rb", 0)
        )
    except BaseException:
        os.close(writer)
        raise
    try:
        try:
            yield writer, capture
        finally:
            os.close(writer)
        # A daemon that left the group may hold the pipe open for ever.
        with suppress(TimeoutError):
            await asyncio.wait_for(capture.closed.wait(), 2)
    finally:
        transport.close()


async def run_process(
    argv: Sequence[str | Path],
    *,
    env: Mapping[str, str],
    cwd: Path,
    seconds: float,
    sessions: set[int] | None = None,
) -> Completed:
    exit_code = None
    async with (
        _captured() as (stdout, out),
        _captured() as (stderr, err),
        tethered(
            argv, env=env, cwd=cwd, stdout=stdout, stderr=stderr, sessions=sessions
        ) as process,
    ):
        with suppress(TimeoutError):
            exit_code = await asyncio.wait_for(process.wait(), seconds)
    return Completed(
        exit_code,
        out.data.decode(errors="replace"),
        err.data.decode(errors="replace"),
        truncated=max(len(out.data), len(err.data)) > MAX_OUTPUT_BYTES,
    )
