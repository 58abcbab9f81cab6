"""Test a WordPress plugin on a real, disposable WordPress site."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plugincompass.models.request import RunRequest
    from plugincompass.models.result import RunResult
    from plugincompass.models.settings import Settings
    from plugincompass.run.entry import run_test

__all__ = ["RunRequest", "RunResult", "Settings", "run_test"]

_HOMES = {
    "RunRequest": "models.request",
    "RunResult": "models.result",
    "Settings": "models.settings",
    "run_test": "run.entry",
}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `plugincompass --help` does not pay for the engine.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
