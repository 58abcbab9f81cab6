"""Listen, print the link, and serve until a signal."""

import secrets
import socket
from collections.abc import Sequence
from contextlib import suppress

import uvicorn

from plugincompass.models.problems import InvalidRequest
from plugincompass.models.settings import Settings
from plugincompass.web.app import build_app

_SHORTEST_TOKEN = 16


def run_server(settings: Settings, host: str, port: int, host_names: Sequence[str]) -> None:
    token = settings.token.get_secret_value() if settings.token else secrets.token_urlsafe(24)
    if len(token) < _SHORTEST_TOKEN or not token.isascii():
        raise InvalidRequest(
            "invalid_setting",
            f"PLUGINCOMPASS_TOKEN needs {_SHORTEST_TOKEN} or more ASCII characters.",
            "It lets its holder run code here. Choose a random one, or unset it to be given one.",
        )
    app = build_app(settings, token, [host, *host_names])
    listener = _listen(host, port)
    name = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    # A token that outlives this process stays out of the service's log.
    shown = "$PLUGINCOMPASS_TOKEN" if settings.token else token
    print(f"Open http://{name}:{listener.getsockname()[1]}/?token={shown}", flush=True)
    # An access log would hold that link.
    config = uvicorn.Config(
        app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=2
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise InvalidRequest(
            "cannot_listen",
            f"Nothing can listen on {host}, port {port}: {error.strerror}.",
            "Choose another --port or --host.",
        ) from error
