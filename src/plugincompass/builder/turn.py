"""One message: run the agent, and turn what it and its tests report into items."""

import asyncio
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from plugincompass.builder.conversation import Conversation
from plugincompass.builder.gate import agent_environment
from plugincompass.builder.opencode import (
    MODEL_HINT,
    ModelList,
    find_opencode,
    running_opencode,
    without_colours,
)
from plugincompass.builder.projects import Item
from plugincompass.mcp_server import SERVER_NAME
from plugincompass.mcp_server.feed import FeedLine
from plugincompass.models.events import StepFinished, describe
from plugincompass.models.problems import Problem
from plugincompass.models.settings import Settings
from plugincompass.storage.history import History

_TEST_TOOLS = (f"{SERVER_NAME}_test_plugin_external_wp", f"{SERVER_NAME}_use_test_site")
_MOST_OUTPUT = 4000


class Turn:
    def __init__(self, conversation: Conversation, settings: Settings, models: ModelList) -> None:
        self._models = models
        self._conversation = conversation
        self._settings = settings
        self._tests: dict[str, Item] = {}
        self._has_failed = False

    async def answer(self, message: Mapping[str, Any]) -> None:
        try:
            # The agent's raw output holds login links, so it is not kept.
            with TemporaryDirectory() as scratch:
                await self._run(message, Path(scratch))
        except Problem as problem:
            self._fail(problem.message, problem.hint)
        except OSError as error:
            self._fail(f"OpenCode could not be run: {error}", "Check the free disk space.")
        except asyncio.CancelledError:
            self._conversation.add(Item(kind="notice", text="Stopped."))
            raise
        finally:
            for test in self._tests.values():
                if not test.result:
                    test.failed = True
                    self._conversation.changed(test)

    async def _run(self, message: Mapping[str, Any], scratch: Path) -> None:
        project, workspace = self._conversation.project, self._conversation.workspace
        program = find_opencode(self._settings)
        async with self._models.asking:
            env = agent_environment(message, workspace, feed=scratch / "feed")
        (scratch / "prompt").write_text(message["content"], encoding="utf-8")
        for name in ("events", "feed"):
            (scratch / name).touch()
        with (scratch / "events").open("rb") as events, (scratch / "feed").open("rb") as feed:
            async with running_opencode(program, project, workspace, env, scratch) as process:
                has_ended = False
                while not has_ended:
                    await asyncio.sleep(0.05)
                    has_ended = process.returncode is not None
                    self._catch_up(events, feed)
        if process.returncode and not self._has_failed:
            said = without_colours((scratch / "errors").read_text(errors="replace"))[-1000:]
            self._fail(f"OpenCode ended with status {process.returncode}. {said}", MODEL_HINT)

    def _catch_up(self, events: IO[bytes], feed: IO[bytes]) -> None:
        for line in _whole_lines(events):
            # OpenCode's own plugins print here too.
            with suppress(ValueError, KeyError, TypeError):
                self._hear_agent(json.loads(line))
        for line in _whole_lines(feed):
            with suppress(ValueError):
                self._hear_test(FeedLine.model_validate_json(line))

    def _hear_agent(self, event: dict[str, Any]) -> None:
        conversation = self._conversation
        if not conversation.project.session:
            conversation.project.session = event["sessionID"]
            conversation.save()
        if event["type"] == "text" and event["part"]["text"].strip():
            conversation.add(Item(kind="text", text=_valid(event["part"]["text"])))
        elif event["type"] == "tool_use":
            tool, state = event["part"]["tool"], event["part"]["state"]
            if tool not in _TEST_TOOLS or not _has_card(state):
                conversation.add(_tool_item(tool, state, conversation.workspace))
        elif event["type"] == "error":
            error = event["error"]
            said = error.get("data", {}).get("message") or error["name"]
            self._fail(f"OpenCode reports: {_valid(said)}", MODEL_HINT)

    def _hear_test(self, line: FeedLine) -> None:
        if line.session_id not in self._tests:
            self._tests[line.session_id] = self._conversation.add(Item(kind="test"))
        test = self._tests[line.session_id]
        if line.event is None:
            test.result, test.steps = History(self._settings).result(line.session_id), []
            test.failed = test.result is None
        elif isinstance(line.event, StepFinished):
            test.steps.append(line.event.step)
        else:
            test.text = describe(line.event)
        self._conversation.changed(test, lasting=line.event is None)

    def _fail(self, cause: str, remedy: str) -> None:
        self._has_failed = True
        self._conversation.add(Item(kind="notice", text=cause, label=remedy, failed=True))


def _whole_lines(file: IO[bytes]) -> Iterator[bytes]:
    while (line := file.readline()).endswith(b"\n"):
        yield line
    file.seek(-len(line), 1)


def _has_card(state: dict[str, Any]) -> bool:
    """A call that reached our tool names its run, whatever the verdict."""
    return "Session: sess_" in (state.get("output") or state.get("error", ""))


def _valid(text: str) -> str:
    """JSON can carry half a surrogate pair, which cannot be stored."""
    return text.encode(errors="replace").decode()


def _tool_item(tool: str, state: dict[str, Any], workspace: Path) -> Item:
    given = state.get("input", {})
    subject = given.get("filePath") or given.get("command") or state.get("title") or ""
    written = state.get("metadata", {}).get("diff") or given.get("content")
    output = state.get("error") or written or state.get("output") or ""
    return Item(
        kind="tool",
        label=_valid(tool),
        text=_valid(str(subject).removeprefix(f"{workspace}/")[:200]),
        output=_valid(str(output)[:_MOST_OUTPUT]),
        failed=state["status"] == "error",
    )
