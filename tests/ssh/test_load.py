"""Many runs at once on a host with five PHP workers."""

import asyncio
import json

import pytest

from plugincompass import RunResult
from tests.ssh.plugins import LOOK, marking, own_marks
from tests.ssh.support import changed, clean_snapshot, cli, left_behind
from tests.support import codes, step, with_short_limit


@pytest.mark.alone
async def test_25_processes_each_see_only_their_own(ssh_host, ssh_settings, make_plugin, tmp_path):
    before = await clean_snapshot(ssh_host, ssh_settings)
    spec = {"plugincompass.yml": json.dumps({"audit": False, "test_scenarios": LOOK})}

    async def client(name):
        # A home each, as on separate machines: only the host can count the lanes.
        (tmp_path / name).mkdir()
        settings = changed(ssh_settings, home=tmp_path / name, cleanup_delay=0)
        plugin = make_plugin(marking(name), files=spec)
        done = await cli(settings, "test", plugin, "--json", expect=None)
        return RunResult.model_validate_json(done.stdout)

    names = [f"run{number}" for number in range(25)]
    results = await asyncio.gather(*map(client, names))
    assert [error for result in results for error in result.errors] == []
    spans = []
    for name, result in zip(names, results, strict=True):
        seen = json.loads(step(result, "marks").output)
        spans.append(seen.pop("span"))
        assert seen == own_marks(name, multisite=True)
        assert step(result, "log").output == f"notice from {name}"
    together = max(sum(start <= moment <= end for start, end in spans) for moment, _ in spans)
    assert 1 < together <= 20
    assert await left_behind(ssh_host, ssh_settings, before) == {}


async def test_fatal_and_looping_plugins_disturb_no_neighbour(run, ssh_settings, make_plugin):
    using = dict(ssh_settings)
    loop = make_plugin("for (;;);")
    fatal, looping, *neighbours = await asyncio.gather(
        run(make_plugin("no_such_function();"), using=using),
        with_short_limit(8, lambda seconds: run(loop, using=using | {"step_timeout": seconds})),
        *(run(make_plugin(marking(f"run{number}")), *LOOK, using=using) for number in range(5)),
    )
    assert (fatal.status, fatal.errors[0].file) == ("failed", "sample.php")
    assert (looping.status, codes(looping.errors)) == ("failed", ["hang"])
    assert [result.errors for result in neighbours] == [[]] * 5
