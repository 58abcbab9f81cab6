"""Marks the tests that need a server, and fails any other test that starts one.

`make quick` leaves the marked ones out. The guard is always on, so `make test` keeps the marks true.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from playwright.async_api import BrowserType

from tests import support
from tests.stack import Stack
from tests.stack.servers import Server

# A test needs a server if it uses all the fixtures of one entry, directly or through others.
SERVER_FIXTURES = [
    {"run"},
    {"ssh_host"},
    {"anywhere"},
    {"fleet"},
    {"server"},
    {"model"},
    {"bare_machine"},
    {"make_plugin", "settings"},
]
ADVICE = "This test needs a server: mark it with @pytest.mark.server."
_EMPTY_CACHE = pytest.StashKey[Path]()


def pytest_itemcollected(item):
    if any(names.issubset(item.fixturenames) for names in SERVER_FIXTURES):
        item.add_marker(pytest.mark.server)


def _refuse(*_, **__):
    pytest.fail(ADVICE)


# Around the whole test, because a fixture would come after those of wider scope.
@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    if item.get_closest_marker("server"):
        return (yield)
    with pytest.MonkeyPatch.context() as patch, TemporaryDirectory() as scratch:
        patch.setattr(Stack, "__enter__", _refuse)
        patch.setattr(Server, "start", _refuse)
        patch.setattr(BrowserType, "launch", _refuse)
        # With no WordPress and no way to fetch it, even a child process can start no site.
        cache = item.stash[_EMPTY_CACHE] = Path(scratch, "cache")
        patch.setattr(support, "home_cache", cache)
        patch.setenv("npm_config_cache", f"{scratch}/npm")
        patch.setenv("npm_config_offline", "true")
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item):
    folder = (item.funcargs or {}).get("tmp_path")
    outcome = yield
    if cache := item.stash.get(_EMPTY_CACHE, None):
        if any((cache / name).exists() for name in ("runtime", "programs")):
            pytest.fail(f"It tried to fetch WordPress or a program. {ADVICE}")
        # For a test that brings a cache of its own.
        if folder and any(folder.glob("*/state/lanes")):
            pytest.fail(f"It took a lane. {ADVICE}")
    return outcome
