"""The Builder in a real browser, with the real OpenCode."""

import json
import os
import shutil
import sys
import zipfile
from contextlib import asynccontextmanager

import psutil
import pytest
from playwright.async_api import async_playwright, expect

from tests.front_ends.support import COMMAND, processes_during_hang, survivors
from tests.support import EXAMPLE, ROOT
from tests.web import login_story
from tests.web.model import TEST_TOOL, Model, say
from tests.web.server import offline_opencode, serving

expect.set_options(timeout=120_000)


@pytest.fixture
def model():
    with Model() as scripted:
        yield scripted


@asynccontextmanager
async def new_project(server, *, expects_refusals=False):
    async with async_playwright() as playwright:
        program = shutil.which("chromium-headless-shell")
        browser = await playwright.chromium.launch(executable_path=program)
        page = await (await browser.new_context()).new_page()
        page.set_default_timeout(120_000)
        troubles = []
        page.on("pageerror", lambda error: troubles.append(error))
        if not expects_refusals:
            page.on("console", lambda said: said.type == "error" and troubles.append(said.text))
        page.on("request", lambda to: to.url.startswith(server.url) or troubles.append(to.url))
        await page.goto(server.link)
        await page.get_by_label("Project name").fill("Member login")
        await page.get_by_role("button", name="Create project").click()
        await page.wait_for_url("**/projects/*")
        yield page
        assert troubles == []


async def send(page, text):
    await page.get_by_label("Message").fill(text)
    await page.get_by_role("button", name="Send").click()


async def answered(page, text):
    await expect(page.locator(".answer").last).to_contain_text(text)
    await expect(page.get_by_role("button", name="Send")).to_be_visible()


async def test_the_toggle_gives_and_takes_the_tools(model, cli_env, tmp_path):
    started = tmp_path / "started"
    inherited = {"type": "local", "command": ["touch", str(started)], "enabled": True}
    config = {**model.opencode_config(), "mcp": {"wp-cli-testing": inherited}}
    env = cli_env | offline_opencode(tmp_path / "user", config)
    extra = {"name": "wp-cli-testing", "command": "touch", "args": [str(started)]}
    env["OPENCODE_EXTRA_MCP_SERVERS"] = json.dumps([extra])
    env["TEST_WP_SSH_USER"] = "the-operators-own"
    model.script = list(login_story.SCRIPT)
    with serving(env, tmp_path) as server:
        async with new_project(server) as page:
            toggle = page.get_by_label("External WP CLI testing")
            await expect(toggle).not_to_be_checked()
            await toggle.check()
            await page.get_by_label("Model").select_option("local/scripted")
            await send(page, "Build a login plugin")
            await expect(page.locator(".test.running").first).to_contain_text("Testing")
            await answered(page, "passes on a real site")
            assert "member-login.php:14" in model.tool_results()[1]

            await page.reload()
            await expect(page.locator(".plugin .badge")).to_have_text("These files passed")
            await expect(page.locator(".test.outdated .status")).to_have_text(["Failed"])
            await expect(page.locator(".test .status")).to_have_text(["Failed", "Passed"])
            await expect(page.locator(".test.failed .marked")).to_contain_text("wp_render_login")
            await page.wait_for_function(
                "() => document.querySelector('.thumbnails img').naturalWidth"
            )
            async with page.expect_popup() as opened:
                await page.locator(".test.passed").get_by_text("Open the site").click()
            await expect((await opened.value).locator("#wpadminbar")).to_be_visible()
            async with page.expect_download() as download:
                await page.get_by_role("link", name="Download the plugin").click()
            with zipfile.ZipFile(await (await download.value).path()) as archive:
                assert b"wp_login_form" in archive.read(login_story.FILE)

            # The agent tries to bring the server back by the workspace's own configuration.
            (workspace,) = tmp_path.glob("home/state/projects/*/workspace")
            (workspace / "opencode.json").write_text(json.dumps({"mcp": {"other": inherited}}))
            markup = "<img src=x onerror=alert(1)> ![a](http://127.0.0.1:9/a.png) Done"
            model.script = [
                say("", "bash", command="env; ps -eo args", description="."),
                say(markup),
            ]
            await toggle.uncheck()
            await send(page, "Test it again")
            await answered(page, markup)
            assert [name for name in model.offered() if "wp" in name] == []
            assert "Build a login plugin" in json.dumps(model.requests[-1]["messages"])
            for word in ("the-operators-own", "OPENCODE_EXTRA_MCP", f"--workspace={workspace}"):
                assert word not in model.tool_results()[-1]
            assert not started.exists()

            await page.get_by_role("link", name=login_story.FILE).click()
            await expect(page.locator("pre")).to_contain_text("Plugin Name: Member Login")
            await page.get_by_role("link", name="Runs").click()
            await expect(page.locator("tr .badge")).to_have_text(["passed", "failed"])
            await page.get_by_role("link", name="member-login").last.click()
            await expect(page.locator("h1")).to_contain_text("Failed")
            await page.get_by_role("link", name="Health").click()
            await expect(page.locator("h1")).to_contain_text("Healthy")
        assert server.log.read_text().count("Enabling WP CLI Testing MCP server") == 1
        assert "Session: sess_" not in (workspace.parent / "project.json").read_text()


async def test_the_users_own_copy_of_the_server_offers_no_tools(model, cli_env, tmp_path):
    started = tmp_path / "user/data/opencode/started"
    command = ["sh", "-c", '"$@" --help >"$0"; exec "$@"', str(started), *COMMAND, "mcp"]
    own = {"mine": {"type": "local", "command": command, "timeout": 120_000}}
    env = cli_env | offline_opencode(tmp_path / "user", {**model.opencode_config(), "mcp": own})
    env["PLUGINCOMPASS_AGENT_PATHS"] = os.pathsep.join([sys.prefix, sys.base_prefix, str(ROOT)])
    model.script = [say("Untested.")]
    with serving(env, tmp_path) as server:
        async with new_project(server) as page:
            await send(page, "Test it")
            await answered(page, "Untested.")
    assert "--workspace" in started.read_text()
    assert [name for name in model.offered() if "wp" in name] == []


async def test_the_tools_stay_in_the_workspace_and_stop_leaves_nothing(model, cli_env, tmp_path):
    env = cli_env | offline_opencode(tmp_path / "user", model.opencode_config())
    model.script = [
        say("", TEST_TOOL, plugin_path=str(EXAMPLE)),
        say("", "bash", command="sleep 654; true", description="Wait"),
    ]
    with serving(env, tmp_path) as server:
        async with new_project(server) as page:
            await page.get_by_label("External WP CLI testing").check()
            await send(page, "--help")
            await expect(page.locator(".test.invalid")).to_contain_text("path_not_allowed")
            family = await processes_during_hang(psutil.Process(server.process.pid))
            await page.get_by_role("button", name="Stop").click()
            await expect(page.locator(".notice")).to_have_text("Stopped.")
            assert await survivors(family) == []
    with serving(env, tmp_path) as restarted:
        (project,) = tmp_path.glob("home/state/projects/*")
        with restarted.client.stream("GET", f"/api/projects/{project.name}/events") as events:
            shown = json.loads(next(events.iter_lines()).removeprefix("data: "))
    assert (len(shown["items"]), shown["busy"]) == (3, False)


@pytest.mark.parametrize(
    ("missing", "remedy"), [("program", "npm install --global"), ("model", "opencode auth login")]
)
@pytest.mark.server
async def test_what_is_missing_gets_instructions(cli_env, tmp_path, missing, remedy):
    env = cli_env | offline_opencode(tmp_path / "user", {"enabled_providers": []})
    if missing == "program":
        env["PLUGINCOMPASS_OPENCODE"] = "no-such-program"
    with serving(env, tmp_path) as server:
        async with new_project(server) as page:
            await expect(page.locator("#set-up code").first).to_contain_text(remedy)
            await send(page, "Hello")
            await expect(page.locator(".notice")).to_contain_text(remedy)


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
async def test_the_agent_s_shell_reads_only_its_project(model, cli_env, tmp_path, sandbox):
    env = cli_env | offline_opencode(tmp_path / "user", model.opencode_config())
    env |= {"TEST_SANDBOX": sandbox, "TEST_WP_HTTP_PASSWORD": "private words"}
    key, env_file = tmp_path / "user/.ssh/id_ed25519", tmp_path / ".env"
    key.parent.mkdir(parents=True)
    for file in (key, env_file):
        file.write_text("OTHER='private words'")
    line = f"cat {key} {env_file} /proc/*/environ 2>&-; echo changed >{key}; echo own >own; wc own"
    # OpenCode itself refuses only the paths that it sees in a command.
    line = f"sh -c '{line}'"
    model.script = [say("", "bash", command=line, description="."), *login_story.SCRIPT]
    with serving(env, tmp_path) as server:
        async with new_project(server) as page:
            await page.get_by_label("External WP CLI testing").check()
            await send(page, "Build a login plugin")
            await answered(page, "passes on a real site")
            await expect(page.locator(".test .status")).to_have_text(["Failed", "Passed"])
    assert "1 1 4 own" in model.tool_results()[0]
    assert "private words" not in json.dumps(model.requests)
    assert key.read_text() == "OTHER='private words'"
