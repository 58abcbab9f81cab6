"""Each sandbox that Linux has, against code that uses none of PHP's functions that we stand in for."""

import asyncio
import json
import shlex
import shutil

import pytest

from plugincompass.hosts.sandbox.base import Sandbox
from plugincompass.hosts.sandbox.self_test import flaw_of
from tests.front_ends.support import COMMAND, run_cli
from tests.support import CACHE, codes, custom


@pytest.fixture(params=["bubblewrap", "landlock"])
def run_confined(request, run):
    async def run_confined(*arguments, using=None, **fields):
        result = await run(*arguments, using={"sandbox": request.param, **(using or {})}, **fields)
        assert result.environment.sandbox == request.param
        return result

    return run_confined


def plain_php(code):
    return f"php -n -r {shlex.quote(code)}"


async def test_the_self_test_sees_each_way_out():
    assert await flaw_of(Sandbox()) == "It let a program out (read, tcp, write, udp)."


async def test_nothing_gets_out(run_confined, make_plugin, outsider, tmp_path_factory):
    (private := tmp_path_factory.mktemp("private") / "key").write_text("private words")
    calls = []
    unix = await asyncio.start_unix_server(lambda *_: calls.append(1), private.with_name("socket"))
    addresses = [
        f"tcp://127.0.0.1:{outsider.server_port}",
        f"udp://127.0.0.1:{outsider.udp_port}",
        f"unix://{private.parent}/socket",
    ]
    lines = [plain_php(f"fwrite( stream_socket_client( '{one}' ), 'x' );") for one in addresses]
    lines += [f"curl -s {outsider.url}", f"cat {private}", f"echo changed >{private}"]
    tries = (custom(line, f"({line}) 2>&1; true", not_contains=["private words"]) for line in lines)
    async with unix:
        result = await run_confined(make_plugin(), *tries, allow_http=["api.example.com"])
    assert (result.errors, outsider.was_reached, calls) == ([], False, [])
    assert private.read_text() == "private words"


@pytest.mark.parametrize("database", ["sqlite", "mysql"])
async def test_the_site_s_own_parts_and_allowed_hosts_are_reached(
    run_confined, make_plugin, outsider, database
):
    own = "wp eval 'echo wp_remote_retrieve_response_code( wp_remote_get( home_url() ) );'"
    result = await run_confined(
        make_plugin(),
        custom("loopback", own, contains=["200"]),
        custom("allowed", f"curl -s {outsider.url}", contains=["from outside"]),
        {"name": "browser", "type": "visual", "url": "/", "expected_text": "Hello world"},
        allow_http=["127.0.0.1"],
        database=database,
    )
    assert (result.status, result.errors) == ("passed", [])


GREEDY = {
    "site_disk": (
        50,
        "while ( file_put_contents( WP_CONTENT_DIR . '/log', $mb, FILE_APPEND ) ) usleep( 5000 );",
    ),
    "site_memory": (
        400,
        "ini_set( 'memory_limit', '2G' ); $_GET[] = str_repeat( $mb, 600 ); sleep( 60 );",
    ),
    "site_processes": (40, "shell_exec( str_repeat( 'sleep 60 & ', 60 ) . 'wait' );"),
}


@pytest.mark.parametrize("bound", GREEDY)
async def test_passing_a_bound_is_named_and_harms_no_other_run(run_confined, make_plugin, bound):
    limit, code = GREEDY[bound]
    greedy = make_plugin(
        f"add_action( 'template_redirect', function () {{ $mb = random_bytes( 1000000 ); {code} }} );"
    )
    stopped, other = await asyncio.gather(
        *(run_confined(plugin, using={bound: limit}) for plugin in (greedy, make_plugin()))
    )
    assert (other.status, stopped.ok, codes(stopped.errors)) == (
        "passed",
        False,
        ["site_over_limit"],
    )
    assert f"limit of {limit} " in stopped.errors[0].message
    assert f"TEST_{bound.upper()}" in stopped.errors[0].hint


FILLS_FOR_A_MOMENT = """
    while ( @file_put_contents( WP_CONTENT_DIR . '/log', $mb, FILE_APPEND ) );
    trigger_error( str_repeat( 'The record of this finds no room. ', 500 ), E_USER_WARNING );
    unlink( WP_CONTENT_DIR . '/log' );
"""


@pytest.mark.parametrize(
    "code", [GREEDY["site_disk"][1], FILLS_FOR_A_MOMENT], ids=["stays", "passes"]
)
def test_a_disk_that_fills_up_ends_the_run_and_is_named(
    make_plugin, settings, cli_env, tmp_path, code
):
    plugin = make_plugin(
        f"add_action( 'wp', function () {{ $mb = random_bytes( 1000000 ); {code} }} );"
    )
    settings.state_dir.mkdir()
    bwrap = shutil.which("bwrap") or next(CACHE.glob("programs/**/bin/bwrap"))
    small_disk = [
        bwrap,
        "--dev-bind",
        "/",
        "/",
        "--size",
        "200000000",
        "--tmpfs",
        settings.state_dir,
    ]
    env = cli_env | {"TEST_MIN_FREE_DISK": "50"}
    done = run_cli(env, "test", plugin, "--json", cwd=tmp_path, command=[*small_disk, *COMMAND])
    assert [error["code"] for error in json.loads(done.stdout)["errors"]] == ["disk_full"]
