"""Tests as cards in the conversation, whether the agent or the user started them."""

import asyncio
from dataclasses import replace
from functools import partial

from plugincompass.builder.conversation import Conversation
from plugincompass.builder.projects import Item
from plugincompass.mcp_server.feed import digest_of
from plugincompass.mcp_server.tested import Tested
from plugincompass.models.events import Event, StepFinished, describe
from plugincompass.models.result import RunResult
from plugincompass.models.settings import Settings
from plugincompass.run.caller import builder_in
from plugincompass.run.entry import run_test
from plugincompass.run.verdict import new_session_id
from plugincompass.storage.history import History


class Cards:
    def __init__(self, conversation: Conversation, settings: Settings) -> None:
        self._conversation, self._history = conversation, History(settings)
        self._by_run: dict[str, Item] = {}

    def card(self, session_id: str) -> Item:
        if session_id not in self._by_run:
            self._by_run[session_id] = self._conversation.add(Item(kind="test"))
        return self._by_run[session_id]

    def progress(self, session_id: str, event: Event) -> None:
        card = self.card(session_id)
        if isinstance(event, StepFinished):
            card.steps.append(event.step)
        else:
            card.text = describe(event)
        self._conversation.changed(card, lasting=False)

    def finish(self, session_id: str, result: RunResult | None, tested: Tested | None) -> None:
        card = self.card(session_id)
        if result and tested:
            card.result, card.steps, card.digest = result, [], tested.digest
            card.conditions, card.tests = tested.conditions, tested.tests
            card.on_kept_site = tested.on_kept_site
        card.failed = not card.result
        self._conversation.changed(card)

    def close(self) -> None:
        """Marks the tests that are still running as stopped."""
        for session_id, card in self._by_run.items():
            if not card.result:
                stored = self._history.result(session_id)
                self.finish(session_id, stored if stored and stored.is_stopped else None, Tested())


async def run_without_agent(conversation: Conversation, settings: Settings, folder: str) -> None:
    """Tests the files as they are, so it writes no fix."""
    cards, session_id = Cards(conversation, settings), new_session_id()
    caller = replace(builder_in(conversation.workspace), session_id=session_id)
    request = {"plugin_path": folder, "auto_fix": False}
    cards.card(session_id)
    try:
        digest = await asyncio.to_thread(digest_of, request, settings, caller)
        hear = partial(cards.progress, session_id)
        result = await run_test(request, settings=settings, on_event=hear, caller=caller)
        cards.finish(session_id, result, Tested.of(request, digest))
    finally:
        cards.close()
