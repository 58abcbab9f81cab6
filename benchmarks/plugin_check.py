"""What Plugin Check reports on the test cases, or on a folder of plugins, for docs/accuracy.md.

A fault counts as found if the broken plugin gets a report at one of the fault's places, with a
code that its repaired twin gets fewer times.
"""

import argparse
import asyncio
import json
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from plugincompass import Settings, run_test
from tests.support import ROOT, private_home

# A request may name 50 required plugins.
_AT_ONCE = 48
_CATEGORIES = "general,security,performance,accessibility"


async def reports(plugins, plugin_check, settings):
    """By plugin: each report's file, line, type and code."""
    found = {}
    while waiting := [plugin for plugin in plugins if plugin not in found]:
        # A site holds one plugin of each slug.
        batch = list({plugin.name: plugin for plugin in waiting}.values())[:_AT_ONCE]
        required = [{"plugin_slug": "plugin-check", "source_url": str(plugin_check)}]
        required += [
            {"plugin_slug": p.name, "source_url": str(p), "activate": False} for p in batch
        ]
        scenarios = [
            {
                "name": p.name,
                "type": "custom",
                "wp_cli_command": f"wp plugin check {p.name} --categories={_CATEGORIES} "
                "--format=csv --fields=line,type,code | sed 's/^/report /' >> {error_log}",
            }
            for p in batch
        ]
        for scenario in scenarios:
            marked = f"echo 'plugin {scenario['name']}' >> {{error_log}}; "
            scenario["wp_cli_command"] = marked + scenario["wp_cli_command"]
        request = {"plugin_path": ROOT / "examples/vendor-login", "required_plugins": required}
        request |= {"audit": False, "auto_fix": False, "use_spec_file": False, "timeout": 3000}
        result = await run_test(request | {"test_scenarios": scenarios}, settings=settings)
        assert result.status in ("passed", "failed"), result.errors
        by_name = {p.name: found.setdefault(p, []) for p in batch}
        for line in Path(result.artifacts_path, "php.log").read_text().splitlines():
            kind, _, rest = line.partition(" ")
            if kind == "plugin":
                current = by_name[rest]
            elif rest.startswith("FILE: "):
                file = rest.removeprefix("FILE: ")
            elif kind == "report" and rest[:1].isdigit():
                number, severity, code = rest.split(",")[:3]
                current.append((file, int(number), severity, code))
    return found


def is_at(report, place):
    file, _, lines = place.partition(":")
    first, _, last = lines.partition("-")
    return report[0] == file and (not lines or int(first) <= report[1] <= int(last or first))


async def score_cases(plugin_check, settings):
    facts = {
        f.parent: json.loads(f.read_text()) for f in ROOT.glob("tests/fixtures/cases/*/*/case.json")
    }
    cases = sorted(c for c in facts if (c / "fixed").exists() and not facts[c].get("requires"))
    broken, fixed = ([next((c / twin).iterdir()) for c in cases] for twin in ("broken", "fixed"))
    said = await reports(broken, plugin_check, settings)
    said |= await reports(fixed, plugin_check, settings)
    found, total = Counter(), Counter()
    for case, one, twin in zip(cases, broken, fixed, strict=True):
        extra = Counter(r[3] for r in said[one]) - Counter(r[3] for r in said[twin])
        places, group = facts[case]["places"], case.parent.name
        total[group] += 1
        found[group] += any(
            r[3] in extra and (not places or any(is_at(r, p) for p in places)) for r in said[one]
        )
    for group in total:
        print(f"{group}: {found[group]} of {total[group]} faults found")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin_check", type=Path, help="Plugin Check's folder")
    parser.add_argument("--plugins", type=Path, help="a folder of plugins, in place of the cases")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        settings = Settings(
            home=private_home(Path(scratch, "home")), cleanup_delay=0, step_timeout=300
        )
        if not options.plugins:
            await score_cases(options.plugin_check, settings)
            return
        said = await reports(sorted(options.plugins.iterdir()), options.plugin_check, settings)
        for plugin, lines in said.items():
            print(plugin.name, dict(Counter(line[2] for line in lines)))


if __name__ == "__main__":
    asyncio.run(main())
