"""What real servers cost, beside SQLite and beside the release that had only PHP's own server."""

import asyncio
import os
from functools import partial
from tempfile import mkdtemp

from benchmarks.job import mcp_server, output_of, result_of, start, start_command
from benchmarks.measuring import in_turn, judge, peak_memory
from benchmarks.real_plugins import at_commit
from tests.bare_machine import on_a_bare_machine
from tests.front_ends.support import COMMAND
from tests.stack.client import environment
from tests.support import EXAMPLE, RSVP

RELEASE = "63e46b3"


async def servers(place):
    settings = place.embedded.model_copy(update={"cleanup_delay": 0})
    released = at_commit(RELEASE, place.scratch, {})

    async def command(env, program=COMMAND):
        arguments = ("test", EXAMPLE, "--no-audit", "--json")
        await output_of(await start(*program, *arguments, env=environment(settings) | env))

    async def first_run(env):
        home = {"PLUGINCOMPASS_HOME": mkdtemp(dir=place.scratch)}
        await command(env | home, on_a_bare_machine())

    async def compare(what, jobs, rounds, most):
        before, now = (await in_turn(jobs, rounds)).values()
        judge(what, now / before, most=most)

    def both(job):
        return {RELEASE: partial(job, released), "now": partial(job, {})}

    await compare("First run on a bare machine", both(first_run), 3, 1.5)
    await compare("Reference job as a command", both(command), 11, 1.1)
    async with mcp_server(settings, **released) as old, mcp_server(settings) as new:
        await compare(
            "Reference job through MCP", {RELEASE: old.passes, "now": new.passes}, 11, 1.1
        )
        audit = partial(new.passes, plugin_path=str(RSVP), test_scenarios=[], audit=True)
        jobs = {name: partial(audit, database=name) for name in ("sqlite", "mysql")}
        await compare("An audit on MariaDB, beside SQLite", jobs, 3, 1.1)

    async def audit_passes():
        assert (await result_of(await start_command(settings, EXAMPLE, "--audit")))["ok"]

    twenty = asyncio.gather(*(audit_passes() for _ in range(20)))
    judge("20 audits at once, GB", await peak_memory(os.getpid(), twenty, 1) * 2**20 / 1e9, most=6)
