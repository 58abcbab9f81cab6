"""Each sandbox that Linux has, against code that uses none of PHP's functions that we stand in for."""

import asyncio
import shlex

import pytest

from plugincompass.hosts.sandbox.base import Sandbox
from plugincompass.hosts.sandbox.self_test import flaw_of
from tests.support import codes, custom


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
        "for ( ;; ) { file_put_contents( WP_CONTENT_DIR . '/log', $mb, FILE_APPEND ); usleep( 5000 ); }",
    ),
    "site_memory": (
        400,
        "ini_set( 'memory_limit', '2G' ); $held = str_repeat( $mb, 600 ); sleep( 60 );",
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
