"""A relay that gives loopback the delay of a distant host."""

import asyncio
import time
from contextlib import asynccontextmanager, suppress


@asynccontextmanager
async def slow_link(port, round_trip):
    """Listens on 127.0.0.2 at the same port, so that only the address changes."""

    async def accept(from_client, to_client):
        # The handshake, which loopback has already answered for us.
        await asyncio.sleep(round_trip)
        from_host, to_host = await asyncio.open_connection("127.0.0.1", port)
        with suppress(asyncio.CancelledError):
            await asyncio.gather(carry(from_client, to_host), carry(from_host, to_client))

    async def carry(reader, writer):
        on_the_way = asyncio.Queue()

        async def deliver():
            while (sent := await on_the_way.get())[1]:
                await asyncio.sleep(sent[0] + round_trip / 2 - time.monotonic())
                writer.write(sent[1])
            writer.close()

        delivery = asyncio.create_task(deliver())
        with suppress(OSError):
            while data := await reader.read(1 << 20):
                on_the_way.put_nowait((time.monotonic(), data))
        on_the_way.put_nowait((0, b""))
        await delivery

    server = await asyncio.start_server(accept, "127.0.0.2", port)
    try:
        yield
    finally:
        server.close()
