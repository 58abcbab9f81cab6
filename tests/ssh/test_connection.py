"""Reaching the host, and what is said when that fails."""

import asyncio

import pytest

from tests.ssh.gate import Gate
from tests.ssh.support import PATIENCE, changed, cli
from tests.stack.servers import Server, call, free_port, program
from tests.stack.sshd import new_key
from tests.support import codes, custom, step


def unknown_key(settings):
    (settings.home / "known").write_text("")
    return {"ssh_known_hosts": settings.home / "known"}


def changed_key(settings):
    other = new_key(settings.home / "other")
    (settings.home / "known").write_text(f"[127.0.0.1]:{settings.ssh_port} {other}\n")
    return {"ssh_known_hosts": settings.home / "known"}


def wrong_key(settings):
    new_key(settings.home / "other")
    return {"ssh_key": settings.home / "other"}


OBSTACLES = {
    "ssh_unknown_host_key": unknown_key,
    "ssh_changed_host_key": changed_key,
    "ssh_login_refused": wrong_key,
    "ssh_unreachable": lambda _: {"ssh_port": free_port()},
    "wp_cli_missing": lambda settings: {"wp_cli": f"{settings.wp_cli}-absent"},
    "wordpress_missing": lambda settings: {"wp_path": f"{settings.wp_path}/wp-admin/css/absent"},
    "disk_full": lambda _: {"min_free_disk": 10**9},
}


@pytest.fixture(autouse=True)
def no_agent(monkeypatch):
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)


@pytest.mark.parametrize("code", OBSTACLES)
async def test_each_obstacle_has_its_own_message(run, ssh_settings, make_plugin, code):
    result = await run(make_plugin(), using=dict(ssh_settings) | OBSTACLES[code](ssh_settings))
    assert (result.status, codes(result.errors)) == ("error", [code])
    assert result.errors[0].source == "host"
    assert result.errors[0].hint


async def test_an_alias_in_ssh_config_and_an_agent_are_enough(
    ssh_settings, make_plugin, monkeypatch, tmp_path
):
    alias = "staging.localhost"
    (tmp_path / ".ssh").mkdir()
    (tmp_path / ".ssh/known_hosts").write_text(ssh_settings.ssh_known_hosts.read_text())
    (tmp_path / ".ssh/config").write_text(
        f"Host {alias}\nHostName 127.0.0.1\nPort {ssh_settings.ssh_port}\n"
        f"User {ssh_settings.ssh_user}\n"
    )
    socket = tmp_path / "agent"
    agent = Server([program("ssh-agent"), "-D", "-a", socket], socket, tmp_path / "agent.log")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SSH_AUTH_SOCK", str(socket))
    unset = dict.fromkeys(["ssh_user", "ssh_port", "ssh_key", "ssh_known_hosts"])
    agent.start()
    try:
        call(program("ssh-add"), ssh_settings.ssh_key)
        done = await cli(
            changed(ssh_settings, host=alias, **unset), "test", make_plugin(), "--json"
        )
    finally:
        agent.stop()
    assert '"ssh"' in done.stdout


async def test_the_banner_and_profile_reach_no_output(run, ssh_settings, make_plugin):
    lines = [custom("exact", "printf exact"), custom("who", "id -un")]
    result = await run(make_plugin(), *lines, using=dict(ssh_settings))
    assert step(result, "exact").output == "exact"
    assert step(result, "who").output == ssh_settings.ssh_user != "root"


async def test_a_background_process_dies_with_its_run(run, ssh_settings, make_plugin):
    async with Gate() as gate:
        line = f"{gate.line} >/dev/null 2>&1 & {gate.line}"
        running = asyncio.create_task(
            run(make_plugin(), custom("stray", line), using=dict(ssh_settings))
        )
        commands = [await gate.arrival(), await gate.arrival()]
        running.cancel()
        await asyncio.wait([running])
        assert [await asyncio.wait_for(one.read(), PATIENCE) for one in commands] == [b"", b""]


@pytest.mark.parametrize(
    ("hosts", "status"), [("none", "error"), ("~/.ssh/absent ~/.ssh/known_hosts", "passed")]
)
async def test_key_files_are_read_as_openssh_reads_them(
    run, ssh_settings, make_plugin, monkeypatch, tmp_path, hosts, status
):
    (tmp_path / ".ssh").mkdir()
    (tmp_path / ".ssh/known_hosts").write_text(ssh_settings.ssh_known_hosts.read_text())
    (tmp_path / ".ssh/config").write_text(
        f"UserKnownHostsFile {hosts}\nIdentityFile ~/.ssh/gone\nIdentityFile {ssh_settings.ssh_key}\n"
    )
    monkeypatch.setenv("HOME", str(tmp_path))
    using = dict(ssh_settings) | {"ssh_key": None, "ssh_known_hosts": None}
    result = await run(make_plugin(), using=using)
    assert result.status == status
    assert codes(result.errors) == ["ssh_unknown_host_key"] * (status == "error")
