"""`python -m benchmarks [SECTION]...`"""

import asyncio
import sys
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import audit, faults, guarding, levers, load, servers, speed
from plugincompass import Settings
from tests.stack import Stack
from tests.stack.client import set_up, settings_for
from tests.support import private_home

SECTIONS = [speed.embedded, speed.ssh, speed.distance, speed.extras, speed.profile, servers.servers]
SECTIONS += [audit.audits, audit.retest, audit.memory, levers.levers]
SECTIONS += [guarding.guarding, load.crowd, load.growth, load.endurance, load.limits, faults.faults]


class Place:
    """Fresh hosts, so that no section inherits another's sites."""

    def __init__(self, held):
        self._held = held
        self.scratch = Path(held.enter_context(TemporaryDirectory()))
        self.embedded = Settings(home=private_home(self.scratch / "home"))

    @cached_property
    def stack(self):
        stack = self._held.enter_context(Stack())
        set_up(stack, self.scratch)
        return stack

    @property
    def ssh(self):
        return settings_for(self.stack, self.embedded.home)


def main(names):
    sections = {section.__name__: section for section in SECTIONS}
    if unknown := set(names) - sections.keys():
        sys.exit(f"There is no section {unknown.pop()}. Choose from: {' '.join(sections)}.")
    sys.stdout.reconfigure(line_buffering=True)
    for name in names or sections:
        print(f"\n{name}")
        with ExitStack() as held:
            asyncio.run(sections[name](Place(held)))


main(sys.argv[1:])
