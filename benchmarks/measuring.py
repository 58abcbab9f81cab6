"""Times, memory, and how they are shown."""

import asyncio
import time
from collections import defaultdict
from contextlib import suppress
from statistics import median

import psutil


async def quiet():
    """What a run gets ready for the next must not be charged to another contender."""
    for _ in range(50):
        before = busy_seconds()
        await asyncio.sleep(0.3)
        if busy_seconds() - before < 0.06:
            return


async def timed(work):
    started = time.perf_counter()
    await work
    return time.perf_counter() - started


async def in_turn(contenders, rounds):
    """Seconds for each, after one round that fills the caches."""
    times = defaultdict(list)
    for _ in range(rounds + 1):
        for name, job in contenders.items():
            times[name].append(await timed(job()))
            await quiet()
    for name, (_, *seconds) in times.items():
        print(f"  {name}: {median(seconds):.2f} s ({min(seconds):.2f} to {max(seconds):.2f})")
    return {name: median(seconds[1:]) for name, seconds in times.items()}


def mebibytes(pid):
    """The PSS of a process tree."""
    total = 0
    with suppress(psutil.Error):
        for process in (root := psutil.Process(pid), *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total / 2**20


async def peak_memory(pid, work, interval=0.02):
    task, peak = asyncio.ensure_future(work), 0
    while not task.done():
        peak = max(peak, mebibytes(pid))
        await asyncio.wait([task], timeout=interval)
    task.result()
    return peak


def busy_seconds():
    """Processor time of the whole machine, since a host's servers are no children of ours."""
    times = psutil.cpu_times()
    return times.user + times.nice + times.system + times.irq + times.softirq


def judge(what, figure, *, least=float("-inf"), most=float("inf")):
    target = f"at least {least:.3g}" if least > float("-inf") else f"at most {most:.3g}"
    print(f"{'holds ' if least <= figure <= most else 'MISSED'} {what}: {figure:.2f} ({target})")
