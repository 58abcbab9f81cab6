"""Turns what one OpenCode process reports into items."""

from pathlib import Path
from typing import Any

from plugincompass.builder.conversation import Conversation
from plugincompass.builder.model_errors import OVERFLOW, explain_error, explain_retry
from plugincompass.builder.projects import Item
from plugincompass.mcp_server import SERVER_NAME

_TEST_TOOLS = (f"{SERVER_NAME}_test_plugin_external_wp", f"{SERVER_NAME}_use_test_site")
_MOST_OUTPUT = 4000
_SHORTENED = "The conversation is too long for the model, so OpenCode is summarising it."


class AgentEvents:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._summaries: set[str] = set()
        self._overflow: dict[str, Any] | None = None
        self._told: set[str] = set()
        # OpenCode ends with status 1 after any error, even one that it recovered from.
        self.explains_exit = False

    def hear(self, event: dict[str, Any]) -> None:
        conversation = self._conversation
        if not conversation.project.session:
            conversation.project.session = event["sessionID"]
            conversation.save()
        match event["type"]:
            case "model_asked" | "model_answers":
                conversation.wait_for_model(event["type"] == "model_asked")
            case "model_retry":
                conversation.wait_for_model(False)
                cause, remedy = explain_retry(event["message"], event["attempt"], event["seconds"])
                conversation.notify(_valid(cause), remedy if self._is_new(remedy) else "")
            case "summary" if event["messageID"] not in self._summaries:
                self._summaries.add(event["messageID"])
                conversation.notify(_SHORTENED)
            case "error":
                self.explains_exit = True
                self._overflow = event["error"] if event["error"].get("name") == OVERFLOW else None
                if not self._overflow:
                    self._fail(event["error"])
            case "text" | "tool_use":
                self._hear_part(event["type"], event["part"])

    def end(self) -> None:
        """An overflow is a failure only if the model said nothing after it."""
        if self._overflow:
            self._fail(self._overflow)

    def _hear_part(self, kind: str, part: dict[str, Any]) -> None:
        if part.get("synthetic") or part.get("messageID") in self._summaries:
            return
        self._overflow, conversation = None, self._conversation
        if kind == "text":
            if part["text"].strip():
                conversation.add(Item(kind="text", text=_valid(part["text"])))
        elif part["tool"] not in _TEST_TOOLS or not _has_card(part["state"]):
            conversation.add(_tool_item(part["tool"], part["state"], conversation.workspace))

    def _fail(self, error: dict[str, Any]) -> None:
        cause, remedy = explain_error(error)
        if self._is_new(cause):
            self._conversation.notify(_valid(cause), remedy, failed=True)

    def _is_new(self, text: str) -> bool:
        is_new = text not in self._told
        self._told.add(text)
        return is_new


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
