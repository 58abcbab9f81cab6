"""Staging as it comes: Bedrock, behind a page cache and a password."""

import base64
import shutil
import zipfile
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
from pydantic import SecretStr

from plugincompass.hosts.ssh.rewrites import nginx_rules
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.settings import load_settings
from tests.ssh.support import changed, cli, differences, doctor, page
from tests.stack import Stack, web
from tests.stack.client import settings_for
from tests.stack.servers import call, program
from tests.support import EXAMPLE, codes, custom, step

LOGIN = ("client", 'pa:ss "word\\ é#1')
TOKEN = base64.b64encode(":".join(LOGIN).encode()).decode()
USUALLY_IGNORED = "Cache-Control Expires Set-Cookie"
PLUGIN = """
add_action( 'init', function () {
    if ( isset( $_GET['count'] ) ) {
        header_remove();
        header( 'Cache-Control: public, max-age=600' );
        update_option( 'visits', get_option( 'visits', 0 ) + 1 );
        exit( 'visit ' . get_option( 'visits' ) );
    }
    if ( isset( $_GET['who'] ) ) {
        exit( 'who: ' . ( $_SERVER['HTTP_AUTHORIZATION'] ?? $_SERVER['PHP_AUTH_PW'] ?? 'nobody' ) );
    }
    if ( isset( $_GET['loop'] ) ) {
        $sent = array( 'headers' => array( 'authorization' => 'Bearer mine' ) );
        exit( wp_remote_retrieve_body( wp_remote_get( home_url( '/?who' ), $sent ) ) );
    }
    if ( isset( $_GET['away'] ) ) {
        header( "Location: http://other.localhost:{$_SERVER['SERVER_PORT']}/wp/license.txt" );
        exit;
    }
    if ( isset( $_GET['follow'] ) ) {
        exit( 'status ' . wp_remote_retrieve_response_code( wp_remote_get( home_url( '/?away' ) ) ) );
    }
    if ( isset( $_GET['spill'] ) ) {
        error_log( $line = getallheaders()['Authorization'] );
        exit( $line );
    }
} );
"""


def with_login(settings):
    return changed(settings, http_user=LOGIN[0], http_password=SecretStr(LOGIN[1]))


@pytest.fixture(scope="module")
def staging():
    with Stack(bedrock=True, basic_auth=LOGIN, cache_ignores=USUALLY_IGNORED) as stack:
        (stack.folder / "nginx-network.conf").write_text(nginx_rules("/wp"))
        restart(stack, "web")
        yield stack


@pytest.fixture
async def ready(staging, settings):
    here = with_login(settings_for(staging, settings.home))
    if not (staging.path / "wp-content/plugincompass").exists():
        # The project's folder will do for WordPress's.
        done = await cli(changed(here, wp_path=str(staging.path.parent)), "host", "setup")
        assert nginx_rules("/wp") in done.stdout
    return here


def restart(stack, server):
    stack.stop(server)
    stack.start(server)


@contextmanager
def edited(file, old, new):
    before = file.read_text()
    assert old in before
    file.write_text(before.replace(old, new, 1))
    try:
        yield
    finally:
        file.write_text(before)


def failure(report):
    """The one check that failed, and all that it says."""
    (check,) = [check for check in report["checks"].values() if check["status"] == "failed"]
    return check["name"], f"{check['detail']} {check['remedy']}"


async def test_every_way_in_works_and_nothing_leaks(staging, ready, run, make_plugin):
    own_header = {"Authorization": "Bearer mine"}
    result = await run(
        make_plugin(PLUGIN),
        page("first", "/?count", equals="visit 1", headers={"Cache-Control": "max-age=600"}),
        page("second", "/?count", equals="visit 2"),
        page("post", "/hello-world/", contains=["Hello world"]),
        page("rest", "/wp-json/wp/v2/posts"),
        page("visitor", "/?who", equals="who: nobody"),
        {**page("own", "/?who", equals="who: Bearer mine"), "headers": own_header},
        page("loopback", "/?loop", equals="who: Bearer mine"),
        page("spill", "/?spill", contains=["Basic "]),
        page("elsewhere", "/?follow", equals="status 401"),
        custom("curl", 'curl -sv "$(wp option get home)/?who"', contains=["who: nobody"]),
        {
            **page("browser", "/hello-world/"),
            "type": "visual",
            "actions": [{"action": "click", "selector": "h1"}],
        },
        using=dict(ready),
        test_mode="both",
        allow_http=["other.localhost"],
        trace=True,
    )
    assert (result.status, result.errors) == ("passed", [])
    assert step(result, "spill").output == "Basic [secret]"

    stored = [file for file in Path(result.artifacts_path).rglob("*") if file.is_file()]
    texts = [result.model_dump_json().encode(), *(file.read_bytes() for file in stored)]
    (trace,) = [file for file in stored if file.suffix == ".zip"]
    with zipfile.ZipFile(trace) as archive:
        texts += map(archive.read, archive.namelist())
    assert not [text for text in texts if TOKEN.encode() in text or b"pa:ss" in text]
    assert not [text for text in texts if b'"username":"client"' in text]
    assert "pa:ss" not in str(ready.masked())

    with httpx.Client(auth=LOGIN, timeout=60) as stranger:
        for path in ("/?count", "/hello-world/"):
            assert stranger.get(result.subsite_url + path).status_code == 403
        own = [stranger.get(f"{staging.url}/host-news/") for _ in range(2)][-1]
    assert (own.headers["x-cache"], "Host news" in own.text) == ("HIT", True)


async def test_an_assertion_does_not_see_our_cache_control(ready, run, make_plugin):
    asks = page("home", "/", headers={"Cache-Control": "no-store"})
    result = await run(make_plugin(), asks, using=dict(ready))
    assert step(result, "home").status == "failed"


async def test_a_missing_or_wrong_password_is_named(ready, run):
    result = await run(EXAMPLE, using=dict(ready) | {"http_user": None, "http_password": None})
    assert (result.status, codes(result.errors)) == ("error", ["http_auth_required"])
    name, said = failure(await doctor(changed(ready, http_password=SecretStr("mistaken"))))
    assert (name, "refused the user name" in said, "mistaken" in said) == (
        "web_routing",
        True,
        False,
    )


async def test_a_cache_that_obeys_nothing_is_named(staging, ready, run, make_plugin):
    stubborn = replace(staging.options, cache_ignores=f"{USUALLY_IGNORED} X-Accel-Expires")
    web.write_front(staging.folder, stubborn)
    restart(staging, "web")
    try:
        visits = page("first", "/?count"), page("second", "/?count")
        result = await run(make_plugin(PLUGIN), *visits, using=dict(ready))
        name, said = failure(await doctor(ready))
    finally:
        web.write_front(staging.folder, staging.options)
        restart(staging, "web")
    assert (result.status, codes(result.errors)) == ("error", ["page_cache"])
    assert (name, "page cache is in the way" in said) == ("web_routing", True)


async def test_disabled_proc_open_is_named(staging, ready, run):
    with edited(staging.folder / "php.d/no-mail.ini", "", "disable_functions = proc_open\n"):
        result = await run(EXAMPLE, using=dict(ready))
        name, said = failure(await doctor(ready))
    assert (result.status, codes(result.errors)) == ("error", ["php_function_disabled"])
    assert (name, "proc_open disabled" in said) == ("php", True)


async def test_a_shell_that_refuses_is_quoted(staging, ready, run):
    with edited(staging.folder / "sshd_config", "", "ForceCommand /usr/sbin/nologin\n"):
        restart(staging, "ssh")
    try:
        result = await run(EXAMPLE, using=dict(ready))
        name, said = failure(await doctor(ready))
    finally:
        restart(staging, "ssh")
    assert (result.status, codes(result.errors)) == ("error", ["shell_refused"])
    assert (name, "account is currently not available" in said) == ("ssh", True)


def test_a_password_in_the_base_url_is_refused_unshown(tmp_path):
    with pytest.raises(InvalidRequest, match="TEST_WP_HTTP_PASSWORD") as refusal:
        load_settings({"TEST_WP_BASE_URL": "https://me:hunter2@example.test"}, tmp_path / ".env")
    assert "hunter2" not in str(refusal.value)


async def test_the_site_is_asked_for_its_php(staging, ready, run, make_plugin):
    # No second PHP with mysqli is packaged, so the web server gets a copy with another number.
    own = call(program("php"), "-r", "echo PHP_VERSION;")
    release, other = own.rpartition(".")[0], f"{own[:2]}9{own[3:]}"
    server, copy = staging.servers["php"], staging.folder / "bin/php-fpm"
    original = server.command[0]
    copy.write_bytes(Path(original).read_bytes().replace(own.encode(), other.encode()))
    copy.chmod(0o755)
    server.command[0] = copy
    restart(staging, "php")
    try:
        refused = await run(make_plugin(), using=dict(ready), php_version=release)
        result = await run(make_plugin(), using=dict(ready), php_version=other[:3])
        check = (await doctor(ready))["checks"]["php"]
    finally:
        server.command[0] = original
        restart(staging, "php")
        (remembered,) = staging.path.glob("wp-content/plugincompass/private-*/lanes/site-php")
        remembered.unlink()
    assert codes(refused.errors) == ["version_unavailable"]
    assert other in refused.errors[0].message
    assert (result.errors, result.environment.php) == ([], other)
    assert (check["status"], "TEST_WP_PHP" in check["remedy"]) == ("warning", True)


async def test_the_settings_name_the_command_lines_php(staging, ready, run, make_plugin):
    chosen = shutil.copy(program("php"), staging.folder / "home/our php")
    lines = [
        custom("wp", "wp eval 'echo PHP_BINARY;'", equals=str(chosen)),
        custom("php", "php -r 'echo PHP_BINARY;'", equals=str(chosen)),
    ]
    result = await run(make_plugin(), *lines, using=dict(ready) | {"php": "~/our php"})
    assert (result.status, result.errors) == ("passed", [])
    missing = await run(make_plugin(), using=dict(ready) | {"php": "php-absent"})
    assert codes(missing.errors) == ["php_missing"]
    assert "TEST_WP_PHP" in missing.errors[0].hint


# Last, so that the host is set up only once.
@pytest.mark.server
async def test_doctor_passes_and_teardown_leaves_what_refusals_leave(staging, ready):
    report = await doctor(ready)
    assert report["ok"]
    assert report["checks"]["php"]["status"] == report["checks"]["web_routing"]["status"] == "ok"
    assert "host_blogs" not in staging.snapshot()["tables"]
    await cli(ready, "host", "teardown", "--yes")
    assert not (staging.path / "wp-content").exists()
    config = staging.path.parent / "wp-config.php"
    before, text = staging.snapshot(), config.read_text()
    assert "plugincompass" not in text.lower()

    async def refusal(**fields):
        done = await cli(changed(ready, **fields), "host", "setup", "--yes", expect=3)
        return " ".join(done.stderr.split())

    assert "TEST_WP_HTTP_PASSWORD" in await refusal(http_user=None, http_password=None)
    assert "folder of its own" in await refusal(multisite=True)
    strict = "<?php if (defined('WP_HOME')) { throw new Exception('Hands off'); }"
    with edited(staging.folder / "application.php", "<?php", strict):
        assert "Hands off" in await refusal()
    assert (differences(before, staging.snapshot()), config.read_text()) == ({}, text)
