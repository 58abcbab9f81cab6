"""The runs that callers of the API have started, while they last."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryDirectory

from plugincompass.models.events import Event
from plugincompass.models.request import RunRequest
from plugincompass.models.result import RunResult
from plugincompass.models.settings import Settings
from plugincompass.run.caller import Caller
from plugincompass.run.entry import run_test
from plugincompass.run.verdict import new_session_id

MOST_AT_ONCE = 200


class Submission:
    def __init__(self, request: RunRequest, settings: Settings, folders: tuple[Path, ...]) -> None:
        self.session_id = new_session_id()
        self._events: list[Event] = []
        self._news = asyncio.Event()
        caller = Caller("api", folders, self.session_id)
        run = run_test(request, settings=settings, on_event=self._hear, caller=caller)
        self.task: asyncio.Task[RunResult] = asyncio.create_task(run)
        self.task.add_done_callback(lambda _: self._news.set())

    def _hear(self, event: Event) -> None:
        self._events.append(event)
        self._news.set()
        self._news = asyncio.Event()

    async def events(self) -> AsyncIterator[Event]:
        """From the first, until the run ends."""
        told = 0
        while told < len(self._events) or not self.task.done():
            if told == len(self._events):
                await self._news.wait()
            else:
                told += 1
                yield self._events[told - 1]

    async def stop(self) -> None:
        if not self.task.cancelling():
            self.task.cancel()
        await asyncio.wait([self.task])


class Submissions:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.shared_folders: tuple[Path, ...] = tuple(filter(None, [settings.plugin_root]))
        self.running: dict[str, Submission] = {}

    def start(self, request: RunRequest, upload: TemporaryDirectory[str]) -> Submission:
        """Takes over `upload`, and removes it when the run ends."""
        submission = Submission(request, self._settings, (*self.shared_folders, Path(upload.name)))
        self.running[submission.session_id] = submission

        def forget(_: object) -> None:
            del self.running[submission.session_id]
            upload.cleanup()

        submission.task.add_done_callback(forget)
        return submission

    async def stop_all(self) -> None:
        await asyncio.gather(*(submission.stop() for submission in self.running.values()))
