"""Retakes the README's picture: `python -m tests.web.screenshot`."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from plugincompass import Settings
from tests.stack.client import environment
from tests.support import ROOT, private_home
from tests.web import login_story
from tests.web.model import Model
from tests.web.server import offline_opencode, serving
from tests.web.test_builder import answered, new_project, send


async def main(folder, model):
    model.script = list(login_story.SCRIPT)
    env = environment(Settings(home=private_home(folder / "home")))
    env |= offline_opencode(folder / "user", model.opencode_config())
    with serving(env, folder) as server:
        async with new_project(server) as page:
            await page.set_viewport_size({"width": 1240, "height": 1260})
            await page.get_by_label("External WP CLI testing").check()
            await send(page, "Build a plugin that gives members a login page.")
            await answered(page, "passes on a real site")
            await page.wait_for_function("() => [...document.images].every((i) => i.complete)")
            await page.screenshot(path=ROOT / "docs/builder.png")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, Model() as scripted:
        asyncio.run(main(Path(scratch), scripted))
