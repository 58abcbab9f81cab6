"""What a request gets that is still under way when the server stops."""

import asyncio
from typing import Any

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_SECONDS_TO_CLEAN_UP = 10


class AnswerWhenStopping:
    """Uvicorn cancels such a request, logs that as a crash, and exits without waiting for it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._under_way: set[asyncio.Task[Any]] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._answer if scope["type"] == "http" else self._live)(scope, receive, send)

    async def _live(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def after_requests() -> Message:
            message = await receive()
            if message["type"] == "lifespan.shutdown" and self._under_way:
                await asyncio.wait(self._under_way, timeout=_SECONDS_TO_CLEAN_UP)
            return message

        await self._app(scope, after_requests, send)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        task, has_answered = asyncio.current_task(), False
        assert task

        async def noting(message: Message) -> None:
            nonlocal has_answered
            has_answered = True
            await send(message)

        self._under_way.add(task)
        try:
            await self._app(scope, receive, noting)
        except asyncio.CancelledError:
            if not has_answered:
                said = "The server is stopping. Ask again when it has been started."
                await PlainTextResponse(said, 503)(scope, receive, send)
        finally:
            self._under_way.discard(task)
