"""What each of the audit's shortcuts saves. Run as a module, this is the command without one of them."""

import atexit
import json
import sys
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import AsyncMock, patch

from benchmarks.job import output_of, start
from benchmarks.measuring import in_turn
from tests.stack.client import environment
from tests.support import ROOT

_PLAYER = "plugincompass.checks.actions.replay._Player"
_VARIATIONS = "plugincompass.checks.variations"
_SCRIPTED = (
    ROOT / "tests/fixtures/cases/security/handler-without-capability-check/fixed/notice-strip"
)
_ALL = "with all of them"
_WITHOUT = {
    _ALL: {},
    "each journey from its start": {f"{_PLAYER}.known_part": lambda *_: 0},
    "a new login for each journey": {f"{_PLAYER}._log_in": AsyncMock()},
    "every condition on every journey": {
        f"{_VARIATIONS}.unusual_site.feels": lambda _, condition: condition != "needs permalinks",
        f"{_VARIATIONS}.unusual_site.on_new_paths": lambda visits, _: iter(visits),
        f"{_VARIATIONS}.later.feels": lambda *_: True,
    },
}


async def levers(place):
    env = environment(place.embedded.model_copy(update={"cleanup_delay": 0}))
    steps = place.scratch / "steps.json"

    async def audit(plugin, way):
        command = (sys.executable, "-m", __name__, way, steps, "test", plugin, "--json")
        result = json.loads(await output_of(await start(*command, "--audit", env=env)))
        assert result["ok"], result["errors"]

    for name in ("event-rsvp", "boat-tour"):
        print(f"  {name}")
        plugin = ROOT / "examples" / name
        seconds = await in_turn({way: partial(audit, plugin, way) for way in [*_WITHOUT][::-1]}, 1)
        for way in [*_WITHOUT][1:]:
            print(f"  {way}: {seconds[way] / seconds[_ALL]:.2f} times as long")
    await audit(_SCRIPTED, _ALL)
    for kind, times in json.loads(steps.read_text()).items():
        print(f"  {kind}: {len(times)} steps, {median(times) * 1000:.0f} ms at the median")


def _time_scripts(file):
    """Without the replay, each of a script's requests would be a page in the browser."""
    from plugincompass.checks.actions.replay import _Player

    times, perform = defaultdict(list), _Player._perform

    async def timed(player, action, previous):
        began, trace = time.perf_counter(), await perform(player, action, previous)
        if action.kind == "browser" or action.exchange:
            kind = "a script's request, replayed" if action.exchange else "a page in the browser"
            times[kind].append(time.perf_counter() - began)
        return trace

    patch.object(_Player, "_perform", timed).start()
    atexit.register(lambda: Path(file).write_text(json.dumps(times)))


if __name__ == "__main__":
    from plugincompass.cli import main

    for target, stand_in in _WITHOUT[sys.argv.pop(1)].items():
        patch(target, stand_in).start()
    _time_scripts(sys.argv.pop(1))
    main()
