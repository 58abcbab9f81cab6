"""What led to the errors of a plugin's last run, kept so that the next one tries that first."""

import time
from contextlib import suppress
from pathlib import Path

from plugincompass.checks.explore.focus import Focus
from plugincompass.models.settings import Settings
from plugincompass.plugins.downloads import read_record, write_record


def _folder(settings: Settings) -> Path:
    return settings.state_dir / "failures"


def last_failure(settings: Settings, slug: str) -> Focus | None:
    return read_record(_folder(settings) / f"{slug}.json", Focus)


def keep_failure(settings: Settings, slug: str, focus: Focus) -> None:
    """It only saves time, so trouble with its file costs no verdict."""
    file = _folder(settings) / f"{slug}.json"
    with suppress(OSError):
        if focus.labels:
            file.parent.mkdir(exist_ok=True)
            write_record(file, focus)
        else:
            file.unlink()


def forget_old_failures(settings: Settings) -> None:
    for file in _folder(settings).glob("*.json"):
        with suppress(FileNotFoundError):
            if file.stat().st_mtime < time.time() - settings.history_days * 86400:
                file.unlink()
