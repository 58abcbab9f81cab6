import asyncio
import base64
import json
import random
import re
import shutil
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import psutil
import pytest
from PIL import Image
from temporalio.client import Client

from plugincompass import run_test
from plugincompass.fleet.workers import sweep
from plugincompass.models.events import StepFinished, describe
from plugincompass.plugins.spec_file import read_spec
from plugincompass.run.doctor import examine
from plugincompass.storage.history import History
from plugincompass.storage.progress import read_progress
from plugincompass.storage.shared_resources import hold_shared_resources
from tests.front_ends.support import HANGS, processes_during_hang, run_cli, survivors
from tests.known_plugins import is_right, known_plugin
from tests.stack.client import environment
from tests.support import BAD_UPDATE, EXAMPLE, codes
from tests.web.server import serving

FIXABLE = "add_action( 'wp', fn() => get_home_path() );"


def submit(fleet, plugin, on_event=lambda _: None, **fields):
    request = {"plugin_path": plugin, "audit": False, **fields}
    return asyncio.create_task(run_test(request, settings=fleet.settings, on_event=on_event))


@pytest.mark.alone
async def test_forty_verdicts_are_right_though_a_worker_is_killed(fleet, tmp_path):
    doomed = fleet.start_worker("doomed", max_concurrent=3)
    fleet.start_worker("lasting", max_concurrent=3)
    places = [[] for _ in range(40)]

    def watch(number):
        def on_event(event):
            places[number] += re.findall("^Running on (.*)", describe(event))
            if sum(place == ["doomed"] for place in places) == 7 and doomed.poll() is None:
                doomed.kill()

        return on_event

    plugins = [known_plugin(tmp_path, number) for number in range(40)]
    specs = [read_spec(plugin / "plugincompass.yml") for plugin in plugins]
    results = await asyncio.gather(
        *(submit(fleet, plugins[n], watch(n), **specs[n]) for n in range(40))
    )
    assert [r for n, r in enumerate(results) if not is_right(n, r.model_dump())] == []
    assert {result.worker for result in results} == {"doomed", "lasting"}
    assert ["doomed", "lasting"] in places
    # A plugin's failure is not tried again.
    assert all(place.count("lasting") <= 1 for place in places)
    assert fleet.leftovers() == []


async def test_large_plugins_fixes_and_screenshots_travel(fleet, make_plugin, ssh_settings):
    worker = fleet.start_worker("remote", ssh_settings)
    plugin = make_plugin(f"{FIXABLE} add_action( 'wp_footer', function () {{ echo helper(); }} );")
    (plugin / "video.bin").write_bytes(random.Random(1).randbytes(20 * 2**20))
    helper = make_plugin("function helper() { return 'Helped.'; }", slug="helper")
    steps = []
    result = await submit(
        fleet,
        plugin,
        lambda event: isinstance(event, StepFinished) and steps.append(event.step.name),
        required_plugins=[{"plugin_slug": "helper", "source_url": str(helper)}],
        test_mode="both",
        coverage=True,
        visual_tests=[
            {
                "name": "Home",
                "url": "/",
                "actions": [{"action": "screenshot", "name": "home"}],
                "assertions": {"text_contains": ["Helped."]},
            }
        ],
    )
    assert (result.errors, [fix.applied for fix in result.fixes]) == ([], [True])
    assert len(result.coverage._blocks) == result.coverage.total >= result.coverage.reached > 0
    assert "Home" in steps and "require_once" in (plugin / "sample.php").read_text()
    assert "require_once" not in Path(result.artifacts_path, "originals/sample.php").read_text()
    (shot,) = result.test_results.visual_tests.screenshots
    assert Path(shot.path).is_relative_to(fleet.settings.state_dir)
    with Image.open(shot.path) as image:
        assert image.width > 1000
    assert "plugincompass_login" in result._direct_login and fleet.leftovers() == []

    client = await Client.connect(fleet.settings.temporal_address)
    history = (await client.get_workflow_handle(result.session_id).fetch_history()).to_json()
    payloads = [
        json.loads(base64.b64decode(data)) for data in re.findall(r'"data": "(.*?)"', history)
    ]
    assert payloads == [{"session_id": result.session_id, "queue_timeout": 300}, result.session_id]

    # A fix that cannot be written here leaves the verdict on the files as they are.
    small = make_plugin(FIXABLE)
    began = asyncio.Event()
    last = submit(
        fleet,
        shutil.make_archive(small, "zip", small),
        lambda e: "Running" in describe(e) and began.set(),
    )
    await began.wait()
    worker.terminate()
    unfixed = await last
    assert (unfixed.status, [(f.proven, f.applied) for f in unfixed.fixes]) == (
        "failed",
        [(True, False)],
    )
    assert worker.wait(60) == 0


async def test_the_previous_release_travels(fleet):
    fleet.start_worker("one")
    new, old = (BAD_UPDATE / release / "top-strip" for release in ("broken", "previous"))
    assert (await submit(fleet, new)).status == "passed"
    updated = await submit(fleet, new, upgrade_from=old)
    assert (updated.status, updated.errors[0].code) == ("failed", "php_fatal")


async def test_a_worker_whose_host_is_down_hands_over_and_waits(
    fleet, ssh_host, ssh_settings, tmp_path
):
    fleet.start_worker("remote", ssh_settings)
    moving = asyncio.Event()
    ssh_host.stop("database")
    try:
        run = submit(fleet, EXAMPLE, lambda event: "Moving" in describe(event) and moving.set())
        await asyncio.wait_for(moving.wait(), 60)
        await asyncio.to_thread(fleet.start_worker, "local")
        assert ((await run).status, (await run).worker) == ("passed", "local")
        async with asyncio.timeout(60):
            while (checks := (await examine(fleet.settings)).checks)[-1].status == "ok":
                await asyncio.sleep(0.3)
        assert [(c.name, c.status) for c in checks[-2:]] == [
            ("worker local", "ok"),
            ("worker remote", "warning"),
        ]
        with serving(environment(fleet.settings), tmp_path) as server:
            assert server.stranger.get("/healthz").status_code == 200
            assert "It takes no runs" in server.client.get("/health").text
            assert "plugincompass_lanes 20.0" in server.client.get("/metrics").text
    finally:
        ssh_host.start("database")
    async with asyncio.timeout(60):
        while fleet.log("remote").count("takes up to") < 2:
            await asyncio.sleep(0.2)


async def test_cancellation_and_the_timeout_reach_the_worker(fleet, make_plugin):
    worker = psutil.Process(fleet.start_worker("one").pid)
    run = submit(fleet, make_plugin(HANGS))
    family = await processes_during_hang(worker)
    run.cancel()
    await asyncio.wait([run])
    assert await survivors(family) == []
    late = await submit(fleet, make_plugin(HANGS), timeout=2)
    assert {"timeout", "hang"} & set(codes(late.errors))
    assert fleet.log("one").count(late.session_id) == 1
    assert fleet.leftovers() == []


async def test_without_a_worker_the_queue_times_out_and_orphans_are_swept(fleet, tmp_path):
    env = environment(fleet.settings) | {"TEST_QUEUE_TIMEOUT": "1"}
    done = run_cli(env, "test", EXAMPLE, "--json", cwd=tmp_path)
    (error,) = json.loads(done.stdout)["errors"]
    assert (done.returncode, error["code"], fleet.leftovers()) == (3, "queue_timeout", [])
    assert "plugincompass worker" in error["hint"]
    (entry,) = History(fleet.settings).entries()
    assert entry.queue_wait >= 1000
    assert "No worker takes runs" in run_cli(env, "doctor", cwd=tmp_path).stdout

    (orphan := fleet.store / "plugincompass-runs/sess_gone").mkdir(parents=True)
    (orphan / "order.json").touch()
    async with hold_shared_resources():
        await sweep(fleet.settings)
        assert fleet.leftovers() == [orphan]
        await sweep(fleet.settings, timedelta(0))
    assert fleet.leftovers() == []


async def test_wrong_settings_are_named(fleet):
    wrongs = {
        "fleet_unreachable": [{"temporal_namespace": "absent"}, {"temporal_tls": True}],
        "invalid_setting": [{"artifact_url": None}],
    }
    for code, changes in wrongs.items():
        for change in changes:
            settings = fleet.settings.model_copy(update=change)
            result = await run_test({"plugin_path": EXAMPLE}, settings=settings)
            assert codes(result.errors) == [code], result.errors


@pytest.mark.server
def test_without_an_address_nothing_of_the_fleet_is_imported(cli_env):
    script = f"""
import asyncio, sys, plugincompass, plugincompass.web.app, plugincompass.cli
assert asyncio.run(plugincompass.run_test({{"plugin_path": {str(EXAMPLE)!r}, "audit": False}})).ok
print([name for name in sys.modules if "temporalio" in name or "fleet" in name or "obstore" in name])
"""
    assert subprocess.check_output([sys.executable, "-c", script], env=cli_env, text=True) == "[]\n"


async def test_a_run_that_waits_for_a_worker_is_queued_and_its_options_travel(fleet, make_plugin):
    code = "add_action( 'wp_footer', fn() => print( 'Offset ' . wp_date( 'P' ) . ', version 1' ) );"
    old, new = make_plugin(code), make_plugin(code.replace("version 1", "version 2"))
    waiting = asyncio.Event()
    run = submit(
        fleet,
        new,
        lambda event: describe(event) == "Waiting for a worker" and waiting.set(),
        compare_with=str(old),
        site={"timezone": "Asia/Kolkata"},
    )
    run.add_done_callback(lambda _: waiting.set())
    await waiting.wait()
    assert not run.done(), run.result().errors
    (folder,) = (fleet.settings.state_dir / "runs").iterdir()
    assert read_progress(folder).is_queued
    fleet.start_worker("one")
    assert "Offset +05:30, version 2" in (await run).changes[0].after
