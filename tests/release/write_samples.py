"""Have the PluginCompass on PYTHONPATH write each stored format, and copy those to a folder.

PYTHONPATH=RELEASE/src python -m tests.release.write_samples FOLDER
"""

import asyncio
import json
import re
import signal
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

import plugincompass
from plugincompass import Settings, run_test
from tests.fleet.conftest import Fleet
from tests.front_ends.support import COMMAND
from tests.stack import Stack
from tests.stack.client import environment, set_up, settings_for
from tests.support import CACHE, custom, private_home
from tests.web.model import TEST_TOOL, Model, say
from tests.web.server import eventually, offline_opencode, serving

PLUGIN = """<?php
/* Plugin Name: Sample
 * Version: 1.0.0 */
add_action( 'wp', fn() => get_home_path() );
add_action( 'wp_loaded', fn() => trigger_error( 'Old option', E_USER_NOTICE ) );
add_shortcode( 'sample', fn() => 'Sample' );
"""
# The longest that a site can be kept, so that the samples' sites do not expire.
DECADES = 1e9


class Recorder:
    def __init__(self, target, scratch):
        self.target, self.scratch = target, scratch
        self.placeholders = {
            scratch: "/scratch",
            CACHE.resolve(): "/cache",
            Path(plugincompass.__file__).parent: "/plugincompass",
        }

    def save(self, name, text):
        for real, neutral in self.placeholders.items():
            text = text.replace(str(real), neutral).replace(str(real).replace("/", r"\/"), neutral)
        (self.target / name).parent.mkdir(parents=True, exist_ok=True)
        (self.target / name).write_text(text)

    def settings(self, name):
        home = private_home(self.scratch / name)
        return Settings(home=home, directory_url="http://127.0.0.1:9", cleanup_delay=DECADES)

    def plugin(self, settings, code=PLUGIN):
        folder = settings.home / "sample"
        folder.mkdir(exist_ok=True)
        (folder / "sample.php").write_text(code)
        return folder

    def runs(self):
        settings = self.settings("runs")
        state = settings.state_dir

        def run(name, **request):
            request["plugin_path"] = self.plugin(settings)
            result = asyncio.run(run_test(request, settings=settings))
            self.save(f"{name}/result.json", Path(result.artifacts_path, "result.json").read_text())
            return result

        failed = run(
            "failed", test_scenarios=[custom("Name", "wp option get blogname", contains=["?"])]
        )
        self.save("record.json", (state / "sites" / failed.site_id / "record.json").read_text())
        look = {"name": "Login", "url": "/wp-login.php"}
        look["actions"] = [{"action": "screenshot", "name": "form"}]
        browsing = {"test_mode": "visual", "visual_tests": [look], "trace": True}
        run("matrix", php_version=["7.4", "8"], audit=False, **browsing)
        with closing(sqlite3.connect(state / "history.sqlite")) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            lines = [*database.iterdump(), f"PRAGMA user_version = {version};\n"]
        self.save("history.sql", "\n".join(lines))

    def project(self):
        settings = self.settings("project")
        with Model() as model:
            env = environment(settings)
            env |= offline_opencode(settings.home / "user", model.opencode_config())
            with serving(env, settings.home) as server:
                server.client.post("/api/projects", json={"name": "Sample"}).raise_for_status()
                (record,) = settings.state_dir.glob("projects/*/project.json")
                file = str(record.parent / "workspace/sample/sample.php")
                model.script = [
                    say("Writing it.", "write", filePath=file, content=PLUGIN),
                    say("", TEST_TOOL, plugin_path=file, audit=False, auto_fix=False),
                    say("It has a fault."),
                ]
                message = {"content": "Build a plugin", "externalTestingEnabled": True}
                message["model"] = "local/scripted"
                url = f"/api/projects/{record.parent.name}/messages"
                server.client.post(url, json=message).raise_for_status()
                eventually(lambda: "It has a fault." in record.read_text(), 200)
        self.save("project.json", record.read_text())

    def fleet(self):
        settings = self.settings("fleet")
        fleet = Fleet(settings, settings.home)
        fleet.server.start()
        argv = [*COMMAND, "test", self.plugin(settings), "--fix", "--no-audit"]
        caller = subprocess.Popen(argv, env=environment(fleet.settings))
        try:
            # Once it waits, the caller is held still, or it would empty the store at the end.
            eventually(lambda: self._waiting(fleet))
            caller.send_signal(signal.SIGSTOP)
            fleet.start_worker("first")
            (run,) = fleet.leftovers()
            eventually((run / "outcome.tar.gz").exists)
            self.save("fleet/order.json", (run / "order.json").read_text())
            for batch in run.glob("progress/*.json"):
                self.save(f"fleet/progress/{batch.name}", batch.read_text())
            for name in ("plugins", "outcome"):
                with tarfile.open(run / f"{name}.tar.gz") as tar:
                    for member in filter(tarfile.TarInfo.isfile, tar):
                        text = tar.extractfile(member).read().decode()
                        self.save(f"fleet/{name}/{member.name}", text)
            (report,) = fleet.store.glob("plugincompass-workers/*.json")
            self.save("fleet/worker.json", report.read_text())
        finally:
            for process in (caller, *fleet.workers.values()):
                process.kill()
                process.wait()
            fleet.server.stop()

    @staticmethod
    def _waiting(fleet):
        program, address = fleet.server.command[0], fleet.settings.temporal_address
        argv = [program, "workflow", "list", "--address", address, "--output", "json"]
        return json.loads(subprocess.run(argv, capture_output=True).stdout or "[]")

    def ssh(self):
        home = self.settings("ssh").home
        with Stack() as stack:
            self.placeholders[stack.folder.path] = "@root@"
            self.placeholders[f"127.0.0.1:{stack.web_port}"] = "@address@"
            set_up(stack, home)
            settings = settings_for(stack, home).model_copy(update={"cleanup_delay": DECADES})
            plugin = self.plugin(settings, re.sub("add_action.*\n", "", PLUGIN))
            asyncio.run(run_test({"plugin_path": plugin, "audit": False}, settings=settings))
            self.save("ssh/wp-config.php", (stack.path / "wp-config.php").read_text())
            ours = stack.path / "wp-content/plugincompass"
            for pattern in ("gate.php", "private-*/host.php", "private-*/sites/*/site.php"):
                (file,) = ours.glob(pattern)
                self.save(f"ssh/{file.name}", file.read_text())


if __name__ == "__main__":
    for part in sys.argv[2:] or ("runs", "project", "fleet", "ssh"):
        with tempfile.TemporaryDirectory() as scratch:
            getattr(Recorder(Path(sys.argv[1]), Path(scratch)), part)()
