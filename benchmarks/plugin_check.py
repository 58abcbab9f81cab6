"""What Plugin Check reports on the test cases, or on a folder of plugins, for docs/accuracy.md.

A fault counts as found if the broken plugin gets a report at one of the fault's places, with a
code that its repaired twin gets fewer times.
"""

import argparse
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.real_plugins import audit
from plugincompass import Settings
from tests.stack.client import environment
from tests.support import ROOT, private_home

# The cases have no readme and only a short header, which says nothing about their code.
_ABOUT_PACKAGING = ("readme", "header", "trademark", "license")


def reports(plugin, tool, env):
    flags = ["--no-audit", "--enable", "plugin-check", "--require", tool]
    result = audit(plugin, flags, env)
    if "Plugin Check" not in " ".join((result["audit"] or {}).get("exercised", [])):
        print(f"{plugin}: no report: {[error['message'][:150] for error in result['errors']]}")
    return [found for found in result["warnings"] if found["code"].startswith("plugin_check.")]


def errors_in_code(found):
    return [
        each
        for each in found
        if each["message"].startswith("Plugin Check (error)")
        and not any(word in each["code"].lower() for word in _ABOUT_PACKAGING)
    ]


def is_at(found, place):
    file, _, lines = place.partition(":")
    first, _, last = lines.partition("-")
    line = found["line"] or 0
    return found["file"] == file and (not lines or int(first) <= line <= int(last or first))


def score(case, check):
    """The row of the table that the case counts in, and whether it counts."""
    if (case / "sound").exists():
        return "sound plugins given an error", bool(errors_in_code(check(*case.glob("sound/*"))))
    places = json.loads((case / "case.json").read_text())["places"]
    found = check(*case.glob("broken/*"))
    placed = {f["code"] for f in found if not places or any(is_at(f, p) for p in places)}
    if placed:
        twin = check(*case.glob("fixed/*"))
        placed &= set(Counter(f["code"] for f in found) - Counter(f["code"] for f in twin))
    print(f"{case.parent.name}/{case.name}: {sorted(placed) or 'not found'}", flush=True)
    return f"{case.parent.name}: faults found", bool(placed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin_check", type=Path, help="Plugin Check's folder")
    parser.add_argument("--plugins", type=Path, help="a folder of plugins, in place of the cases")
    parser.add_argument("--jobs", type=int, default=1, help="plugins to check at once")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        env = environment(Settings(home=private_home(Path(scratch, "home")), cleanup_delay=0))
        check = partial(reports, tool=options.plugin_check, env=env)
        if options.plugins:
            plugins = sorted(options.plugins.iterdir())
            for plugin, found in zip(plugins, pool.map(check, plugins), strict=True):
                errors = errors_in_code(found)
                print(f"{plugin.name}: {len(found)} reports, {len(errors)} errors in its code")
                print("".join(f"    {f['file']}:{f['line']} {f['code']}\n" for f in found), end="")
            return
        cases = [
            file.parent
            for file in sorted(ROOT.glob("tests/fixtures/cases/*/*/case.json"))
            if (file.parent / "fixed").exists() or (file.parent / "sound").exists()
            if not json.loads(file.read_text()).get("requires")
        ]
        counts = Counter(pool.map(partial(score, check=check), cases))
    for row in dict.fromkeys(row for row, _ in counts):
        print(f"{row}: {counts[row, True]} of {counts[row, True] + counts[row, False]}")


if __name__ == "__main__":
    main()
