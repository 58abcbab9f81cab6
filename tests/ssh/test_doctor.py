"""`plugincompass doctor` on a host that is set up."""

import asyncio

import pytest

from tests.ssh.gate import Gate
from tests.ssh.support import PATIENCE, changed, doctor, process
from tests.stack.accounts import IS_ROOT
from tests.stack.servers import call, free_port

SOUND = ["ssh", "wp_cli", "multisite", "database", "setup", "web_routing", "disk_space", "lanes"]


def complains(report, name):
    check = report["checks"][name]
    return check["status"] in ("warning", "failed") and bool(check["remedy"])


async def test_a_sound_host_with_a_small_pool(ssh_settings):
    report = await doctor(ssh_settings)
    assert report["ok"]
    assert {name: report["checks"][name]["status"] for name in SOUND} == dict.fromkeys(SOUND, "ok")
    assert complains(report, "php_workers")
    # Without root, the web server runs as the files' owner.
    assert complains(report, "core_files") == (not IS_ROOT)


async def test_lanes_in_use_and_the_queue_are_counted(ssh_settings, run, make_plugin):
    one_lane = changed(ssh_settings, max_concurrent=1, step_timeout=PATIENCE)
    async with Gate() as gate:
        running = asyncio.create_task(run(make_plugin(), gate.scenario, using=dict(one_lane)))
        await gate.arrival()
        async with process(one_lane, "test", make_plugin(), "--json") as waiting:
            await asyncio.wait_for(waiting.stderr.readuntil(b"in the queue"), PATIENCE)
            report = await doctor(one_lane)
    assert (await running).errors == []
    assert (report["lanes_in_use"], report["queue_length"]) == (1, 1)
    assert report["checks"]["php_workers"]["status"] == "ok"


async def test_writable_core_files_and_a_full_disk(ssh_host, ssh_settings):
    core = [ssh_host.path / "wp-includes", ssh_host.path / "wp-admin", *ssh_host.path.glob("*.php")]
    call("chmod", "-R", "o+w", *core)
    try:
        report = await doctor(changed(ssh_settings, min_free_disk=10**9))
    finally:
        call("chmod", "-R", "o-w", *core)
    assert not report["ok"]
    assert complains(report, "disk_space")
    assert complains(report, "core_files")


@pytest.mark.parametrize(("server", "check"), [("database", "database"), ("web", "web_routing")])
async def test_a_stopped_server_is_named(ssh_host, ssh_settings, server, check):
    ssh_host.stop(server)
    try:
        report = await doctor(ssh_settings)
    finally:
        ssh_host.start(server)
    assert not report["ok"]
    assert complains(report, check)


async def test_checks_that_cannot_run_do_not_pass(ssh_settings):
    report = await doctor(changed(ssh_settings, ssh_port=free_port()))
    assert complains(report, "ssh")
    assert {report["checks"][name]["status"] for name in SOUND[1:]} == {"skipped"}
