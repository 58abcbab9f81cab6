"""The whole audit beside the last release, a retest after a failure, and a server's memory."""

import asyncio
import os
import shutil
import time
from pathlib import Path
from statistics import median

from benchmarks.job import REFERENCE, mcp_server
from benchmarks.measuring import judge, mebibytes, quiet, timed
from benchmarks.real_plugins import at_commit, audit
from benchmarks.servers import RELEASE
from tests.stack.client import environment
from tests.support import EXAMPLE

_CRASHING_TAB = """
add_action( 'admin_menu', fn() => add_options_page( 'Log', 'Log', 'manage_options', 'log', function () {
    echo '<a href="?page=log&tab=old">Older</a>', isset( $_GET['tab'] ) ? intdiv( 1, 0 ) : '';
} ) );
"""


async def audits(place):
    if not (folder := os.environ.get("PLUGINCOMPASS_TEST_PLUGINS")):
        print("  Not measured: set PLUGINCOMPASS_TEST_PLUGINS to a folder of ten small plugins.")
        return
    now = environment(place.embedded.model_copy(update={"cleanup_delay": 0}))
    released = at_commit(RELEASE, place.scratch, now)
    ways = [
        ([], now),
        (["--mode=both"], released),
        (["--mode=cli"], now),
        (["--mode=cli"], released),
    ]
    for way in ways:
        # Fetches and builds what is needed, which the first plugin should not pay for.
        assert audit(EXAMPLE, *way)["ok"]
    rows = []
    for plugin in sorted(Path(folder).iterdir()):
        results = [audit(plugin, *way) for way in ways]
        assert all(one["status"] in ("passed", "failed") for one in results), results
        rows.append([one["duration"] / 1000 for one in results])
        print(f"  {plugin.name}: {' '.join(f'{seconds:.1f}' for seconds in rows[-1])} s")
    default, both, cli, old_cli = map(median, zip(*rows, strict=True))
    print(
        f"  Now {default:.1f} s, and {cli:.1f} s with cli. {RELEASE}: {both:.1f} s and {old_cli:.1f} s"
    )
    judge(f"The default audit, to {RELEASE} with --mode both", default / both, most=1)
    judge("With --mode cli", cli / old_cli, most=1.25)


async def retest(place):
    """The fault is one that only the audit meets, behind a link."""
    plugin = shutil.copytree(EXAMPLE, place.scratch / EXAMPLE.name)
    with (plugin / "vendor-login.php").open("a") as main_file:
        main_file.write(_CRASHING_TAB)

    async def first_error(server):
        began, told = time.perf_counter(), []

        async def hear(_progress, _total, message):
            if message.startswith("Error"):
                told.append(time.perf_counter() - began)

        request = REFERENCE | {"plugin_path": str(plugin), "audit": True}
        await server.client.call_tool("test_plugin_external_wp", request, progress_callback=hear)
        await quiet()
        return told[0]

    # A server each, so that each job finds the spare sites that it would in use.
    async with mcp_server(place.embedded) as plain, mcp_server(place.embedded) as auditing:
        rounds = []
        for _ in range(6):
            shutil.rmtree(place.embedded.state_dir / "failures", ignore_errors=True)
            reference = await timed(plain.passes())
            await quiet()
            rounds.append((reference, await first_error(auditing), await first_error(auditing)))
    reference, first, again = map(median, zip(*rounds[1:], strict=True))
    print(
        f"  Reference job {reference:.2f} s. First error {first:.2f} s, in a retest {again:.2f} s"
    )
    judge("A retest's first error, times the reference job", again / reference, most=2)


async def memory(place):
    """200 audits through one MCP server, two at a time. Each is of a plugin that it has not seen."""

    def audited(server, number):
        (plugin := place.scratch / f"count-{number}").mkdir()
        code = f"add_shortcode( 'count', fn() => '{number}' );"
        (plugin / "count.php").write_text(f"<?php\n/* Plugin Name: Count */\n{code}\n")
        return server.passes(plugin_path=str(plugin), test_scenarios=[], audit=True)

    async with mcp_server(place.embedded.model_copy(update={"cleanup_delay": 0})) as server:
        marks = []
        for first in range(0, 200, 50):
            for number in range(first, first + 50, 2):
                await asyncio.gather(audited(server, number), audited(server, number + 1))
            await asyncio.sleep(2)
            marks.append(mebibytes(server.process.pid))
            print(
                f"  {marks[-1]:.0f} MiB, of which {server.process.memory_info().rss >> 20} its own"
            )
    judge("Memory after 200 audits, to that after 100", marks[-1] / marks[1], most=1.1)
