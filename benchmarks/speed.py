"""One run's wait, beside the alternatives."""

import asyncio
import os
from contextlib import AsyncExitStack
from functools import partial
from statistics import median

import httpx

from benchmarks import one_command_a_step
from benchmarks.job import mcp_server, output_of, start_command
from benchmarks.measuring import busy_seconds, in_turn, judge, mebibytes, peak_memory, quiet, timed
from benchmarks.playground import Playground
from benchmarks.slow_link import slow_link
from plugincompass.hosts.choice import choose_host

ROUNDS = 5
_ROUND_TRIP = 0.05
_VISUAL_TEST = {
    "name": "The form shows",
    "url": "/vendor-login",
    "actions": [{"action": "screenshot", "name": "form"}],
    "assertions": {"visible": ["form"], "no_console_errors": True},
}


async def embedded(place):
    playground = Playground(place.scratch)
    await playground.install()

    async def command():
        await output_of(await start_command(place.embedded))

    async with mcp_server(place.embedded) as server:
        contenders = {"Playground": playground.job, "MCP": server.passes, "command": command}
        seconds = await in_turn(contenders, ROUNDS)
    memory = []
    for begin in (playground.start, lambda: start_command(place.embedded)):
        process = await begin()
        memory.append(await peak_memory(process.pid, output_of(process)))
    print(f"  Playground: {memory[0]:.0f} MiB; command: {memory[1]:.0f} MiB")
    judge("MCP, times faster than Playground", seconds["Playground"] / seconds["MCP"], least=30)
    judge("Command, times faster", seconds["Playground"] / seconds["command"], least=15)
    judge("Command, share of Playground's memory", memory[1] / memory[0], most=1 / 3)


async def ssh(place):
    async def twenty(job):
        outcomes = await asyncio.gather(*(job() for _ in range(20)), return_exceptions=True)
        failures.append(sum(isinstance(outcome, Exception) for outcome in outcomes))

    def plain():
        return one_command_a_step.job(place.stack)

    failures = []
    async with mcp_server(place.ssh) as server:
        seconds = await in_turn({"ssh and wp for each step": plain, "MCP": server.passes}, ROUNDS)
        theirs = await timed(twenty(plain))
        ours = median([await timed(twenty(server.passes)) for _ in range(3)])
    slow, fast = seconds.values()
    print(f"  20 at once: {theirs:.1f} s with {failures[0]} failed; MCP {ours:.1f} s")
    judge("MCP, times faster than ssh and wp", slow / fast, least=12)
    judge(
        "20 at once, times its completed runs a second",
        20 / ours / ((20 - failures[0]) / theirs),
        least=6,
    )
    judge("20 at once, failures", sum(failures[1:]), most=0)


async def distance(place):
    stack, near = place.stack, place.ssh
    known_hosts = place.scratch / "distant_known_hosts"
    known_hosts.write_text(near.ssh_known_hosts.read_text().replace("127.0.0.1", "127.0.0.2"))
    url = stack.url.replace("127.0.0.1", "127.0.0.2")
    far = near.model_copy(
        update={"host": "127.0.0.2", "ssh_known_hosts": known_hosts, "base_url": url}
    )
    async with (
        slow_link(stack.ssh_port, _ROUND_TRIP),
        slow_link(stack.web_port, _ROUND_TRIP),
        mcp_server(near) as direct,
        mcp_server(far) as relayed,
    ):
        seconds = await in_turn({"loopback": direct.passes, "relay": relayed.passes}, ROUNDS)
    assert len(await choose_host(near).list_sites()) == 2 * (ROUNDS + 1), "A kept site was lost."
    judge("Round trips", (seconds["relay"] - seconds["loopback"]) / _ROUND_TRIP, most=15)


async def extras(place):
    jobs = {
        "reference": {},
        "audit": {"audit": True},
        "visual": {"test_mode": "both", "visual_tests": [_VISUAL_TEST]},
    }
    if woocommerce := os.environ.get("PLUGINCOMPASS_TEST_WOOCOMMERCE"):
        needed = {"plugin_slug": "woocommerce", "source_url": woocommerce}
        jobs["WooCommerce"] = {"required_plugins": [needed]}
    else:
        print("  Not measured with WooCommerce: set PLUGINCOMPASS_TEST_WOOCOMMERCE to its folder.")
    for host in ("embedded", "ssh"):
        async with AsyncExitStack() as servers:
            # A server each, so that each job finds the spare sites that it would in use.
            contenders = {}
            for name, job in jobs.items():
                server = await servers.enter_async_context(mcp_server(getattr(place, host)))
                contenders[name] = partial(server.passes, **job)
            seconds = await in_turn(contenders, ROUNDS)
        for name in list(jobs)[1:]:
            ratio = seconds[name] / seconds["reference"]
            judge(f"{host}, {name}, times the reference", ratio, most=5 if name == "audit" else 4)


async def profile(place):
    """Where a run's time goes, and what it costs the machine."""
    for host in ("embedded", "ssh"):
        async with mcp_server(getattr(place, host)) as server:
            results = []
            for _ in range(ROUNDS + 1):
                results.append(await server.passes())
                await quiet()
            costs = []
            for audit in (False, True):
                before = busy_seconds()
                await asyncio.gather(*(server.passes(audit=audit) for _ in range(10)))
                costs.append((busy_seconds() - before) / 10)
            # The SSH host's servers are our descendants too.
            idle = mebibytes(os.getpid())
            twenty = asyncio.gather(*(server.passes(audit=True) for _ in range(20)))
            memory = (await peak_memory(os.getpid(), twenty, 0.5) - idle) / 20
        print(f"  {host}: {memory:.0f} MiB a run with the audit, beside {idle:.0f} MiB when idle")
        print(f"  {host}: {costs[0]:.2f} processor seconds a run; {costs[1]:.2f} with the audit")
        for phase in results[-1]["timings"]:
            print(f"    {phase}: {median(result['timings'][phase] for result in results[1:])} ms")
        steps = [result["test_results"]["cli_tests"]["results"] for result in results[1:]]
        for same in zip(*steps, strict=True):
            print(f"      {same[0]['name']}: {median(step['duration'] for step in same)} ms")
    async with httpx.AsyncClient() as client:
        bare = median([await timed(client.get(place.stack.url)) for _ in range(15)])
    print(f"  The SSH host's own front page, with nothing of ours: {bare * 1000:.0f} ms")
