"""A real Temporal server, and workers that are processes of their own."""

import subprocess
from pathlib import Path

import pytest
from pydantic import SecretStr

from plugincompass.hosts.conda import conda_prefix
from tests.front_ends.support import COMMAND
from tests.stack.client import environment
from tests.stack.servers import Server, free_port
from tests.support import CACHE, private_home
from tests.web.server import eventually


class Fleet:
    def __init__(self, settings, folder):
        self._folder = folder
        self.store = folder / "store"
        port = free_port()
        program = conda_prefix(CACHE, "temporalio-cli") / "bin/temporal"
        command = [program, "server", "start-dev", "--headless", "--ip=127.0.0.1", f"--port={port}"]
        self.server = Server(command, port, folder / "temporal.log")
        self._asking = [program, "operator", "namespace", "describe", "--namespace=default"]
        self._asking.append(f"--address=127.0.0.1:{port}")
        self._joined = {
            "temporal_address": f"127.0.0.1:{port}",
            "artifact_url": SecretStr(str(self.store)),
        }
        self.settings = settings.model_copy(update=self._joined)
        self.workers = {}

    def start_server(self):
        """Its port opens before it serves."""
        self.server.start()
        eventually(lambda: subprocess.run(self._asking, capture_output=True).returncode == 0)

    def start_worker(self, name, host=None, **changes):
        changes |= {**self._joined, "home": private_home(self._folder / name)}
        env = environment((host or self.settings).model_copy(update=changes))
        with (self._folder / name / "log").open("w") as log:
            self.workers[name] = subprocess.Popen(
                [*COMMAND, "worker", "--name", name], env=env, stderr=log
            )
        eventually(lambda: "takes up to" in self.log(name) or self.workers[name].poll() is not None)
        assert self.workers[name].poll() is None, self.log(name)
        return self.workers[name]

    def log(self, name):
        return (self._folder / name / "log").read_text()

    def leftovers(self):
        return list(Path(self.store).glob("plugincompass-runs/*"))


@pytest.fixture
def fleet(settings, tmp_path):
    fleet = Fleet(settings, tmp_path)
    fleet.start_server()
    yield fleet
    for worker in fleet.workers.values():
        worker.kill()
        worker.wait()
    fleet.server.stop()
