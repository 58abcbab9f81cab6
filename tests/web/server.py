"""`plugincompass serve`, started as a user starts it."""

import json
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.front_ends.support import COMMAND
from tests.support import OPENCODE


@dataclass
class Server:
    link: str
    process: subprocess.Popen
    log: Path

    def __post_init__(self):
        self.url, self.token = self.link.split("/?token=")
        self.headers = {"Authorization": f"Bearer {self.token}"}
        self.client = httpx.Client(base_url=self.url, headers=self.headers, timeout=120)
        self.stranger = httpx.Client(base_url=self.url, timeout=120)


@contextmanager
def serving(env, folder):
    log = folder / "server.log"
    with log.open("wb") as errors:
        command = [*COMMAND, "serve", "--port", "0"]
        process = subprocess.Popen(
            command, env=env, cwd=folder, stdout=subprocess.PIPE, stderr=errors, text=True
        )
    with process:
        try:
            said = process.stdout.readline()
            assert said.startswith("Open http://127.0.0.1:"), log.read_text()
            server = Server(said.split()[1], process, log)
            with server.client, server.stranger:
                yield server
        finally:
            process.terminate()
    assert "Traceback" not in log.read_text(), log.read_text()
    assert server.token not in log.read_text()


def offline_opencode(home, config):
    """The environment for an OpenCode with this global configuration."""
    (home / ".config/opencode").mkdir(parents=True)
    (home / ".config/opencode/opencode.json").write_text(json.dumps(config))
    switches = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE")
    folders = {"CONFIG": ".config", "DATA": "data", "CACHE": "cache", "STATE": "state"}
    return {
        "HOME": str(home),
        "PLUGINCOMPASS_OPENCODE": str(OPENCODE / "node_modules/.bin/opencode"),
        "npm_config_offline": "true",
        **{f"OPENCODE_DISABLE_{name}": "1" for name in switches},
        **{f"XDG_{name}_HOME": str(home / folder) for name, folder in folders.items()},
    }


def eventually(look, seconds=90):
    give_up = time.monotonic() + seconds
    while not (seen := look()):
        assert time.monotonic() < give_up, "It did not happen."
        time.sleep(0.1)
    return seen
