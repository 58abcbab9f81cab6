"""Running the command as a user does, and watching the processes that it starts."""

import asyncio
import subprocess
import sys
from contextlib import suppress

import psutil

COMMAND = [sys.executable, "-m", "plugincompass"]

# Hanging in a child process lets a test see, from outside, that the hang has begun.
HANGS = "add_action('template_redirect', function () { shell_exec('sleep 654'); });"


def run_cli(env, *arguments, cwd, command=COMMAND):
    done = subprocess.run(
        [*command, *map(str, arguments)],
        env=env,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


async def processes_during_hang(parent: psutil.Process) -> list[psutil.Process]:
    async with asyncio.timeout(120):
        while True:
            family = parent.children(recursive=True)
            for process in family:
                with suppress(psutil.Error):
                    if process.cmdline() == ["sleep", "654"]:
                        return family
            await asyncio.sleep(0.05)


def named(name: str, processes: list[psutil.Process]) -> list[psutil.Process]:
    """At least one must be there, though any other may have ended since the list was made."""
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.name().startswith(name):
                found.append(process)
    assert found, f"No {name} is running"
    return found


async def survivors(processes: list[psutil.Process]) -> list[str]:
    """Those still running after a generous wait. They are killed, to leave nothing behind."""
    with suppress(TimeoutError):
        async with asyncio.timeout(20):
            while any(map(_is_alive, processes)):
                await asyncio.sleep(0.05)
    left = []
    for process in filter(_is_alive, processes):
        with suppress(psutil.NoSuchProcess):
            left.append(" ".join(process.cmdline()))
            process.kill()
    return left


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
