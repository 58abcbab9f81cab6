"""200 runs, while what they depend on is killed at random. Only our own descendants are hit."""

import asyncio
import os
import random
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.job import output_of, result_of, start, start_command
from benchmarks.measuring import judge
from tests.front_ends.support import COMMAND, survivors
from tests.known_plugins import is_right, known_plugin
from tests.stack.client import environment

_RUNS, _AT_ONCE = 200, 8


class Saboteur:
    def __init__(self, stack, chance):
        self._stack, self._chance = stack, chance
        self.clients, self.seen, self.blows = set(), set(), Counter()

    def _family(self, pids):
        family = []
        for pid in pids:
            with suppress(psutil.Error):
                family += [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
        return family

    def _kill_one(self, processes, word):
        fitting = []
        for process in processes:
            with suppress(psutil.Error):
                fitting += [process] if word in " ".join(process.cmdline()[:1]) else []
        with suppress(psutil.Error, IndexError):
            self._chance.choice(fitting).kill()
            self.blows[word] += 1

    async def _crash(self, name):
        for process in self._family([self._stack.servers[name].process.pid]):
            with suppress(psutil.Error):
                process.kill()
        await asyncio.to_thread(self._stack.stop, name)
        await asyncio.to_thread(self._stack.start, name)
        self.blows[name] += 1

    async def work(self, until):
        while not until.done():
            await asyncio.wait([until], timeout=self._chance.uniform(0.3, 2))
            clients = self._family(self.clients)
            self.seen.update(clients)
            weights = {
                "python": 3,
                "chromium": 6,
                "php": 10,
                "php-fpm: pool": 10,
                "ssh": 1,
                "database": 1,
            }
            (victim,) = self._chance.choices(list(weights), list(weights.values()))
            if victim in ("ssh", "database"):
                await self._crash(victim)
            elif "fpm" in victim:
                self._kill_one(self._family([self._stack.servers["php"].process.pid]), victim)
            else:
                self._kill_one(clients, victim)


async def faults(place):
    seed = int(os.environ.get("SEED", "1"))
    saboteur, outcomes = Saboteur(place.stack, random.Random(seed)), Counter()
    hosts = [host.model_copy(update={"cleanup_delay": 0}) for host in (place.embedded, place.ssh)]
    for host in hosts:
        await output_of(await start_command(host))
        await output_of(await start(*COMMAND, "cleanup", env=environment(host)))
    before, turns = place.stack.snapshot(), asyncio.Semaphore(_AT_ONCE)

    async def run(number):
        plugin = known_plugin(place.scratch, number, visual=number % 5 == 0)
        async with turns:
            audit = "--audit" if number % 7 < 3 else "--no-audit"
            process = await start_command(hosts[number % 2], plugin, audit)
            saboteur.clients.add(process.pid)
            result = await result_of(process)
            saboteur.clients.remove(process.pid)
        if result and "internal_error" in str(result["errors"]):
            print(Path(result["artifacts_path"], "run.log").read_text()[-2000:])
        if not result or result["status"] == "error":
            outcomes[f"error ({result['errors'][-1]['code']})" if result else "killed"] += 1
        elif is_right(number, result):
            outcomes["right"] += 1
        else:
            outcomes["wrong"] += 1
            print(f"  {number}: {result['status']} {result['errors']}")

    runs = asyncio.gather(*map(run, range(_RUNS)))
    await asyncio.gather(runs, saboteur.work(runs))
    print(f"  Seed {seed}. Killed: {dict(saboteur.blows)}\n  Outcomes: {dict(outcomes)}")
    # A site that was killed before it had a record is given a minute to get one.
    await asyncio.sleep(61)
    for host in hosts:
        await output_of(await start(*COMMAND, "cleanup", env=environment(host)))
    left = [*await survivors(list(saboteur.seen)), *place.embedded.state_dir.glob("sites/*")]
    after = place.stack.snapshot()
    left += [part for part in before if before[part] != after[part]]
    judge("Wrong verdicts", outcomes["wrong"], most=0)
    judge(f"Left after cleanup {left or ''}", len(left), most=0)
