"""One message: run the agent, and follow what it and its tests report."""

import asyncio
import json
from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from plugincompass.builder.agent_events import AgentEvents
from plugincompass.builder.cards import Cards
from plugincompass.builder.confinement import confinement_for
from plugincompass.builder.conversation import Conversation
from plugincompass.builder.gate import agent_environment, is_testing_enabled, tools_command
from plugincompass.builder.model_errors import remedy_for_exit
from plugincompass.builder.opencode import (
    ModelList,
    find_opencode,
    running_opencode,
    without_colours,
)
from plugincompass.builder.tool_bridge import ToolBridge
from plugincompass.mcp_server.feed import FeedLine
from plugincompass.models.problems import Problem
from plugincompass.models.settings import Settings
from plugincompass.storage.history import History

_MOST_RECALLED = 8000


class _SessionLost(Exception):
    """OpenCode no longer has the project's session."""


class Turn:
    def __init__(self, conversation: Conversation, settings: Settings, models: ModelList) -> None:
        self._models = models
        self._conversation = conversation
        self._settings = settings
        self._cards = Cards(conversation, settings)

    async def answer(self, message: Mapping[str, Any]) -> None:
        conversation = self._conversation
        conversation.project.is_answering = True
        try:
            conversation.save()
            self._replace_lost_workspace()
            try:
                await self._run(message)
            except _SessionLost:
                conversation.project.session = None
                conversation.notify(
                    "OpenCode no longer has this conversation. A new one starts on the same files."
                )
                await self._run(message)
        except Problem as problem:
            conversation.notify(problem.message, problem.hint, failed=True)
        except OSError as error:
            cause = f"OpenCode could not be run: {error}"
            conversation.notify(cause, "Check the free disk space.", failed=True)
        except asyncio.CancelledError:
            conversation.notify("Stopped.")
            raise
        finally:
            conversation.wait_for_model(False)
            self._cards.close()
            conversation.project.is_answering = False
            conversation.save()

    def _replace_lost_workspace(self) -> None:
        conversation = self._conversation
        if not conversation.workspace.exists():
            conversation.workspace.mkdir()
            # The old session would believe in the old files.
            conversation.project.session = None
            conversation.notify("The project's files were gone, so the agent starts with none.")

    def _prompt(self, content: str) -> str:
        """A new session in an old project is told what the user asked before."""
        project = self._conversation.project
        earlier = [item.text for item in project.items if item.kind == "user"][:-1]
        if project.session or not earlier:
            return content
        recalled = "\n\n".join(earlier)[-_MOST_RECALLED:]
        return (
            "This project began in a conversation that is lost. Look at the workspace's files "
            f"first. For background, the user had asked:\n\n{recalled}\n\n"
            f"The user now says:\n\n{content}"
        )

    async def _run(self, message: Mapping[str, Any]) -> None:
        agent = AgentEvents(self._conversation)
        # The agent's raw output holds login links, so it is not kept.
        with TemporaryDirectory() as scratch:
            status = await self._follow(message, Path(scratch), agent)
            said = without_colours(Path(scratch, "errors").read_text(errors="replace"))[-1000:]
        agent.end(status)
        if not status or (status == 1 and agent.explains_exit):
            return
        if self._conversation.project.session and "Session not found" in said:
            raise _SessionLost
        cause = f"OpenCode ended with status {status}. {said}"
        self._conversation.notify(cause, remedy_for_exit(said), failed=True)

    async def _follow(
        self, message: Mapping[str, Any], scratch: Path, agent: AgentEvents
    ) -> int | None:
        project, workspace = self._conversation.project, self._conversation.workspace
        program = find_opencode(self._settings)
        bridge, is_testing = ToolBridge(scratch), is_testing_enabled(message)
        async with self._models.asking:
            env = agent_environment(message, workspace, bridge=bridge.command)
        writable = [workspace, *bridge.pipes * is_testing]
        confinement = await confinement_for(program, env, writable, scratch, self._settings)
        tools = tools_command(workspace, scratch / "feed")
        (scratch / "prompt").write_text(self._prompt(message["content"]), encoding="utf-8")
        for name in ("events", "feed"):
            (scratch / name).touch()
        with (scratch / "events").open("rb") as events, (scratch / "feed").open("rb") as feed:
            async with (
                bridge.serving(tools) if is_testing else nullcontext(),
                running_opencode(program, project, workspace, confinement, scratch) as process,
            ):
                has_ended = False
                while not has_ended:
                    await asyncio.sleep(0.05)
                    has_ended = process.returncode is not None
                    self._catch_up(agent, events, feed)
        return process.returncode

    def _catch_up(self, agent: AgentEvents, events: IO[bytes], feed: IO[bytes]) -> None:
        for line in _whole_lines(events):
            # OpenCode's other plugins print here too.
            with suppress(ValueError, KeyError, TypeError, AttributeError):
                agent.hear(json.loads(line))
        for line in _whole_lines(feed):
            with suppress(ValueError):
                self._hear_test(FeedLine.model_validate_json(line))

    def _hear_test(self, line: FeedLine) -> None:
        if line.event:
            self._cards.progress(line.session_id, line.event)
        else:
            result = History(self._settings).result(line.session_id)
            self._cards.finish(line.session_id, result, line.tested)


def _whole_lines(file: IO[bytes]) -> Iterator[bytes]:
    while (line := file.readline()).endswith(b"\n"):
        yield line
    file.seek(-len(line), 1)
