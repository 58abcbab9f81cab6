"""The reference job, and the ways of having PluginCompass do it."""

import asyncio
import json
from contextlib import asynccontextmanager

import psutil
from mcp import Client, StdioServerParameters

from plugincompass.plugins.spec_file import read_spec
from tests.front_ends.support import COMMAND
from tests.stack.client import environment
from tests.support import EXAMPLE

REFERENCE = {
    **read_spec(EXAMPLE / "plugincompass.yml"),
    "plugin_path": str(EXAMPLE),
    "audit": False,
    "auto_fix": False,
}


class McpServer:
    def __init__(self, client, process):
        self.client, self.process = client, process

    async def test(self, **changes):
        reply = await self.client.call_tool("test_plugin_external_wp", REFERENCE | changes)
        return reply.structured_content

    async def passes(self, **changes):
        result = await self.test(**changes)
        assert result["ok"], result["errors"]
        return result


@asynccontextmanager
async def mcp_server(settings, **env):
    program, *arguments = [*COMMAND, "mcp"]
    before = set(psutil.Process().children())
    env = environment(settings) | env
    async with Client(StdioServerParameters(command=program, args=arguments, env=env)) as client:
        (process,) = set(psutil.Process().children()) - before
        yield McpServer(client, process)


async def start(*argv, **options):
    pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.PIPE}
    return await asyncio.create_subprocess_exec(*map(str, argv), **pipes, **options)


async def output_of(process):
    output, errors = await process.communicate()
    assert process.returncode == 0, (output[-2000:], errors[-2000:])
    return output.decode()


async def start_command(settings, plugin=EXAMPLE, *flags):
    flags = flags or ["--no-audit"]
    return await start(*COMMAND, "test", plugin, *flags, "--json", env=environment(settings))


async def result_of(process):
    """None for a process that was killed."""
    output, _ = await process.communicate()
    return json.loads(output) if process.returncode >= 0 else None
