"""Holding a run in mid-scenario for as long as a test needs, with no sleep to guess at."""

import asyncio

from tests.ssh.support import PATIENCE
from tests.support import custom


class Gate:
    """A web server that answers only when told to. An embedded site reaches it by `allow_http`."""

    async def __aenter__(self):
        self._arrivals = asyncio.Queue()
        self._held = []
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}/"
        self.line = f"curl -q -s {self.url}"
        self.scenario = custom("wait at the gate", self.line)
        self.request = {"audit": False, "allow_http": ["127.0.0.1"]}
        return self

    async def __aexit__(self, *_):
        self.open()
        self._server.close()

    async def _accept(self, reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        self._held.append(writer)
        self._arrivals.put_nowait(reader)

    async def arrival(self):
        """Gives the waiting command's stream, which ends when that command dies."""
        return await asyncio.wait_for(self._arrivals.get(), PATIENCE)

    def open(self):
        while self._held:
            writer = self._held.pop()
            writer.write(b"HTTP/1.0 204 No Content\r\n\r\n")
            writer.close()
