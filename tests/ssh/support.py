"""Using a host as its owner does, and waiting for what it does in its own time."""

import asyncio
import json
import subprocess
import sys
from contextlib import asynccontextmanager, suppress

from plugincompass.hosts.choice import choose_host
from tests.stack.client import environment
from tests.support import ROOT

PATIENCE = 120


def changed(settings, **fields):
    return settings.model_copy(update=fields)


@asynccontextmanager
async def process(settings, *arguments, module="plugincompass"):
    child = await asyncio.create_subprocess_exec(
        *[sys.executable, "-m", module, *map(str, arguments)],
        env={**environment(settings), "PYTHONPATH": f"{ROOT}/src:{ROOT}", "PYTHONUNBUFFERED": "1"},
        cwd=settings.home,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    try:
        yield child
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()


async def cli(settings, *arguments, expect=0, module="plugincompass"):
    """Run the command to its end. `expect` is its exit status, or None for any."""
    async with process(settings, *arguments, module=module) as child, asyncio.timeout(600):
        stdout, stderr = (stream.decode() for stream in await child.communicate())
    assert "Traceback" not in stderr, stderr
    assert expect in (None, child.returncode), f"exit {child.returncode}\n{stdout}\n{stderr}"
    return subprocess.CompletedProcess(arguments, child.returncode, stdout, stderr)


async def doctor(settings):
    """The report, with its checks by name."""
    done = await cli(settings, "doctor", "--json", expect=None)
    report = json.loads(done.stdout)
    assert report["ok"] == (done.returncode == 0)
    return {**report, "checks": {check["name"]: check for check in report["checks"]}}


async def kept_ids(settings):
    return {site.id for site in await choose_host(settings).list_sites()}


async def eventually(condition):
    async with asyncio.timeout(PATIENCE):
        while not await condition():
            await asyncio.sleep(0.1)


async def clean_snapshot(stack, settings):
    """The host as it is with no expired site, which an earlier test may have left."""
    await choose_host(settings).cleanup()
    return stack.snapshot()


async def left_behind(stack, settings, before):
    """What still differs once `cleanup` is done. The host takes a moment to miss a client."""
    for _ in range(10):
        await choose_host(settings).cleanup()
        # The host's own reaper may be deleting what we read.
        with suppress(FileNotFoundError):
            if stack.snapshot() == before:
                return {}
        await asyncio.sleep(0.5)
    return differences(before, stack.snapshot())


def differences(before, after):
    def entries(part):
        return set(part.items() if isinstance(part, dict) else part)

    odd = {name: sorted(entries(before[name]) ^ entries(after[name])) for name in before}
    return {name: found for name, found in odd.items() if found}


def php(code):
    """A shell line that runs PHP, written without single quotes, in the site."""
    assert "'" not in code
    return f"wp eval '{code}'"


def page(name, url, **assertions):
    return {"name": name, "type": "endpoint", "url": url, "assertions": assertions}
