"""What tests share besides fixtures."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXAMPLE = ROOT / "examples" / "vendor-login"
RSVP = ROOT / "examples" / "event-rsvp"
# Its release in broken/ works on a fresh site, and crashes after an update from that in previous/.
BAD_UPDATE = ROOT / "tests/fixtures/cases/journeys/update-option-shape-changed"
# Filled by `python -m tests.prefetch`, so that the tests themselves need no network.
CACHE = ROOT / ".cache" / "tests"
NPM_CACHE = ROOT / ".cache" / "npm"
OPENCODE = ROOT / ".cache" / "opencode"
DEBIAN_WORDPRESS = ROOT / ".cache" / "debian-wordpress"
DEBIAN_MIRROR = ROOT / ".cache" / "debian-mirror"
# tests/quick.py swaps in an empty one for each test that may start no server.
home_cache = CACHE


def codes(findings):
    return [finding.code for finding in findings]


def only(findings, code):
    (finding,) = [finding for finding in findings if finding.code == code]
    return finding


def step(result, name):
    tallies = (result.test_results.cli_tests, result.test_results.visual_tests)
    (found,) = [step for tally in tallies for step in tally.results if step.name == name]
    return found


def line_of(plugin, text, file=None):
    """The line of a plugin's file that holds a text."""
    lines = (plugin / (file or f"{plugin.name}.php")).read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if text in line]
    return number


def custom(name, command, **assertions):
    return {"name": name, "type": "custom", "wp_cli_command": command, "assertions": assertions}


async def with_short_limit(limit, run_within):
    """A busy machine rightly gives no verdict within a short limit, so raise it as the hint says."""
    for scale in (1, 3, 9):
        result = await run_within(limit * scale)
        if not {"host_slow", "timeout"} & {*codes(result.errors)}:
            break
    return result


def private_home(folder):
    """A PLUGINCOMPASS_HOME with its own state and the shared, warm cache."""
    folder.mkdir(parents=True)
    home_cache.mkdir(parents=True, exist_ok=True)
    (folder / "cache").symlink_to(home_cache)
    return folder


def but_weak(warnings):
    """For a test whose scenarios only drive the site, and are rightly called weak."""
    return [warning for warning in warnings if warning.code != "scenario_weak"]


def required_plugin(slug):
    """The real one where a variable names its folder, or else its stand-in."""
    real = os.environ.get(f"PLUGINCOMPASS_TEST_{slug.upper().replace('-', '_')}")
    return {"plugin_slug": slug, "source_url": real or str(ROOT / "tests/fixtures" / slug)}
