"""Whole scripts, parsed by V8. Playwright ships Node, so this needs no browser and no download."""

import json
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from plugincompass.models.problems import HostError
from plugincompass.storage.processes import run_process


class Script(NamedTuple):
    code: bytes
    is_module: bool


async def syntax_errors(scripts: Mapping[str, Script]) -> dict[str, tuple[str, int | None]]:
    """By name, the message and its line. V8 names no line in a module."""
    given = {
        name: {"code": script.code.decode("utf-8-sig", "replace"), "isModule": script.is_module}
        for name, script in scripts.items()
    }
    node, parser = files("playwright") / "driver/node", Path(__file__).with_name("parse_scripts.js")
    with TemporaryDirectory() as scratch:
        (file := Path(scratch, "scripts.json")).write_text(json.dumps(given))
        argv = [str(node), "--experimental-vm-modules", str(parser), str(file)]
        done = await run_process(argv, env={}, cwd=file.parent, seconds=300)
    if done.exit_code != 0:
        raise HostError(
            "local_trouble",
            f"Playwright's Node could not parse the plugin's scripts: {done.stderr[-300:]}",
            "Install PluginCompass again, or run with --disable script-syntax.",
        )
    return {name: (message, line) for name, (message, line) in json.loads(done.stdout).items()}
