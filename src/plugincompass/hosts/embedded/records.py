"""What is known about each embedded site, stored beside it where its plugin cannot write."""

import os
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import IO, Any, Literal

from pydantic import BaseModel

from plugincompass.hosts.base import Layout, Platform, kept_until
from plugincompass.models.health import KeptSite
from plugincompass.storage.locks import remove_tree, try_lock, write_atomically

RECORD = "record.json"
# Held by whoever runs or serves the site.
IN_USE = "in-use"
_SECONDS_TO_START = 60
_SECONDS_FOR_A_LISTING = 2


class SiteRecord(BaseModel):
    format: Literal[1] = 1
    id: str
    secret: str
    plugin: str = ""
    multisite: bool
    platform: Platform
    layout: Layout = Layout()
    template: str = ""
    probe: dict[str, Any] = {}
    expires: datetime

    def save(self, site: Path) -> None:
        write_atomically(site / RECORD, self.model_dump_json().encode())
        # The file's date is the expiry, so reaping reads no record.
        os.utime(site / RECORD, (self.expires.timestamp(),) * 2)


def try_to_claim(in_use: IO[bytes]) -> bool:
    """A listing holds a shared lock for a moment, which does not mean that the site is in use."""
    give_up = time.monotonic() + _SECONDS_FOR_A_LISTING
    while not try_lock(in_use):
        if not try_lock(in_use, shared=True) or time.monotonic() > give_up:
            return False
        time.sleep(0.001)
    return True


def kept_sites(sites: Path) -> list[KeptSite]:
    kept = []
    for site in sorted(sites.glob("test-*")):
        with suppress(FileNotFoundError), (site / IN_USE).open("rb") as lock:
            record = SiteRecord.model_validate_json((site / RECORD).read_bytes())
            running = not try_lock(lock, shared=True)
            expires = kept_until(record.expires.timestamp(), running)
            # A spare that waits for a run is nobody's site.
            if running and not record.plugin:
                continue
            kept.append(
                KeptSite(id=record.id, plugin=record.plugin, expires=expires, running=running)
            )
    return kept


def templates_of(sites: Path) -> set[str]:
    """Sites link to their template's dependencies."""
    names = set()
    for record in sites.glob(f"*/{RECORD}"):
        with suppress(FileNotFoundError):
            names.add(SiteRecord.model_validate_json(record.read_bytes()).template)
    return names


def _has_expired(site: Path) -> bool:
    if (site / RECORD).exists():
        return (site / RECORD).stat().st_mtime <= time.time()
    return site.stat().st_mtime + _SECONDS_TO_START <= time.time()


def remove_if_idle(site: Path, *, only_expired: bool = False) -> bool:
    with suppress(FileNotFoundError), (site / IN_USE).open("ab") as file:
        # A run that ended since the caller looked has renewed its site.
        if try_to_claim(file) and not (
            only_expired and (site / RECORD).exists() and not _has_expired(site)
        ):
            remove_tree(site / "files")
            remove_tree(site)
            return True
    return False


def reap_expired(sites: Path, most: int | None = None) -> list[str]:
    """Remove the sites whose time is up, and those that a killed run left half made."""
    reaped: list[str] = []
    for site in sites.glob("test-*"):
        with suppress(FileNotFoundError):
            if _has_expired(site) and remove_if_idle(site, only_expired=True):
                reaped.append(site.name)
        if len(reaped) == most:
            break
    return reaped
