"""What a release has stored can still be opened, with nothing lost."""

import json
import os
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import httpx
import pytest
from pydantic import SecretStr

from plugincompass.builder.projects import Projects
from plugincompass.fleet.messages import EVENTS, Order, Outcome, RunPaths
from plugincompass.fleet.store import Store
from plugincompass.fleet.temporal import TASK_QUEUE
from plugincompass.fleet.workers import WorkerReport, report_name
from plugincompass.hosts.choice import choose_host
from plugincompass.hosts.embedded.records import SiteRecord
from plugincompass.models.request import RunRequest
from plugincompass.storage.history import History
from tests.front_ends.support import run_cli
from tests.stack import Stack
from tests.stack.accounts import give
from tests.stack.client import environment, settings_for
from tests.support import EXAMPLE, ROOT

SAMPLES = ROOT / "tests/fixtures/formats/1"


def stored(name):
    return json.loads((SAMPLES / name).read_text())


def lost(written, read, path=""):
    """Where what was read differs from what was written. It may have further keys."""
    if isinstance(written, dict) and isinstance(read, dict):
        pairs = [(key, value, read.get(key, ...)) for key, value in written.items()]
    elif isinstance(written, list) and isinstance(read, list) and len(written) == len(read):
        pairs = zip(range(len(read)), written, read, strict=True)
    else:
        return [] if written == read else [path]
    return [place for key, old, new in pairs for place in lost(old, new, f"{path}/{key}")]


def assert_whole(written, model):
    assert lost(written, model.model_dump(mode="json")) == []


def place(sample, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(SAMPLES / sample, target)


@pytest.mark.parametrize("name", ["failed", "matrix"])
def test_a_result(name, settings):
    written = stored(f"{name}/result.json")
    place(
        f"{name}/result.json", settings.state_dir / "runs" / written["session_id"] / "result.json"
    )
    assert written.pop("format") == 1
    assert_whole(written, History(settings).result(written["session_id"]))


def test_the_history_is_read_and_added_to(settings):
    settings.state_dir.mkdir()
    with closing(sqlite3.connect(settings.state_dir / "history.sqlite")) as database:
        database.executescript((SAMPLES / "history.sql").read_text())
        rows = database.execute("SELECT entry FROM runs ORDER BY started DESC").fetchall()
        totals = database.execute("SELECT name, labels, amount FROM totals").fetchall()
    history = History(settings.model_copy(update={"history_days": 36500}))

    newer, older = history.entries()
    for (written,), entry in zip(rows, (newer, older), strict=True):
        assert_whole(json.loads(written), entry)
    counted = {(name, tuple(json.loads(labels)), amount) for name, labels, amount in totals}
    assert counted <= {(total.name, total.labels, total.amount) for total in history.totals()}

    again = older.model_copy(update={"session_id": "sess_again", "started": datetime.now(UTC)})
    history.end(again)
    assert {entry.session_id for entry in history.entries(status="failed")} >= {
        older.session_id,
        again.session_id,
    }
    amounts = {(total.name, total.labels): total.amount for total in history.totals()}
    assert amounts["runs", ("cli", "failed")] == 2


def test_a_project(settings):
    written, folder = stored("project.json"), settings.state_dir / "projects"
    place("project.json", folder / written["id"] / "project.json")
    assert Projects(folder).names() == {written["id"]: "Sample"}
    assert_whole(written, Projects(folder).load(written["id"]))


async def test_an_embedded_site_is_listed_kept_and_deleted(settings):
    written = stored("record.json")
    assert_whole(written, SiteRecord.model_validate(written))
    site, expires = settings.state_dir / "sites" / written["id"], written["expires"]
    place("record.json", site / "record.json")
    os.utime(site / "record.json", (datetime.fromisoformat(expires).timestamp(),) * 2)
    (site / "in-use").touch()

    host = choose_host(settings)
    assert await host.cleanup() == []
    (kept,) = await host.list_sites()
    assert_whole({"id": site.name, "plugin": "sample", "expires": expires, "running": False}, kept)
    await host.delete_site(site.name)
    assert not site.exists()


async def test_a_fleets_store(settings, tmp_path):
    folder = tmp_path / "store"
    place("fleet/order.json", folder / "plugincompass-runs/sess_1/order.json")
    place("fleet/worker.json", folder / "plugincompass-workers/first.json")
    store = Store(settings.model_copy(update={"artifact_url": SecretStr(str(folder))}))
    paths = RunPaths("sess_1")

    order = Order.model_validate_json(await store.get(paths.order))
    assert_whole(stored("fleet/order.json"), order)
    assert_whole(order.request, RunRequest.model_validate(order.request))
    report = WorkerReport.model_validate_json(await store.get(report_name("first")))
    assert_whole(stored("fleet/worker.json"), report)
    assert report.takes_runs
    # Callers and workers of different releases meet only under the same names.
    assert (TASK_QUEUE, paths.plugins, paths.outcome, paths.events(1, 2)) == (
        "plugincompass-1",
        "plugincompass-runs/sess_1/plugins.tar.gz",
        "plugincompass-runs/sess_1/outcome.tar.gz",
        "plugincompass-runs/sess_1/progress/1-000002.json",
    )


def test_a_workers_progress_and_outcome():
    batches = sorted((SAMPLES / "fleet/progress").iterdir())
    events = [event for batch in batches for event in json.loads(batch.read_text())]
    assert events
    assert lost(events, EVENTS.dump_python(EVENTS.validate_python(events), mode="json")) == []
    written = stored("fleet/outcome/outcome.json")
    outcome = Outcome.model_validate(written)
    assert_whole(written, outcome)
    assert (outcome.result.status, outcome.unrepaired.status) == ("passed", "failed")


def prepare_as_released(stack):
    """Lay out a host that was set up and has one kept site. Gives that site's record."""
    address = f"{stack.domain}:{stack.web_port}"

    def sample(name):
        text = (SAMPLES / "ssh" / name).read_text()
        return text.replace("@root@", str(stack.folder.path)).replace("@address@", address)

    site = json.loads(sample("site.php").removeprefix("<?php exit; ?>"))
    prefix, path = site["table_prefix"], site["subsite"]["path"]
    stack.wp("core", "multisite-convert", "--skip-config")
    stack.sql(
        "INSERT INTO host_blogs (blog_id, site_id, domain, path, archived) "
        f"VALUES ({prefix.split('_')[1]}, 1, '{address}', '{path}', 1)"
    )
    stack.sql(f"CREATE TABLE {prefix}options LIKE host_options")

    ours = stack.path / "wp-content/plugincompass"
    private = ours / re.search("private-[0-9a-f]+", sample("gate.php"))[0]
    record = private / "sites" / site["id"] / "site.php"
    for folder in (record.parent, site["content_dir"], site["scratch"]):
        (ours / folder).mkdir(parents=True, exist_ok=True)
    for file in (stack.path / "wp-config.php", ours / "gate.php", private / "host.php", record):
        file.write_text(sample(file.name))
    (record.parent / "in-use").touch()
    os.utime(record, (site["expires"],) * 2)
    for made in (ours, *ours.rglob("*")):
        made.chmod(0o755 if made.is_dir() else 0o644)
    give(stack.ssh_account, ours)
    return site


async def test_a_prepared_ssh_host_runs_gives_up_its_site_and_is_torn_down(settings, run):
    with Stack() as stack:
        here = settings_for(stack, settings.home)
        tables = stack.snapshot()["tables"]
        site = prepare_as_released(stack)

        def cli(*arguments):
            done = run_cli(environment(here), *arguments, cwd=settings.home)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        result = await run(EXAMPLE, using=dict(here))
        assert (result.status, result.errors) == ("passed", [])
        assert result.environment.isolation == "multisite"

        listed = {kept["id"]: kept for kept in json.loads(cli("sites", "list", "--json"))}
        assert listed.keys() == {site["id"], result.site_id}
        kept = listed[site["id"]]
        assert (kept["plugin"], kept["url"]) == ("sample", site["url"])
        assert datetime.fromisoformat(kept["expires"]).timestamp() == site["expires"]

        cli("sites", "delete", site["id"])
        assert stack.sql(f"SHOW TABLES LIKE '{site['table_prefix']}options'") == []
        assert site["subsite"]["path"] not in [path for *_, path in stack.snapshot()["sites"]]
        assert not (stack.path / site["files_dir"]).exists()

        cli("host", "teardown", "--yes")
        assert not (stack.path / "wp-content/plugincompass").exists()
        assert "plugincompass" not in (stack.path / "wp-config.php").read_text().lower()
        assert stack.snapshot()["tables"] == tables
        assert "The host" in httpx.get(stack.url, timeout=60).raise_for_status().text
