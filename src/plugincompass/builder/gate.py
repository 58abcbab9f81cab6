"""The toggle: whether the agent that answers a message gets the testing tools."""

import json
import logging
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plugincompass.mcp_server import SERVER_NAME
from plugincompass.models.problems import InvalidRequest

CONFIG = "OPENCODE_CONFIG_CONTENT"
EXTRA_SERVERS = "OPENCODE_EXTRA_MCP_SERVERS"

# The agent's shell sees its whole environment.
_NEVER_PASSED = ("PLUGINCOMPASS_TOKEN", "PLUGINCOMPASS_ALERT_URLS", EXTRA_SERVERS)
_ONLY_FOR_TESTING = ("TEST_WP_", "TEST_TEMPORAL_", "TEST_ARTIFACT_URL")
_TOOLS_OF_ANY_SERVER = ("*test_plugin_external_wp", "*external_wp_testing_config", "*use_test_site")
_MILLISECONDS_OF_SILENCE = 120_000

log = logging.getLogger(__name__)


def is_testing_enabled(message: Mapping[str, Any]) -> bool:
    return message.get("externalTestingEnabled") is True


def agent_environment(
    message: Mapping[str, Any],
    workspace: Path | str,
    environ: Mapping[str, str] | None = None,
    *,
    feed: Path | None = None,
    bridge: list[str] | None = None,
) -> dict[str, str]:
    """The environment to run OpenCode in for one chat message.

    `environ` is this process's own by default, and is not changed. With `feed`, the tools append
    their progress to that file. `bridge` is a command that leads to tools which run elsewhere, so
    that the agent needs none of their settings.
    """
    enabled = is_testing_enabled(message)
    withheld = _NEVER_PASSED if enabled and not bridge else (*_NEVER_PASSED, *_ONLY_FOR_TESTING)
    inherited = os.environ if environ is None else environ
    env = {name: value for name, value in inherited.items() if not name.startswith(withheld)}
    # The agent can write the workspace's opencode.json, and so add the server under another name.
    env["OPENCODE_DISABLE_PROJECT_CONFIG"] = "1"
    # The same goes for the user's own entries, whose tools would not be kept to the workspace.
    permission = dict.fromkeys(_TOOLS_OF_ANY_SERVER, "deny")
    server: dict[str, Any] = {"enabled": False}
    if enabled:
        log.info("Enabling WP CLI Testing MCP server")
        program, *arguments = command = bridge or tools_command(Path(workspace), feed)
        entry = {"name": SERVER_NAME, "command": program, "args": arguments, "disabled": False}
        env[EXTRA_SERVERS] = json.dumps([entry])
        permission[f"{SERVER_NAME}_*"] = "allow"
        server = {"type": "local", "command": command, "enabled": True}
        server["timeout"] = _MILLISECONDS_OF_SILENCE
    return with_config(env, {"mcp": {SERVER_NAME: server}, "permission": permission})


def tools_command(workspace: Path, feed: Path | None) -> list[str]:
    # It starts in the workspace, whose modules (-P) and .env (--start-in) are the agent's work.
    command = [sys.executable, "-P", "-m", "plugincompass", "mcp"]
    command += [f"--workspace={workspace.resolve()}", f"--start-in={Path.cwd()}"]
    return [*command, f"--feed={feed}"] if feed else command


def with_config(env: Mapping[str, str], additions: Mapping[str, Any]) -> dict[str, str]:
    """Adds to each section of the configuration that the environment gives OpenCode."""
    try:
        config = dict(json.loads(env.get(CONFIG, "").strip() or "{}"))
        if isinstance(config.get("permission"), str):
            config["permission"] = {"*": config["permission"]}
        for section, added in additions.items():
            if isinstance(added, list):
                config[section] = [*config.get(section, []), *added]
            else:
                # Ours go last, since OpenCode obeys the last rule that matches.
                kept = {k: v for k, v in dict(config.get(section, {})).items() if k not in added}
                config[section] = kept | added
    except (ValueError, TypeError) as error:
        raise InvalidRequest(
            "invalid_setting",
            f"{CONFIG} is not a JSON object of OpenCode's settings: {error}.",
            "Write it as plain JSON, without comments, or unset it.",
        ) from error
    return {**env, CONFIG: json.dumps(config)}
