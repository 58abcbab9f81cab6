"""`make real-plugins PLUGINS=folder`: audit each plugin in a folder, and print what was found.

Some plugins call outside hosts with raw cURL, so each is run with no network.
"""

import argparse
import json
import subprocess
import sys
from compileall import compile_dir
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, mkdtemp

from plugincompass import Settings
from tests.stack.client import environment
from tests.support import EXAMPLE, ROOT, private_home


def audit(plugin, flags, env):
    command = [sys.executable, "-m", "plugincompass", "test", plugin, "--json", *flags]
    # Our own example goes first, and may have to fetch WordPress.
    offline = [ROOT / "scripts/without-network"] * (plugin != EXAMPLE)
    return json.loads(subprocess.run([*offline, *command], env=env, capture_output=True).stdout)


def at_commit(commit, scratch, env):
    """The environment in which the command runs that commit's source."""
    archive = subprocess.run(
        ["git", "archive", commit, "src"], cwd=ROOT, capture_output=True, check=True
    )
    subprocess.run(["tar", "-x", "-C", scratch], input=archive.stdout, check=True)
    compile_dir(f"{scratch}/src", quiet=1)
    # In one home, the two versions would replace each other's WordPress and templates.
    return env | {"PYTHONPATH": f"{scratch}/src", "PLUGINCOMPASS_HOME": mkdtemp(dir=scratch)}


def ran(*results):
    measured = [result["coverage"] for result in results if result.get("coverage")]
    reached, total = (sum(each[key] for each in measured) for key in ("reached", "total"))
    return f"{reached} of {total} blocks ran ({reached / total:.1%})" if total else "no coverage"


def show(name, result):
    counts = f"{len(result['errors'])} errors, {len(result['warnings'])} warnings"
    print(f"{name}: {result['status']}, {counts}, {ran(result)}, {result['duration'] / 1000:.1f} s")
    for kind in ("errors", "warnings"):
        for found in result[kind]:
            place = f"{found['file']}:{found['line']}" if found["file"] else found["source"]
            message = " ".join(found["message"].split())[:220]
            print(f"    {kind[:-1]} {found['code']} {place} [{found['step']}] {message}")
    sys.stdout.flush()


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to each test.")
    parser.add_argument("folder", type=Path, help="holds plugins, as folders or zips")
    parser.add_argument("--jobs", type=int, default=1, help="plugins to test at once")
    parser.add_argument("--results", type=Path, help="a folder for each result's JSON")
    beside = parser.add_mutually_exclusive_group()
    beside.add_argument("--against", metavar="COMMIT", help="also time each plugin at that commit")
    beside.add_argument(
        "--without", nargs="+", metavar="CHECK", help="also time each plugin without these checks"
    )
    options, flags = parser.parse_known_args()
    plugins = sorted(p for p in options.folder.iterdir() if p.is_dir() or p.suffix == ".zip")
    results, seconds_before = [], []
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        env = environment(Settings(home=private_home(Path(scratch, "home")), cleanup_delay=0))
        ways, other_way = [(flags, env)], ""
        if options.against:
            ways.append((flags, at_commit(options.against, scratch, env)))
            other_way = f"at {options.against}"
        if options.without:
            ways.append(([*flags, *(f"--disable={check}" for check in options.without)], env))
            other_way = "without those checks"
        for way in ways:
            # Builds the template, which the first plugin should not pay for.
            audit(EXAMPLE, *way)
        turns = pool.map(lambda plugin: [audit(plugin, *way) for way in ways], plugins)
        for plugin, (result, *earlier) in zip(plugins, turns, strict=True):
            show(plugin.name, result)
            for other in earlier:
                seconds_before.append(other["duration"] / 1000)
                print(
                    f"    {other_way.capitalize()}: {other['status']}, {seconds_before[-1]:.1f} s"
                )
            results.append(result)
            if options.results:
                options.results.mkdir(parents=True, exist_ok=True)
                (options.results / f"{plugin.stem}.json").write_text(json.dumps(result))
    if not results:
        sys.exit(f"{options.folder} holds no plugin. Put each one's folder or zip in it.")
    errors, warnings = (
        sum(len(result[kind]) for result in results) for kind in ("errors", "warnings")
    )
    passed, seconds = sum(r["ok"] for r in results), median(r["duration"] for r in results) / 1000
    print(
        f"{passed} of {len(results)} passed: {errors} errors, {warnings} warnings, median {seconds:.1f} s"
    )
    print(f"In all: {ran(*results)}")
    if seconds_before:
        before = median(seconds_before)
        print(f"The median is {seconds / before:.2f} times that {other_way} ({before:.1f} s)")


if __name__ == "__main__":
    main()
