"""A site's bounds on disk, memory and processes. It is measured from outside, in any sandbox."""

import asyncio
import os
import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from plugincompass.models.problems import HostError
from plugincompass.models.settings import Settings

_SECONDS_BETWEEN_LOOKS = 0.2
_MOST_SECONDS_BETWEEN_COUNTS = 2
_MEGABYTE = 10**6
# bubblewrap keeps these in memory for each program that it starts.
_PRIVATE_FOLDERS = ("/", "/tmp", "/dev")


class Bounds:
    def __init__(
        self, settings: Settings, files: Path, sessions: Collection[int], holder: int | None
    ) -> None:
        """`sessions` are those of the site's programs, and `holder` holds its network."""
        self._settings, self._files = settings, files
        self._sessions, self._holder = sessions, holder
        self._is_own: dict[int, bool] = {}
        self._free = shutil.disk_usage(files).free
        self._stored = self._filled_since = self._in_memory = 0
        # At the last count of the site's processes: when, and the machine's processes and free memory.
        self._counted = (0.0, 0, 0)

    async def until_passed(self) -> HostError:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            if self._is_count_due() and (problem := self._judge_processes(self._processes())):
                return problem
            if problem := await self._judge_disk():
                return problem

    def _is_count_due(self) -> bool:
        """Counting for dozens of sites takes a whole processor, so a steady machine is spared it."""
        import psutil

        settings, (when, processes, memory) = self._settings, self._counted
        now = (time.monotonic(), len(psutil.pids()), psutil.virtual_memory().available)
        is_due = (
            now[0] - when > _MOST_SECONDS_BETWEEN_COUNTS
            or now[1] - processes > settings.site_processes / 10
            or memory - now[2] > min(settings.site_memory, settings.site_disk) * _MEGABYTE / 10
        )
        self._counted = now if is_due else self._counted
        return is_due

    def _processes(self) -> list[int]:
        import psutil

        known = self._is_own
        self._is_own = {p: known[p] if p in known else self._owns(p) for p in psutil.pids()}
        return [pid for pid, is_own in self._is_own.items() if is_own]

    def _owns(self, pid: int) -> bool:
        with suppress(OSError):
            if os.getsid(pid) in self._sessions:
                return True
            # One that has left its session is still in the site's network.
            networks = (f"/proc/{one}/ns/net" for one in (pid, self._holder))
            return bool(self._holder and Path(next(networks)).samefile(next(networks)))
        return False

    def _judge_processes(self, processes: list[int]) -> HostError | None:
        import psutil

        if len(processes) > (most := self._settings.site_processes):
            return _passed(f"{most} processes", "TEST_SITE_PROCESSES")
        self._in_memory = _private_bytes(processes) if self._holder else 0
        private = shared = 0
        for pid in processes:
            with suppress(psutil.Error):
                memory = psutil.Process(pid).memory_info()
                private += memory.rss - getattr(memory, "shared", 0)
                shared = max(shared, getattr(memory, "shared", 0))
        if private + shared > (most := self._settings.site_memory) * _MEGABYTE:
            return _passed(f"{most} MB of memory", "TEST_SITE_MEMORY")
        return None

    async def _judge_disk(self) -> HostError | None:
        most, free = self._settings.site_disk, shutil.disk_usage(self._files).free
        self._filled_since += max(0, self._free - free)
        self._free = free
        # Adding up a site's files is slow, and needless while the disk has hardly changed.
        if self._filled_since > min(most * _MEGABYTE, free) / 10:
            self._filled_since, self._stored = 0, await asyncio.to_thread(_bytes_in, self._files)
        if self._stored + self._in_memory > most * _MEGABYTE:
            return _passed(f"{most} MB of disk", "TEST_SITE_DISK")
        # So the site that fills a disk is stopped before the others on it are.
        if free < max(_MEGABYTE, self._stored / 10):
            return HostError(
                "disk_full",
                f"The disk filled up during the run. The site held {self._stored // _MEGABYTE} MB.",
                "Run `plugincompass cleanup`, or free some space. If the site was large, look for "
                "a loop that writes a file.",
            )
        return None


def _bytes_in(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += Path(parent, name).lstat().st_blocks * 512
    return total


def _private_bytes(processes: list[int]) -> int:
    machines = {Path(place).stat().st_dev for place in _PRIVATE_FOLDERS}
    used = {}
    for pid in processes:
        with suppress(OSError):
            for folder in (Path(f"/proc/{pid}/root{place}") for place in _PRIVATE_FOLDERS):
                if (device := folder.stat().st_dev) in machines or device in used:
                    break
                used[device] = shutil.disk_usage(folder).used
    return sum(used.values())


def _passed(bound: str, setting: str) -> HostError:
    return HostError(
        "site_over_limit",
        f"The site passed its limit of {bound}, and was stopped.",
        f"Look for a loop in what the last step ran. If the plugin needs that much, raise {setting}.",
    )
