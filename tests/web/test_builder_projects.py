"""Daily work on a project, in a real browser."""

import io
import json
import os
import shutil
import zipfile
from pathlib import Path

import pytest
from PIL import Image
from playwright.async_api import expect

from plugincompass.checks.browser.axe import axe_source
from tests.support import home_cache
from tests.web import login_story
from tests.web.model import TEST_TOOL, Model, say
from tests.web.server import offline_opencode, serving
from tests.web.test_builder import answered, new_project, send

SERIOUS_FAULTS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(({impact}) => impact === "serious" || impact === "critical")
    .map(({id, nodes}) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)"""
WORKING = login_story.PLUGIN.replace("wp_render_login_form", "wp_login_form")


async def assert_usable(page, name, *in_sight):
    """Set PAGE_PICTURES to a folder to see each page."""
    await page.evaluate(await axe_source(home_cache))
    for width in (360, 1200):
        await page.set_viewport_size({"width": width, "height": 740})
        if folder := os.environ.get("PAGE_PICTURES"):
            await page.screenshot(path=Path(folder, f"{name}-{width}.png"))
        assert await page.locator(".builder > main").evaluate(
            "(main) => main.scrollWidth <= main.clientWidth && main.clientWidth <= innerWidth"
        )
        for part in in_sight:
            await expect(part).to_be_in_viewport(ratio=0.95)
        assert await page.evaluate(SERIOUS_FAULTS) == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def write_plugin(folder):
    (workspace,) = folder.glob("home/state/projects/*/workspace")
    file = workspace / login_story.FILE
    file.parent.mkdir()
    file.write_text(WORKING)
    return file


@pytest.mark.server
async def test_the_page_says_whether_these_files_were_tested(cli_env, tmp_path):
    visual = {"name": "Home", "url": "/", "actions": [{"action": "screenshot", "name": "Home"}]}
    with Model() as model:
        env = cli_env | offline_opencode(tmp_path / "user", model.opencode_config())
        asked = {"plugin_path": "member-login", "test_mode": "both", "visual_tests": [visual]}
        model.script = [say("", TEST_TOOL, audit=False, **asked), say("It passes.")]
        with serving(env, tmp_path) as server:
            async with new_project(server) as page:
                file = write_plugin(tmp_path)
                # The byte order mark gets a fix, so the verdict is about files that changed.
                file.write_text(f"\ufeff{WORKING}")
                state, cards = page.locator(".plugin .badge"), page.locator(".test")
                await expect(state).to_have_text("These files are not tested")
                await page.get_by_label("External WP CLI testing").check()
                await page.get_by_label("Model").select_option("local/seeing")
                await send(page, "Test it")
                await answered(page, "It passes.")
                assert "data:image/jpeg;base64," in json.dumps(model.requests[-1]["messages"])
                assert file.read_text() == WORKING
                await expect(state).to_have_text("These files passed")
                await expect(cards.get_by_text("changed since")).to_be_hidden()
                await expect(button(page, "Open the site")).to_be_visible()

                file.write_text(f"{WORKING}\nno_such_function();")
                await expect(state).to_have_text("These files are not tested")
                await expect(cards.get_by_text("have changed since this test")).to_be_visible()
                download = page.get_by_role("link", name="Download the plugin")
                await assert_usable(page, "card", page.locator("h1"), download)
                await expect(page.get_by_role("link", name=login_story.FILE)).to_be_in_viewport()

                await button(page, "Test now").press("Enter")
                await expect(state).to_have_text("These files failed")
                await expect(button(page, "Test now")).to_be_focused()
                await expect(cards.last).to_contain_text("no_such_function")

                file.write_text(f"{WORKING}\nwhile ( true ) {{}}")
                await expect(button(page, "Send")).to_be_visible()
                await button(page, "Test now").click()
                await expect(cards).to_have_count(3)
                await button(page, "Stop").click()
                await expect(cards.last).to_contain_text("was stopped before it had a verdict")
                await expect(cards.last.get_by_role("link", name="Report")).to_be_visible()
                file.write_text(WORKING)
                await expect(state).to_have_text("These files passed")

                for site in server.client.get("/api/sites").json():
                    server.client.delete(f"/api/sites/{site['id']}").raise_for_status()
                await page.reload()
                await expect(cards.first.get_by_text("The site is gone")).to_be_visible()
                await expect(button(page, "Open the site")).to_have_count(0)


@pytest.mark.server
async def test_a_card_says_what_changed_since_the_last_pass(cli_env, tmp_path):
    code = "<?php\n/* Plugin Name: Price */\nadd_shortcode( 'price', fn() => '<b>Only 2500</b>' );"
    with Model() as model:
        env = cli_env | offline_opencode(tmp_path / "user", model.opencode_config())
        model.script = [say("", TEST_TOOL, plugin_path="member-login"), say("It passes.")]
        with serving(env, tmp_path) as server:
            async with new_project(server) as page:
                (file := write_plugin(tmp_path)).write_text(code)
                await page.get_by_label("External WP CLI testing").check()
                await send(page, "Test it")
                await answered(page, "It passes.")
                file.write_text(code.replace("2500", "25"))
                await expect(page.locator(".plugin .badge")).to_have_text(
                    "These files are not tested"
                )
                await button(page, "Test now").click()
                card = page.locator(".test").nth(1)
                await expect(card).to_contain_text("since the last pass")
                await expect(card.locator(".status")).to_have_text("Passed")
                await expect(card.locator(".removed")).to_have_text("- Only 2500")
                await expect(card.locator(".added")).to_have_text("+ Only 25")
                await assert_usable(page, "changes")


@pytest.mark.server
async def test_a_project_from_its_first_name_to_its_deletion(cli_env, tmp_path):
    with serving(cli_env | {"PLUGINCOMPASS_OPENCODE": "no-such-program"}, tmp_path) as server:
        async with new_project(server, expects_refusals=True) as page:
            file = write_plugin(tmp_path)
            await files_keep_the_draft(page, file.parent)
            await many_tabs_and_a_silent_server(page)
            await renaming(page)

            await button(page, "Delete").click()
            await expect(page.get_by_role("dialog")).to_contain_text(
                "conversation and all its files"
            )
            await assert_usable(page, "deleting")
            await button(page, "Cancel").click()
            await expect(button(page, "Delete")).to_be_focused()
            assert file.exists()
            await button(page, "Delete").click()
            await button(page, "Delete project").click()
            await page.wait_for_url(f"{server.url}/")
            projects = tmp_path / "home/state/projects"
            assert list(projects.iterdir()) == []

            await assert_usable(page, "start")
            await page.get_by_label("Project name").fill("  ")
            await button(page, "Create project").click()
            await expect(page.locator("#trouble")).to_contain_text("Give the project a name")
            await page.get_by_label("Project name").fill("Once")
            await button(page, "Create project").evaluate("(b) => { b.click(); b.click(); }")
            await page.wait_for_url("**/projects/*")
            (project,) = projects.iterdir()

            shutil.rmtree(project / "workspace")
            await expect(page.locator("#plugins")).to_contain_text("files are gone")
            await send(page, "Start again")
            await expect(page.locator(".notice").first).to_contain_text("starts with none")
            await expect(button(page, "Send")).to_be_visible()
            shutil.rmtree(project)
            await expect(page.locator("#offline")).to_contain_text("This project is gone")
            url = f"/api/projects/{project.name}/messages"
            assert server.client.post(url, json={"content": "Hello"}).status_code == 404
            assert project.name not in server.client.get("/").text


async def files_keep_the_draft(page, plugin):
    Image.new("RGB", (40, 30), "teal").save(plugin / "logo.png")
    (plugin / "de.mo").write_bytes(b"\xde\x12\x04\x95\0\0")
    await page.get_by_label("External WP CLI testing").check()
    await page.get_by_label("Message").fill("Half a thought")
    await page.get_by_role("link", name="logo.png").click()
    await expect(page.locator(".listing img")).to_have_js_property("naturalWidth", 40)
    await page.get_by_role("link", name="de.mo").click()
    await expect(page.locator(".listing")).to_contain_text("is not text")
    await page.get_by_role("link", name=login_story.FILE).click()
    await expect(page.locator("#files [aria-current]")).to_have_text(login_story.FILE)
    await assert_usable(page, "file")
    await page.get_by_role("link", name="Back to the conversation").click()
    await page.wait_for_selector("#composer")
    await page.reload()
    await expect(page.get_by_label("External WP CLI testing")).to_be_checked()
    await expect(page.get_by_label("Message")).to_have_value("Half a thought")


async def many_tabs_and_a_silent_server(page):
    tabs = [await page.context.new_page() for _ in range(7)]
    for tab in tabs:
        await tab.goto(page.url)
        await expect(tab.locator("#set-up")).to_be_visible()
    for tab in tabs:
        await tab.close()

    async def as_busy(route):
        await route.fulfill(json={**await (await route.fetch()).json(), "busy": True})

    await page.route("**/changes?*", as_busy)
    await expect(page.locator("#working")).to_be_visible()
    await page.route("**/changes?*", lambda route: route.abort())
    await expect(page.locator("#offline")).to_contain_text("does not answer")
    await expect(page.locator("#working")).to_be_hidden()
    await page.unroute_all()
    await expect(page.locator("#offline")).to_be_hidden()


async def renaming(page):
    await button(page, "Rename").press("Enter")
    await page.keyboard.type("<Guests>")
    await assert_usable(page, "renaming")
    await page.keyboard.press("Enter")
    await expect(page.locator("h1")).to_have_text("<Guests>")
    await expect(page.get_by_role("link", name="<Guests>")).to_be_visible()
    await expect(button(page, "Rename")).to_be_focused()


@pytest.mark.server
def test_a_stored_project_through_the_api(cli_env, tmp_path):
    folder = tmp_path / "home/state/projects/0123456789ab"
    (folder / "workspace").mkdir(parents=True)
    write_plugin(tmp_path)
    stop = {"code": "interrupted", "message": "The run was stopped.", "source": "host"}
    results = [{"status": "passed"}, {"status": "error", "errors": [stop]}]
    items = [
        {"kind": "test", "number": number, "result": {"session_id": "sess_1", **result}}
        for number, result in enumerate(results)
    ]
    stored = {"format": 1, "id": folder.name, "name": "Old", "items": items}
    (folder / "project.json").write_text(json.dumps(stored))
    url = f"/api/projects/{folder.name}"
    with serving(cli_env, tmp_path) as server:
        client = server.client
        first = client.get(f"{url}/changes").json()
        assert "may have changed" in first["items"]["0"]
        assert "was stopped before it had a verdict" in first["items"]["1"]
        assert "are not tested" in first["plugins"]
        assert client.get(f"{url}/changes", params={"since": first["cursor"]}).json()["items"] == {}
        assert len(client.get(f"{url}/changes?since=restarted-9").json()["items"]) == 2

        zipped = client.get(f"{url}/zip?folder=member-login").content
        entries = zipfile.ZipFile(io.BytesIO(zipped)).infolist()
        modes = {entry.filename: entry.external_attr >> 16 & 0o777 for entry in entries}
        assert modes == {"member-login/": 0o755, login_story.FILE: 0o644}
        assert client.get(f"/projects/{folder.name}/images/{login_story.FILE}").status_code == 404

        for name in ("", " ", "a\nb", "x" * 81):
            refused = client.patch(url, json={"name": name})
            assert refused.status_code == 422
            assert "name" in refused.json()["detail"][0]["msg"]
        assert client.patch(url, json={"name": " New "}).json()["name"] == "New"
        assert json.loads((folder / "project.json").read_text())["name"] == "New"
        assert [client.delete(url).status_code for _ in range(2)] == [204, 404]
        assert client.patch(url, json={"name": "Back"}).status_code == 404
        assert not folder.exists()
