"""A TCP relay in front of sshd, which a test can cut."""

import asyncio
from contextlib import suppress

from tests.ssh.support import changed


class Relay:
    def __init__(self, settings):
        self._direct = settings
        self._writers = []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        port = self._server.sockets[0].getsockname()[1]
        key = self._direct.ssh_known_hosts.read_text().split(" ", 1)[1]
        known_hosts = self._direct.home / "relay_known_hosts"
        known_hosts.write_text(f"[127.0.0.1]:{port} {key}")
        self.settings = changed(self._direct, ssh_port=port, ssh_known_hosts=known_hosts)
        return self

    async def __aexit__(self, *_):
        self.cut()

    def cut(self):
        """Drop every connection, and take no more."""
        self._server.close()
        self.drop()

    def drop(self):
        for writer in self._writers:
            writer.transport.abort()

    async def _accept(self, from_client, to_client):
        self._writers.append(to_client)
        from_host, to_host = await asyncio.open_connection("127.0.0.1", self._direct.ssh_port)
        self._writers.append(to_host)
        await asyncio.gather(_pump(from_client, to_host), _pump(from_host, to_client))


async def _pump(reader, writer):
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
    writer.close()
