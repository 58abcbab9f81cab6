"""A program that was written against a release keeps working."""

import json
import re

import pytest

from tests.release import surface
from tests.release.surface import breaks
from tests.support import ROOT

RELEASES = sorted((ROOT / "tests/fixtures/surfaces").glob("*.json"))


@pytest.fixture(params=RELEASES, ids=lambda file: file.stem)
def released(request):
    return json.loads(request.param.read_text())


def test_the_python_interface_is_kept(released):
    assert list(breaks(released["python"], surface.python())) == []


def test_the_models_and_settings_are_kept(released):
    assert list(breaks(released["models"], surface.models(released["models"]))) == []


def test_the_commands_and_flags_are_kept(released):
    assert list(breaks(released["commands"], surface.commands())) == []


async def test_the_mcp_tools_are_kept(released, settings):
    assert list(breaks(released["tools"], await surface.tools(settings))) == []


def test_the_routes_are_kept(released, settings):
    assert list(breaks(released["routes"], surface.routes(settings))) == []


def test_the_finding_codes_are_still_documented(released):
    documented = re.findall(r"`(\w+)`", (ROOT / "docs/findings.md").read_text())
    assert list(breaks(released["codes"], documented)) == []


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"a": {}}, {"a": {}, "b": {"default": "1", "inner": {"required": True}}}, []),
        ({"a": ["x"]}, {"a": ["y", "x"]}, []),
        ({"a": {"required": True}}, {"a": {"default": "1"}}, []),
        ({"a": {}}, {}, ["/a is gone"]),
        ({"a": ["x", "y"]}, {"a": ["x"]}, ["/a has lost y"]),
        ({"a": {"default": "1"}}, {"a": {"default": "2"}}, ["/a/default was 1, and is 2"]),
        ({"a": {}}, {"a": {"required": True}}, ["/a is now required"]),
        ({}, {"a": {"required": True}}, ["/a is new and required"]),
    ],
)
def test_only_additions_are_allowed(before, after, expected):
    assert list(breaks(before, after)) == expected
