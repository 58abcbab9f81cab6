"""Answers as they arrive, and the page around them, with the real OpenCode in a real browser."""

import threading

import pytest
from playwright.async_api import expect

from tests.web import login_story
from tests.web.model import TEST_TOOL, Model, Stream, say
from tests.web.pages import browsing
from tests.web.server import offline_opencode, serving
from tests.web.test_builder import answered, new_project, send
from tests.web.test_builder_projects import WORKING, assert_usable, button, write_plugin

pytestmark = pytest.mark.server

MARKED_UP = """> Mind the gap

| Role | May do this, and a good deal more than that |
|---|--:|
| Member | Log in |
"""


@pytest.fixture
def model():
    with Model() as scripted:
        yield scripted


@pytest.fixture
def env(model, cli_env, tmp_path):
    return cli_env | offline_opencode(tmp_path / "user", model.opencode_config())


async def test_an_answer_streams_and_says_when_it_is_not_whole(model, env, tmp_path):
    go_on, never = threading.Event(), threading.Event()
    with serving(env, tmp_path) as server:
        async with new_project(server) as page:
            answer, notice = page.locator(".answer").last, page.locator(".notice").last
            model.script = [Stream(["First ", "words", go_on, f".\n\n{MARKED_UP}"])]
            await send(page, "Begin")
            await expect(answer).to_have_text("First words")
            go_on.set()
            await answered(page, "Log in")
            await expect(page.locator(".answer")).to_have_count(1)
            await expect(answer.locator("blockquote")).to_have_text("Mind the gap")
            await expect(answer.locator("td").last).to_have_css("text-align", "-webkit-right")
            await assert_usable(page, "answer")

            model.script = [Stream(["Half a ", "thought", never])]
            await send(page, "Go on")
            await expect(answer).to_have_text("Half a thought")
            await button(page, "Stop").click()
            await expect(notice).to_have_text("Stopped.")
            await expect(answer).to_have_text("Half a thought")
            (record,) = tmp_path.glob("home/state/projects/*/project.json")
            assert "Half a thought" in record.read_text()

            for script, said in (
                ([Stream(["Broken"], None)] * 30, "broke off 3 times in a row"),
                ([Stream(["Too long"], "length")], "cut at the model's limit"),
                ([Stream([])], "answer was empty"),
            ):
                model.script = list(script)
                await send(page, "Again")
                await expect(notice).to_contain_text(said)
                await expect(notice).to_contain_text("What to do")
                await expect(button(page, "Send")).to_be_visible()
                assert len(script) - len(model.script) < 10

            model.script = [Stream(["Last words", never])]
            await send(page, "Once more")
            await expect(answer).to_have_text("Last words")
            await page.goto("about:blank")
            server.process.kill()
    never.set()
    with serving(env, tmp_path) as server:
        async with browsing() as page:
            await page.goto(f"{server.url}/projects/{record.parent.name}?token={server.token}")
            await expect(page.locator(".notice").last).to_contain_text(
                "in the middle of this answer"
            )


async def test_a_narrower_test_does_not_earn_a_pass_and_its_site_is_shared(model, env, tmp_path):
    wrong = {"name": "Greets", "type": "endpoint", "url": "/", "expected_text": "Howdy, stranger"}
    asked = {"plugin_path": "member-login", "audit": False, "test_scenarios": [wrong]}
    model.script = [say("", TEST_TOOL, **asked), say("It fails.")]
    with serving(env, tmp_path) as server:
        async with new_project(server) as page:
            spec = write_plugin(tmp_path).with_name("plugincompass.yml")
            spec.write_text("audit: false")
            state, cards = page.locator(".plugin .badge"), page.locator(".test")
            await page.get_by_label("External WP CLI testing").check()
            await send(page, "Test it")
            await answered(page, "It fails.")
            await button(page, "Test now").click()
            await expect(cards.nth(1).locator(".status")).to_have_text("Passed")
            await expect(state).to_have_text("These files failed")
            await expect(page.locator(".plugin")).to_contain_text("Greets")
            await assert_usable(page, "standing")
            spec.write_text("audit: false\nstrict: true")
            await expect(state).to_have_text("These files are not tested")

            tabs = []
            for _ in range(2):
                async with page.context.expect_page() as opened:
                    await button(cards.last, "Open the site").click()
                tabs.append(await opened.value)
                await tabs[-1].wait_for_url("**/wp-admin/")
            assert (await tabs[0].reload()).status == 200
            await page.bring_to_front()
            await button(cards.last, "Close the site").click()
            await expect(button(page, "Close the site")).to_have_count(0)
            assert not any(site["running"] for site in server.client.get("/api/sites").json())


async def test_the_page_follows_the_files_and_each_tab_keeps_its_draft(model, env, tmp_path):
    with serving(env, tmp_path) as server:
        async with new_project(server, expects_refusals=True) as page:
            main = write_plugin(tmp_path)
            for folder in ("node_modules", "assets/vendor/deep"):
                (deep := main.parents[1] / folder).mkdir(parents=True)
                for number in range(600):
                    (deep / f"{number}.js").touch()
            await expect(page.locator("#files")).to_contain_text("Only the 500")
            await expect(page.locator("#files")).not_to_contain_text("node_modules")
            await expect(button(page, "Test now")).to_be_visible()

            main.write_text(WORKING.replace("Plugin Name:", "Plugin-Name:"))
            await expect(page.locator("#plugins")).to_contain_text("has a Plugin Name header")
            await expect(page.locator("#plugins")).not_to_contain_text(str(tmp_path))
            await assert_usable(page, "broken-header")
            main.write_text(WORKING)
            await expect(page.locator("#plugins .warning.card")).to_have_count(0)

            other = await page.context.new_page()
            await other.goto(page.url)
            for tab, draft in ((page, "Mine"), (other, "Yours")):
                await tab.get_by_label("Message").fill(draft)
            for tab, draft in ((page, "Mine"), (other, "Yours")):
                await tab.reload()
                await expect(tab.get_by_label("Message")).to_have_value(draft)

            model.script = [Stream([go_on := threading.Event(), "Done."])]
            await send(other, "Work")
            await expect(button(other, "Stop")).to_be_visible()
            await page.evaluate("document.getElementById('composer').requestSubmit()")
            await expect(page.locator("#trouble")).to_contain_text("still answering")
            go_on.set()
            await expect(page.locator("#trouble")).to_be_hidden()

            await page.set_viewport_size({"width": 360, "height": 740})
            assert (await page.locator("#scroller").bounding_box())["height"] > 0.6 * 740
            await button(page, "Projects and files").click()
            await page.get_by_role("link", name=login_story.FILE).click()
            await expect(page.locator(".listing")).to_contain_text("Plugin Name")
            main.write_text(f"{WORKING}\n// A later thought")
            await expect(page.locator(".listing")).to_contain_text("A later thought")
