"""An agent's whole loop on the RSVP example, in the real OpenCode."""

import json
import subprocess

import pytest

from tests.engine.test_rsvp_example import BUGS, SPEC, without_spec
from tests.front_ends.support import COMMAND
from tests.web.model import TEST_TOOL, Model, say
from tests.web.server import offline_opencode


@pytest.mark.server
def test_an_agent_is_told_the_bug_and_then_the_pass(cli_env, tmp_path):
    name, right, wrong, failing, evidence = BUGS["mail"]
    plugin = without_spec(tmp_path / "workspace")
    file = plugin / "includes" / name
    file.write_text(file.read_text().replace(right, wrong))
    test = say("", TEST_TOOL, plugin_path=str(plugin), audit=False, **SPEC)
    repair = say("", "edit", filePath=str(file), oldString=f"{wrong} $s", newString=f"{right} $s")
    server = {"type": "local", "command": [*COMMAND, "mcp"], "timeout": 120_000}
    with Model() as model:
        model.script = [test, repair, test, say("It passes.")]
        config = {**model.opencode_config(), "mcp": {"wp-cli-testing": server}}
        env = cli_env | offline_opencode(tmp_path / "user", config)
        options = ["--format", "json", "--title", "RSVP", "--dir", str(plugin.parent)]
        done = subprocess.run(
            [env["PLUGINCOMPASS_OPENCODE"], "run", *options],
            input="Test the plugin",
            env=env,
            capture_output=True,
            text=True,
            timeout=300,
            check=True,
        )
    assert "error" not in [json.loads(line)["type"] for line in done.stdout.splitlines()]
    broken, _, repaired = model.tool_results()
    assert "failed" in broken.splitlines()[0].lower()
    assert failing in broken
    assert evidence in broken
    assert "passed" in repaired.splitlines()[0].lower()
    assert "failed" not in repaired.splitlines()[0].lower()
