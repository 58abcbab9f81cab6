"""Many clients, large inputs and long lives."""

import asyncio
import json
import shutil
import time
import zipfile
from statistics import median

from benchmarks.job import REFERENCE, mcp_server, output_of, result_of, start, start_command
from benchmarks.measuring import judge, mebibytes, peak_memory, timed
from tests.front_ends.support import COMMAND
from tests.known_plugins import is_right, known_plugin
from tests.stack.client import environment
from tests.support import EXAMPLE


async def crowd(place):
    """Each client is a process of its own."""
    plugins = [known_plugin(place.scratch, number) for number in range(100)]

    async def client(settings, number):
        result = await result_of(await start_command(settings, plugins[number]))
        verdicts.append(is_right(number, result))
        if not verdicts[-1]:
            print(f"  {number}: {result['status']} {result['errors']}")

    for host in ("embedded", "ssh"):
        settings, verdicts, each = getattr(place, host), [], {}
        await client(settings, 1)
        for count in (20, 100):
            clients = (client(settings, number) for number in range(count))
            each[count] = await timed(asyncio.gather(*clients)) / count
        print(f"  {host}: {each[20]:.2f} s a run at 20, and {each[100]:.2f} s at 100")
        judge(f"{host}, wrong or missing verdicts", verdicts.count(False), most=0)
        judge(f"{host}, time a run at 100 to that at 20", each[100] / each[20], most=1.3)


def _with_files(folder, count):
    plugin = shutil.copytree(EXAMPLE, folder / f"files-{count}" / EXAMPLE.name)
    for number in range(count):
        file = plugin / f"more/{number // 100}/{number}.php"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"<?php return {list(range(number, number + 800))};")
    return plugin


def _with_scenarios(folder, count):
    scenarios = REFERENCE["test_scenarios"] * (count // 5)
    named = [{**scenario, "name": str(number)} for number, scenario in enumerate(scenarios)]
    (spec := folder / f"scenarios-{count}.json").write_text(json.dumps({"test_scenarios": named}))
    return spec


async def growth(place):
    async def cost(*arguments):
        seconds = await timed(output_of(await start_command(place.embedded, *arguments)))
        process = await start_command(place.embedded, *arguments)
        return seconds, await peak_memory(process.pid, output_of(process))

    await cost()
    sizes = {
        "2,500 to 25,000 files": [[_with_files(place.scratch, n)] for n in (2500, 25000)],
        "50 to 500 scenarios": [
            [EXAMPLE, "--no-audit", "--spec", _with_scenarios(place.scratch, n)] for n in (50, 500)
        ],
    }
    for what, pair in sizes.items():
        small, large = [await cost(*arguments) for arguments in pair]
        print(f"  {what}: {small[0]:.1f} to {large[0]:.1f} s, {small[1]:.0f} to {large[1]:.0f} MiB")
        judge(f"{what}, time", large[0] / small[0], most=10)
        judge(f"{what}, memory", large[1] / small[1], most=10)


async def endurance(place):
    """500 runs through one MCP server, two at a time, with every site kept."""
    for host in ("embedded", "ssh"):
        async with mcp_server(getattr(place, host)) as server:
            marks = []
            for _ in range(5):
                pairs = [
                    await timed(asyncio.gather(server.passes(), server.passes())) for _ in range(50)
                ]
                await asyncio.sleep(2)
                memory, descriptors = mebibytes(server.process.pid), server.process.num_fds()
                marks.append((median(pairs) / 2, memory, descriptors))
                print(f"  {host}: {marks[-1][0]:.2f} s a run, {memory:.0f} MiB, {descriptors} open")
        for what, first, last in zip(
            ("time", "memory", "descriptors"), marks[0], marks[-1], strict=True
        ):
            judge(f"{host}, {what} in the last hundred to the first", last / first, most=1.15)


async def limits(place):
    """The largest inputs pass, and larger ones are refused, within 2 GB for each process."""

    def sized(megabytes):
        plugin = shutil.copytree(EXAMPLE, place.scratch / f"mb-{megabytes}" / EXAMPLE.name)
        with (plugin / "video.bin").open("wb") as file, open("/dev/urandom", "rb") as noise:  # noqa: PTH123
            file.write(noise.read(megabytes * 2**20))
        return plugin

    with zipfile.ZipFile(bomb := place.scratch / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(EXAMPLE / "vendor-login.php", "vendor-login.php")
        for number in range(30):
            archive.writestr(f"{number}.bin", bytes(100 * 2**20))
    (large_spec := place.scratch / "large.yml").write_text("#" * 3 * 2**20)
    inputs = {
        "199 MB": ("passed", sized(199)),
        "29,900 files": ("passed", _with_files(place.scratch, 29900)),
        "201 MB": ("invalid", sized(201)),
        "a zip of 3 GB": ("invalid", bomb),
        "30,100 files": ("invalid", _with_files(place.scratch, 30100)),
        "505 scenarios": ("invalid", EXAMPLE, "--spec", _with_scenarios(place.scratch, 505)),
        "a spec of 3 MB": ("invalid", EXAMPLE, "--spec", large_spec),
    }
    capped = ["timeout", "120", "prlimit", f"--data={2 * 10**9}", *COMMAND, "test", "--json"]
    for host in ("embedded", "ssh"):
        env, wrong = environment(getattr(place, host)), 0
        for what, (status, *arguments) in inputs.items():
            began = time.perf_counter()
            result = await result_of(await start(*capped, *arguments, env=env))
            print(f"  {host}, {what}: {result['status']} in {time.perf_counter() - began:.1f} s")
            wrong += result["status"] != status
        judge(f"{host}, inputs with the wrong status", wrong, most=0)
