"""The testing tools run outside the agent's sandbox, since they need the host's key and settings."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from plugincompass.builder.opencode import kill_descendants
from plugincompass.storage.processes import tethered

_SERVING = 'calls=$1 replies=$2; shift 2; exec "$@" <"$calls" >"$replies"'
_CALLING = 'exec 3<&0; cat <&3 >"$1" & exec cat "$2"'


@dataclass(frozen=True)
class ToolBridge:
    """Two named pipes, which are all that the agent can reach of the tools."""

    scratch: Path

    @property
    def pipes(self) -> list[Path]:
        return [self.scratch / "calls", self.scratch / "replies"]

    @property
    def command(self) -> list[str]:
        """What OpenCode starts as its MCP server."""
        return ["/bin/sh", "-c", _CALLING, "sh", *map(str, self.pipes)]

    @asynccontextmanager
    async def serving(self, server: Sequence[str]) -> AsyncIterator[None]:
        for pipe in self.pipes:
            os.mkfifo(pipe, 0o600)
        argv = ["/bin/sh", "-c", _SERVING, "sh", *map(str, self.pipes), *server]
        with Path(os.devnull).open("wb") as nowhere:
            out = nowhere.fileno()
            async with tethered(
                argv, env=os.environ, cwd=Path.cwd(), stdout=out, stderr=out
            ) as process:
                try:
                    yield
                finally:
                    if process.returncode is None:
                        kill_descendants(process.pid)
