"""Plugins whose right verdict is known, each of which can tell whether it is on its own site."""

import json

_CODE = """<?php
/* Plugin Name: Known */
register_activation_hook( __FILE__, fn() => add_option( 'known_owner', 'owner-NUMBER' ) );
add_shortcode( 'known', function () {
	return get_option( 'known_owner' ) . ENDING;
} );
"""


def known_plugin(folder, number, *, visual=False):
    """Every third one is broken on line 5. All share a slug."""
    plugin = folder / str(number) / "known"
    plugin.mkdir(parents=True)
    ending = "'.'" if number % 3 else f"missing_{number}()"
    code = _CODE.replace("NUMBER", str(number)).replace("ENDING", ending)
    (plugin / "known.php").write_text(code)
    own = {"contains": [f"owner-{number}"]}
    scenarios = [
        {"name": "Page", "type": "shortcode", "shortcode": "[known]", "assertions": own},
        {"name": "Option", "type": "custom", "wp_cli_command": "wp option get known_owner"},
    ]
    scenarios[1]["assertions"] = own
    if visual:
        scenarios.append({"name": "Browser", "type": "visual", "url": "/", "selector": "body"})
    spec = {"test_scenarios": scenarios, "test_mode": "both" if visual else "cli"}
    (plugin / "plugincompass.yml").write_text(json.dumps(spec))
    return plugin


def is_right(number, result):
    """Also in what it blames: a failure for any other reason is as wrong as a pass."""
    if number % 3:
        return result["status"] == "passed"
    blamed = [(e["code"], e["line"] or e["step"]) for e in result["errors"]]
    return result["status"] == "failed" and blamed == [
        ("php_fatal", 5),
        ("scenario_failed", "Page"),
    ]
