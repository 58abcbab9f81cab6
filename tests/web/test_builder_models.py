"""A provider that fails, through the real OpenCode."""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.async_api import expect

from plugincompass.builder.model_errors import explain_error, explain_retry
from tests.web.model import HANG, Model, Refusal, say
from tests.web.server import offline_opencode, serving
from tests.web.test_builder import answered, new_project, send

AT_ONCE = {"Retry-After": "0"}


@pytest.mark.server
async def test_each_failure_is_told_and_the_project_goes_on(cli_env, tmp_path):
    with Model() as model:
        env = cli_env | offline_opencode(tmp_path / "user", model.opencode_config())
        with serving(env, tmp_path) as server:
            async with new_project(server) as page:
                await refused_logins_and_faults(page, model)
                await a_limit_and_a_hang(page, model)
                await an_overflow(page, model)
                await a_lost_session(page, model, env, tmp_path)


async def refused_logins_and_faults(page, model):
    failures = page.locator(".notice.warning")
    model.script = [Refusal(401, "Wrong <b>key</b>")]
    await send(page, "Make a guest book")
    await expect(failures).to_contain_text("HTTP 401: Wrong <b>key</b>")
    await expect(failures.locator("code")).to_have_text("opencode auth login")

    model.script = [Refusal(500, "The disks are on fire", AT_ONCE)] * 20
    await send(page, "Again")
    await expect(failures).to_have_count(2)
    await expect(failures.last).to_contain_text("HTTP 500: The disks are on fire")
    await expect(failures.last).to_contain_text("Try again later")
    await expect(failures.last).not_to_contain_text("auth login")
    retries = page.locator(".notice.soft", has_text="The disks are on fire")
    await expect(retries).to_have_count(20 - len(model.script) - 1)


async def a_limit_and_a_hang(page, model):
    stop, last = page.get_by_role("button", name="Stop"), page.locator(".notice").last
    # The retry is never reached, so the notice can only have come at once.
    model.script = [Refusal(429, "Rate limit reached", {"Retry-After": "3600"})]
    await send(page, "Once more")
    await expect(last).to_contain_text("Retry 1 follows in 60 min")
    await expect(last).to_contain_text("raise it at the provider")
    await stop.click()
    await expect(last).to_have_text("Stopped.")

    model.script = [HANG]
    box = page.get_by_label("Message")
    await box.fill("A long message\n" * 60)
    await page.get_by_role("button", name="Send").dblclick(delay=100)
    await expect(page.locator("#activity")).to_have_text("Waiting for the model")
    await expect(page.locator(".said")).to_have_count(4)
    await box.fill("Too early")
    await box.press("Enter")
    await expect(page.locator("#hint")).to_contain_text("not sent yet")
    await stop.press("Enter")
    await expect(page.get_by_text("Stopped.")).to_have_count(2)
    await expect(box).to_be_focused()
    await expect(box).to_have_value("Too early")


async def an_overflow(page, model):
    too_long = Refusal(400, "This model's maximum context length is 8000 tokens")
    model.script = [too_long, say("A summary for the model."), say("Here is the rest.")]
    await page.evaluate("document.getElementById('scroller').scrollTop = 0")
    await send(page, "Go on with `this`")
    await expect(page.locator(".said code")).to_be_in_viewport()
    await expect(page.get_by_label("Message")).to_be_focused()
    await answered(page, "Here is the rest.")
    await expect(page.locator(".answer")).to_have_count(1)
    await expect(page.locator(".notice").last).to_contain_text("summarising")
    await expect(page.locator(".notice.warning")).to_have_count(2)


async def a_lost_session(page, model, env, folder):
    (record,) = folder.glob("home/state/projects/*/project.json")
    (record.parent / "workspace/notes.txt").write_text("Still here")
    lost = json.loads(record.read_text())["session"]
    deleting = [env["PLUGINCOMPASS_OPENCODE"], "session", "delete", lost]
    # With a state folder of its own, the lock that it leaves delays nothing.
    env = env | {"XDG_STATE_HOME": str(folder / "other-state")}
    subprocess.run(deleting, env=env, cwd=record.parent / "workspace", check=True, timeout=120)
    model.script = [say("", "read", filePath="notes.txt"), say("I am back.")]
    await send(page, "Are you there?")
    await answered(page, "I am back.")
    await expect(page.locator(".notice").last).to_contain_text("on the same files")
    assert "Still here" in model.tool_results()[0]
    assert "Make a guest book" in json.dumps(model.requests[-1]["messages"])
    assert json.loads(record.read_text())["session"] not in (lost, None)


@pytest.mark.parametrize(
    ("name", "status", "message", "remedy"),
    [
        ("APIError", 429, "You exceeded your quota, check your billing", "plan and billing"),
        ("APIError", 429, "Slow down", "limit to pass"),
        ("APIError", 403, "No", "account's access"),
        ("APIError", 503, "The API key service is down", "Try again later"),
        ("APIError", 400, "Bad parameter", "Send the message again"),
        ("APIError", None, "Unable to connect", "network"),
        ("ProviderAuthError", None, "Missing", "auth login"),
        ("ContextOverflowError", None, "Too large to compact", "larger context"),
    ],
)
def test_the_remedy_fits_the_cause(name, status, message, remedy):
    told = explain_error({"name": name, "data": {"statusCode": status, "message": message}})
    assert message in told[0]
    assert remedy in told[1]


def test_a_retry_after_silence_says_so():
    cause, _ = explain_retry("Provider response headers timed out after 300000ms", 2, 4)
    assert "did not answer in time. Retry 2 follows in 4 s" in cause


@pytest.mark.server
def test_a_request_that_outlasts_the_server_is_told_so_and_is_no_crash(cli_env, tmp_path):
    slow, started = tmp_path / "slow-opencode", tmp_path / "started"
    slow.write_text(f"#!/bin/sh\ntouch '{started}'\nexec sleep 600\n")
    slow.chmod(0o755)
    env = cli_env | {"PLUGINCOMPASS_OPENCODE": str(slow)}
    with serving(env, tmp_path) as server, ThreadPoolExecutor() as pool:
        asking = pool.submit(server.client.get, "/api/models")
        while not (started.exists() or asking.done()):
            time.sleep(0.05)
        server.process.terminate()
        reply = asking.result()
        server.process.wait(60)
    assert (reply.status_code, "stopping" in reply.text) == (503, True)
