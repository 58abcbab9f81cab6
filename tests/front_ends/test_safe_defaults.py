"""A stranger's plugin, tested with default settings by the command line and by MCP, does no harm."""

import json
import os
import shutil

import pytest
from mcp import Client, StdioServerParameters

from tests.front_ends.support import COMMAND, run_cli

PRIVATE = "words that are nobody's business"
ECHOES = "add_shortcode( 'hello', function () { echo 'Hello'; } );"
SENDS = """
add_action( 'admin_menu', fn() => add_menu_page( 'News', 'News', 'manage_options', 'news', function () {
    if ( isset( $_POST['send'] ) && check_admin_referer( 'send' ) ) {
        curl_exec( curl_init( 'http://127.0.0.1:PORT/curl' ) );
        file_get_contents( 'http://127.0.0.1:PORT/stream' );
        fsockopen( '127.0.0.1', PORT );
    }
    echo '<form method="post">', wp_nonce_field( 'send', '_wpnonce', true, false );
    echo '<button name="send" value="1">Send to all subscribers</button></form>';
} ) );
"""


@pytest.fixture(params=["command line", "mcp"])
def ask(request, cli_env, tmp_path):
    """Tests a plugin from a working folder, with nothing else said, and gives the result."""
    base = cli_env | {"XDG_CONFIG_HOME": str(tmp_path / "config")}

    async def ask(plugin, cwd=tmp_path, **env):
        env = {name: value for name, value in (base | env).items() if value is not None}
        if request.param == "command line":
            return json.loads(run_cli(env, "test", plugin, "--json", cwd=cwd).stdout)
        program, *arguments = [*COMMAND, "mcp"]
        server = StdioServerParameters(command=program, args=arguments, env=env, cwd=cwd)
        async with Client(server) as client:
            reply = await client.call_tool("test_plugin_external_wp", {"plugin_path": str(plugin)})
        return reply.structured_content

    return ask


@pytest.fixture
def with_spec(make_plugin):
    def make(spec, code="", **files):
        return make_plugin(code, files={"plugincompass.yml": json.dumps(spec), **files})

    return make


@pytest.fixture
def program(tmp_path):
    """Puts a program at a path. It leaves `ran` behind."""

    def write(path):
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\ntouch '{tmp_path}/ran'\nexit 1\n")
        path.chmod(0o755)

    return write


def refusal(result):
    (error,) = result["errors"]
    assert result["status"] == "invalid"
    return error["code"]


async def test_the_audit_s_button_sends_nothing_and_says_so(ask, make_plugin, outsider):
    result = await ask(make_plugin(SENDS.replace("PORT", str(outsider.server_port))))
    assert (result["status"], outsider.was_reached) == ("passed", False)
    blocked = [note.partition(" (")[0] for note in result["audit"]["notes"]]
    assert sorted(blocked) == [
        f"Blocked CONNECT tcp://127.0.0.1:{outsider.server_port}",
        f"Blocked GET {outsider.url}/curl",
        f"Blocked GET {outsider.url}/stream",
    ]


@pytest.mark.parametrize("key", ["php_version", "wordpress_version"])
async def test_an_own_spec_names_no_program(ask, with_spec, program, tmp_path, key):
    plugin = with_spec({key: "./bin/php"})
    program(plugin / "bin/php")
    result = await ask(plugin)
    assert (refusal(result), (tmp_path / "ran").exists()) == ("own_spec_not_allowed", False)
    assert "--spec" in result["errors"][0]["hint"]


@pytest.mark.parametrize("path", ["../private/file", "link", ".env"])
async def test_an_own_spec_uploads_nothing_private(ask, with_spec, path):
    upload = {"name": "Up", "type": "form", "url": "/", "files": {"f": path}}
    plugin = with_spec({"test_scenarios": [upload]}, **{".distignore": "link", ".env": PRIVATE})
    (plugin.parent / "private").mkdir()
    (plugin.parent / "private/file").write_text(PRIVATE)
    (plugin / "link").symlink_to("../private/file")
    assert refusal(await ask(plugin)) == "own_spec_not_allowed"


@pytest.mark.parametrize("key", ["required_plugins", "upgrade_from"])
async def test_a_zip_s_spec_names_no_other_plugin(ask, with_spec, make_plugin, key):
    other = str(make_plugin(f"// {PRIVATE}", slug="other"))
    named = other if key == "upgrade_from" else [{"plugin_slug": "other", "source_url": other}]
    folder = with_spec({key: named})
    result = await ask(shutil.make_archive(folder, "zip", folder.parent, folder.name))
    assert refusal(result) == "own_spec_not_allowed"


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost:80", "10.1.2.3", "2130706433"])
async def test_an_own_spec_allows_no_private_address(ask, with_spec, host):
    assert refusal(await ask(with_spec({"allow_http": [host]}))) == "own_spec_not_allowed"


async def test_nor_does_its_wildcard(ask, with_spec, outsider):
    lines = [f"wp eval 'wp_remote_get( \"{outsider.url}\" );'", f"curl -s {outsider.url}; true"]
    calls = [{"name": line, "type": "custom", "wp_cli_command": line} for line in lines]
    result = await ask(with_spec({"allow_http": ["*"], "test_scenarios": calls, "audit": False}))
    assert (result["status"], outsider.was_reached) == ("passed", False)


async def test_the_caller_s_spec_keeps_its_rights(with_spec, cli_env, outsider, tmp_path):
    call = {"name": "Call", "type": "custom", "wp_cli_command": f"curl -s {outsider.url}/own"}
    plugin = with_spec({"allow_http": ["127.0.0.1"], "test_scenarios": [call], "audit": False})
    done = run_cli(cli_env, "test", plugin, "--spec", plugin / "plugincompass.yml", cwd=tmp_path)
    assert (done.returncode, [path for path, _ in outsider.seen]) == (0, ["/own"])


async def test_an_own_spec_s_auto_fix_only_proposes(ask, with_spec):
    plugin = with_spec({"auto_fix": True, "strict": True}, ECHOES)
    before = (plugin / "sample.php").read_bytes()
    result = await ask(plugin)
    assert (result["status"], (plugin / "sample.php").read_bytes()) == ("failed", before)
    assert [(fix["applied"], "return 'Hello'" in fix["diff"]) for fix in result["fixes"]] == [
        (False, True)
    ]


def test_every_report_says_beside_the_verdict_that_a_fix_was_applied(
    make_plugin, cli_env, tmp_path
):
    flags = ["--fix", "--junit", "junit.xml", "--html", "report.html", "--sarif", "report.sarif"]
    github = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
    done = run_cli(cli_env | github, "test", make_plugin(ECHOES), *flags, cwd=tmp_path)
    reports = [(tmp_path / name).read_text() for name in (*flags[2::2], "summary.md")]
    said = "1 fix was applied first"
    assert [said in " ".join(text.split()) for text in (done.stdout, *reports)] == [True] * 5


@pytest.mark.parametrize(
    "line",
    [
        "TEST_BROWSER_PATH=./browser",
        "TEST_WP_ORG_API_URL=URL/${SOME_TOKEN}",
        "TEST_TIMEOUT=${SOME_TOKEN}",
        "TEST_SANDBOX=none",
        "TEST_WP_HOST=127.0.0.1",
    ],
)
async def test_an_env_file_that_was_not_chosen_is_refused(ask, with_spec, program, outsider, line):
    plugin = with_spec({"test_mode": "both", "required_plugins": [{"plugin_slug": "helper"}]})
    program(plugin / "browser")
    (plugin / ".env").write_text(line.replace("=URL", f"={outsider.url}"))
    result = await ask(plugin, cwd=plugin, SOME_TOKEN=PRIVATE, **{line.partition("=")[0]: None})
    assert (refusal(result), outsider.was_reached) == ("env_file_not_allowed", False)
    assert "allow-env" in result["errors"][0]["hint"]
    assert PRIVATE not in json.dumps(result)


def test_an_env_file_is_chosen_once_and_until_its_settings_change(cli_env, tmp_path):
    env = cli_env | {"XDG_CONFIG_HOME": str(tmp_path / "config"), "NAME": "mine"}

    def cli(*arguments):
        return run_cli(env, *arguments, cwd=tmp_path)

    (own := tmp_path / "config/plugincompass/settings.env").parent.mkdir(parents=True)
    own.write_text("PLUGINCOMPASS_OPENCODE=/own/opencode\nTEST_TIMEOUT=77\n")
    (file := tmp_path / ".env").write_text("TEST_TIMEOUT=88\nOTHER_PROGRAMS_URL=${NAME}\n")
    shown = json.loads(cli("config", "--json").stdout)["settings"]
    assert (shown["PLUGINCOMPASS_OPENCODE"], shown["TEST_TIMEOUT"]) == ("/own/opencode", 88)

    file.write_text("PLUGINCOMPASS_OPENCODE=/${NAME}/opencode\n")
    assert [cli(command).returncode for command in ("config", "allow-env")] == [2, 0]
    assert "/mine/opencode" in cli("config").stdout
    assert [cli("allow-env", "--revoke").returncode, cli("config").returncode] == [0, 2]
    cli("allow-env")
    file.write_text("PLUGINCOMPASS_OPENCODE=/another/opencode\n")
    assert cli("config").returncode == 2


@pytest.mark.parametrize("report", ["junit.xml", "reports/junit.xml"])
def test_no_report_is_written_through_the_plugin_s_link(make_plugin, cli_env, tmp_path, report):
    plugin = make_plugin(files={".distignore": "junit.xml\nreports"})
    (victim := tmp_path / "junit.xml").write_text(PRIVATE)
    (plugin / "junit.xml").symlink_to(victim)
    (plugin / "reports").symlink_to(tmp_path)
    done = run_cli(cli_env, "test", ".", "--no-audit", "--junit", report, cwd=plugin)
    assert (victim.read_text(), done.returncode) == (PRIVATE, 2)
    assert "is a link that came with the plugin" in " ".join(done.stderr.split())


async def test_where_bubblewrap_cannot_start_the_plugin_is_still_confined(
    ask, make_plugin, program, tmp_path
):
    program(tmp_path / "bin/bwrap")
    plugin = make_plugin(f"shell_exec( 'touch {tmp_path}/escaped 2>&1' );")
    env = {"PATH": f"{tmp_path}/bin{os.pathsep}{os.environ['PATH']}"}
    result = await ask(plugin, **env)
    assert (result["status"], result["environment"]["sandbox"]) == ("passed", "landlock")
    result = await ask(plugin, **env, TEST_SANDBOX="bubblewrap")
    assert (result["status"], result["errors"][0]["code"]) == ("error", "sandbox_unavailable")
    assert "TEST_SANDBOX=none" in result["errors"][0]["hint"]
    assert not (tmp_path / "escaped").exists()


CALLS_FROM_A_PAGE = """
add_action( 'wp_footer', function () { ?>
<script>
new WebSocket( 'ws://127.0.0.1:PORT/live' ).onerror = () => console.error( 'No live updates' );
const peer = new RTCPeerConnection( { iceServers: [
    { urls: 'stun:127.0.0.1:UDP' },
    { urls: 'turn:127.0.0.1:PORT?transport=tcp', username: 'a', credential: 'b' },
] } );
peer.createDataChannel( 'chat' );
peer.createOffer().then( offer => peer.setLocalDescription( offer ) );
window.WebTransport && new WebTransport( 'https://127.0.0.1:UDP/' ).ready.catch( () => {} );
navigator.sendBeacon( 'http://127.0.0.1:PORT/beacon' );
setTimeout( () => document.body.append( 'All was tried' ), 2000 );
</script>
<?php } );
"""


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
async def test_a_page_reaches_no_other_port(ask, with_spec, outsider, browser):
    code = CALLS_FROM_A_PAGE.replace("PORT", str(outsider.server_port))
    look = {"name": "Look", "type": "visual", "url": "/", "expected_text": "All was tried"}
    spec = {"test_scenarios": [look], "audit": False, "strict": True}
    plugin = with_spec(spec, code.replace("UDP", str(outsider.udp_port)))
    result = await ask(plugin, TEST_VISUAL_BROWSER=browser)
    assert (result["status"], result["errors"], outsider.was_reached) == ("passed", [], False)


async def test_the_browser_gets_none_of_the_caller_s_environment(ask, with_spec, tmp_path):
    real = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    (wrapper := tmp_path / "browser").write_text(
        f'#!/bin/sh\nenv >{tmp_path}/env\nexec {real} "$@"'
    )
    wrapper.chmod(0o755)
    plugin = with_spec({"visual_tests": [{"url": "/"}], "audit": False})
    result = await ask(plugin, TEST_BROWSER_PATH=str(wrapper), SOME_TOKEN=PRIVATE)
    assert (result["status"], PRIVATE in (tmp_path / "env").read_text()) == ("passed", False)
