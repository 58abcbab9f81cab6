"""The Builder's pages, and what its script calls."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, JsonValue, StringConstraints
from sse_starlette import EventSourceResponse

from plugincompass.builder import workspace
from plugincompass.builder.conversation import Conversation
from plugincompass.builder.gate import is_testing_enabled
from plugincompass.builder.opencode import MODEL_PATTERN
from plugincompass.builder.projects import Item
from plugincompass.builder.turn import Turn
from plugincompass.models.problems import Problem
from plugincompass.web.rendering import page, render
from plugincompass.web.services import Shared

router = APIRouter(prefix="/api", tags=["builder"])
pages = APIRouter(include_in_schema=False)


class NewProject(BaseModel):
    name: Annotated[
        str, StringConstraints(strip_whitespace=True, max_length=80, pattern=r"^\P{Cc}+$")
    ]


class ChatMessage(BaseModel):
    content: Annotated[str, StringConstraints(max_length=100_000, pattern=r"\S")]
    model: Annotated[str, StringConstraints(pattern=f"^({MODEL_PATTERN})?$")] | None = None
    cli: Literal["opencode"] | None = None
    # Left as it came, since only `true` may open the gate.
    externalTestingEnabled: JsonValue = False


class Models(BaseModel):
    models: list[str] = []
    problem: str | None = None


@pages.get("/")
def start_page(services: Shared) -> HTMLResponse:
    return page("start.html", projects=services.projects.names(), project=None)


@pages.get("/projects/{project_id}")
async def project_page(services: Shared, project_id: str) -> HTMLResponse:
    project = services.conversation(project_id).project
    return page("project.html", projects=services.projects.names(), project=project)


@pages.get("/projects/{project_id}/files/{name:path}")
async def file_page(services: Shared, project_id: str, name: str) -> HTMLResponse:
    conversation = services.conversation(project_id)
    return page(
        "file.html",
        projects=services.projects.names(),
        project=conversation.project,
        name=name,
        text=workspace.read_text(conversation.workspace, name),
        most=workspace.MOST_BYTES_SHOWN,
    )


@router.get("/models")
async def models(services: Shared) -> Models:
    """What OpenCode offers, or how to set it up."""
    try:
        return Models(models=await services.models.get())
    except Problem as problem:
        return Models(problem=str(problem))


@router.post("/projects", status_code=201)
def create_project(services: Shared, wanted: NewProject) -> dict[str, str]:
    return {"id": services.projects.create(wanted.name).id}


@router.post("/projects/{project_id}/messages", status_code=202)
async def send_message(services: Shared, project_id: str, message: ChatMessage) -> None:
    """The answer comes through the project's events."""
    conversation, fields = services.conversation(project_id), message.model_dump()
    if conversation.is_busy:
        raise HTTPException(409, "The agent is still answering. Wait, or stop it.")
    conversation.project.model = message.model or ""
    label = "testing on" if is_testing_enabled(fields) else "testing off"
    conversation.add(Item(kind="user", text=message.content, label=label))
    conversation.start(Turn(conversation, services.settings, services.models).answer(fields))


@router.post("/projects/{project_id}/stop", status_code=204)
async def stop(services: Shared, project_id: str) -> None:
    await services.conversation(project_id).stop()


@router.get("/projects/{project_id}/events", response_class=EventSourceResponse, status_code=200)
async def stream_project(services: Shared, project_id: str) -> EventSourceResponse:
    """Server-sent events: the whole conversation, then each change, as HTML."""
    conversation = services.conversation(project_id)

    async def changes() -> AsyncIterator[str]:
        async for items in conversation.watch():
            change: dict[str, JsonValue] = {
                "items": {str(item.number): render("item.html", item=item) for item in items},
                "busy": conversation.is_busy,
            }
            if not items or any(item.kind != "test" or item.result for item in items):
                change["files"] = await asyncio.to_thread(_file_list, conversation)
            yield json.dumps(change)

    return EventSourceResponse(changes())


def _file_list(conversation: Conversation) -> str:
    files = workspace.list_files(conversation.workspace)
    plugins = workspace.list_plugins(conversation.workspace, files)
    return render("files.html", project=conversation.project, files=files, plugins=plugins)


@router.get("/projects/{project_id}/zip", response_class=Response)
async def download(services: Shared, project_id: str, folder: str = ".") -> Response:
    """The plugin in a folder of the workspace."""
    root = services.conversation(project_id).workspace
    slug, content = await asyncio.to_thread(workspace.zip_plugin, root, folder)
    headers = {"Content-Disposition": f'attachment; filename="{quote(slug)}.zip"'}
    return Response(content, media_type="application/zip", headers=headers)
