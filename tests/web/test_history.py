import sqlite3
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from multiprocessing import get_context
from pathlib import Path

import pytest

from plugincompass.models.events import ignore_event
from plugincompass.models.history import RunEntry
from plugincompass.models.problems import HostError
from plugincompass.run.folder import RunFolder
from plugincompass.storage.history import History


def entry(name, days_ago=0, status="passed"):
    started = datetime.now(UTC) - timedelta(days=days_ago)
    return RunEntry(session_id=name, started=started, front_end="cli", status=status)


def record(settings, name, days_ago=0, size=0):
    history = History(settings)
    (history.runs / name).mkdir(parents=True)
    (history.runs / name / "shot.png").write_bytes(bytes(size))
    history.begin(entry(name, days_ago, "running"))
    history.end(entry(name, days_ago))


def passes(history):
    return next(
        t.amount for t in history.totals() if (t.name, *t.labels) == ("runs", "cli", "passed")
    )


def test_many_processes_lose_no_run(settings):
    with ProcessPoolExecutor(6, get_context("spawn")) as pool:
        list(pool.map(record, [settings] * 90, map(str, range(90))))
    assert len(History(settings).entries()) == passes(History(settings)) == 90


def test_old_runs_and_then_the_oldest_go_with_their_files_and_counters_stay(settings):
    settings = settings.model_copy(update={"history_limit": 1})
    history = History(settings)
    with RunFolder(history.runs, "busy", ignore_event):
        history.begin(entry("busy", 40, "running"))
        for name, days_ago in (("ancient", 31), ("old", 3), ("newer", 2), ("new", 1)):
            record(settings, name, days_ago, 0 if name == "ancient" else 400_000)
        assert [run.session_id for run in history.entries()] == ["new", "newer", "busy"]
    assert {path.name for path in history.runs.iterdir()} == {"new", "newer", "busy"}
    assert passes(history) == 4


def test_a_run_whose_process_died_is_no_longer_running(settings):
    history = History(settings)
    with RunFolder(history.runs, "doomed", ignore_event):
        history.begin(entry("doomed", status="running"))
        assert history.entry("doomed").status == "running"
    assert history.entry("doomed").status == "error"


async def test_a_later_history_is_left_alone_and_costs_no_verdict(settings, run, make_plugin):
    history = History(settings)
    history.entries()
    with closing(sqlite3.connect(history.path)) as database:
        database.execute("PRAGMA user_version = 99")
    before = history.path.read_bytes()
    result = await run(make_plugin())
    assert result.ok and history.path.read_bytes() == before
    assert "later PluginCompass" in Path(result.artifacts_path, "run.log").read_text()
    with pytest.raises(HostError, match="Upgrade"):
        history.entries()
