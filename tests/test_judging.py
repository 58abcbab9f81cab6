"""Blame, evidence, merging and the control, from journal records alone."""

import pytest

from plugincompass.checks import control
from plugincompass.checks.audit import evidence
from plugincompass.checks.client import Visit
from plugincompass.checks.clock import Limit
from plugincompass.findings.blame import Blame, Origin
from plugincompass.findings.ledger import Ledger
from plugincompass.findings.records import Frame, Record
from plugincompass.hosts.base import SiteFacts
from plugincompass.models.problems import HostError
from plugincompass.plugins.bundle import Bundle

SITE = SiteFacts(
    "id", "http://s", "secret", False, "wp_", "/core", "/code", "/c/wp-content", "", ""
)
OWN = Frame("/c/wp-content/plugins/a/a.php", 3)
OTHER = Frame("/c/wp-content/plugins/b/b.php", 5)
CORE = Frame("/core/wp-includes/post.php", 7)
HOOK = Frame("/core/wp-includes/class-wp-hook.php", 9)
BLAME = Blame(SITE, Bundle("a", "a.php", {}, {"a.php": b"<?php\n"}))
HERE = Origin("plugin", "a.php", 3)


@pytest.mark.parametrize(
    ("stack", "is_fatal", "source"),
    [
        ([CORE, OWN], False, "plugin"),
        ([CORE, HOOK, OWN], False, "core"),
        ([CORE, HOOK, OWN], True, "plugin"),
        ([OTHER, OWN], False, "dependency"),
        ([OTHER, OWN], True, "plugin"),
        ([OTHER, HOOK, OWN], True, "dependency"),
    ],
)
def test_a_stack_names_its_owner(stack, is_fatal, source):
    assert BLAME.of_stack(stack, is_fatal=is_fatal).source == source


@pytest.mark.parametrize(
    ("message", "bare", "blind"),
    [
        ("Call to undefined function f()", True, True),
        ("Call to a member function f() on null", False, False),
        ("Cannot use object of type stdClass as array", True, False),
    ],
)
def test_what_a_made_up_call_proves(message, bare, blind):
    found = [HERE.finding("php_fatal", message, None)]
    assert bool(evidence.partial(BLAME)(found)) == bare
    assert bool(evidence.blind(BLAME)(found)) == blind


def test_repeats_are_one_finding_and_an_error_outranks_its_warning():
    ledger = Ledger()
    for add in (ledger.warn, ledger.error, ledger.error):
        add(HERE.finding("php_fatal", "a", None))
    assert ([found.count for found in ledger.errors], ledger.warnings) == ([2], [])


@pytest.mark.parametrize("fails_without", [False, True])
async def test_the_control_settles_a_crash_in_core(monkeypatch, fails_without):
    data = {"label": "Fatal error", "disabled": "", "extensions": []}
    crash = [Record(kind="fatal", message="Boom", stack=[CORE], data=data)]

    class Replay:
        connection, limit, last = None, Limit(30, 10), Visit("/")

        def __init__(self, *_, **__): ...

        async def visit(self, _): ...

        async def records(self):
            return crash if fails_without else []

    monkeypatch.setattr(control, "Traffic", Replay)
    settling = control.settle([Origin("core").finding("php_fatal", "Boom", None)], Replay(), BLAME)
    if fails_without:
        with pytest.raises(HostError):
            await settling
    else:
        assert [found.source for found in await settling] == ["plugin"]
