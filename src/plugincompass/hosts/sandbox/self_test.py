"""Proves a sandbox: a program in it must do its own work, and fail to get out."""

import os
import socket
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from plugincompass.hosts.sandbox.base import PROGRAMS, Access, Sandbox, own_program
from plugincompass.models.problems import HostError
from plugincompass.storage.processes import run_process


async def flaw_of(sandbox: Sandbox) -> str | None:
    """None if it holds. Everything that the program tries to reach is made here."""
    with (
        TemporaryDirectory() as scratch,
        socket.create_server(("127.0.0.1", 0)) as proxy,
        socket.create_server(("127.0.0.1", 0)) as other,
        socket.socket(type=socket.SOCK_DGRAM) as datagrams,
    ):
        inside, outside = Path(scratch, "inside").resolve(), Path(scratch, "outside").resolve()
        inside.mkdir()
        outside.write_text("private")
        datagrams.bind(("127.0.0.1", 0))
        ports = [one.getsockname()[1] for one in (proxy, other, datagrams)]
        try:
            async with sandbox.network(ports[0]) as network:
                python = [Path(sys.base_prefix).resolve(), Path(sys.executable).resolve(), PROGRAMS]
                argv = own_program("try_to_leave", inside, outside, *ports)
                argv = sandbox.command(argv, Access(python, [inside], network))
                done = await run_process(argv, env={"PATH": os.defpath}, cwd=inside, seconds=60)
        except HostError as problem:
            return problem.message
        if done.exit_code != 0:
            return done.output.strip().rpartition("\n")[2][:200] or "It did not start."
        escapes = done.stdout.split()
        escapes += ["write"] * (outside.read_text() != "private")
        with suppress(BlockingIOError):
            escapes += [datagrams.recv(10, socket.MSG_DONTWAIT).decode()]
        return f"It let a program out ({', '.join(escapes)})." if escapes else None
