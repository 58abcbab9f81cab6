"""A project while the server has it open: its items change, and watchers hear of it."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from typing import Any

from plugincompass.builder.projects import Item, Project, Projects


class Conversation:
    def __init__(self, projects: Projects, project: Project) -> None:
        self.project = project
        self.workspace = projects.workspace(project)
        self._projects = projects
        self._turn: asyncio.Task[None] | None = None
        self._watchers: dict[asyncio.Event, set[int]] = {}

    @property
    def is_busy(self) -> bool:
        return self._turn is not None and not self._turn.done()

    def add(self, item: Item) -> Item:
        item.number = len(self.project.items)
        self.project.items.append(item)
        self.changed(item)
        return item

    def changed(self, item: Item, *, lasting: bool = True) -> None:
        if lasting:
            self.save()
        for wake, numbers in self._watchers.items():
            numbers.add(item.number)
            wake.set()

    def save(self) -> None:
        self._projects.save(self.project)

    def start(self, turn: Coroutine[Any, Any, None]) -> None:
        self._turn = asyncio.create_task(turn)
        self._turn.add_done_callback(self._announce_end)

    def _announce_end(self, _: object) -> None:
        for wake in self._watchers:
            wake.set()

    async def stop(self) -> None:
        if self._turn:
            # Once only: a second cancellation would cut the turn's clean-up short.
            if not self._turn.cancelling():
                self._turn.cancel()
            await asyncio.wait([self._turn])

    async def watch(self) -> AsyncIterator[list[Item]]:
        """All items, then those that have changed, whenever anything does."""
        wake = asyncio.Event()
        numbers = self._watchers[wake] = set(range(len(self.project.items)))
        try:
            while True:
                wake.clear()
                fresh = [self.project.items[number] for number in sorted(numbers)]
                numbers.clear()
                yield fresh
                await wake.wait()
        finally:
            del self._watchers[wake]
