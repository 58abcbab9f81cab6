"""Our lines go into any wp-config.php, run, and come out without a trace."""

import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from plugincompass.hosts.ssh import rewrites, wp_config

quick = settings(derandomize=True, max_examples=40, deadline=None, database=None)
OPENINGS = ["<?php\n", "<?php ", "\ufeff<?php\n", "<?php\n/** a */\ndeclare(strict_types=1);\n"]
LINES = [
    "// require_once 'wp-settings.php';\n",
    "/* require ABSPATH . 'wp-settings.php'; */\n",
    "$note = 'require wp-settings.php';\n",
    "# it's a comment\n",
    "$table_prefix = 'host_';\n",
]
ENDINGS = [
    "require_once __DIR__ . '/wp-settings.php';\n",
    "require_once( __DIR__ . '/wp-settings.php' );",
    "if ( true ) {\n\trequire __DIR__ . '/wp-settings.php';\n}\n?>\n",
]
configs = st.builds(
    lambda opening, lines, ending, newline: "".join([opening, *lines, ending]).replace(
        "\n", newline
    ),
    st.sampled_from(OPENINGS),
    st.lists(st.sampled_from(LINES), max_size=4),
    st.sampled_from(ENDINGS),
    st.sampled_from(["\n", "\r\n"]),
)


@quick
@given(config=configs, folder_name=st.text("a '\\$é", min_size=1, max_size=5))
def test_hooks_run_and_come_out_exactly(tmp_path_factory, config, folder_name):
    folder = tmp_path_factory.mktemp("config") / folder_name
    folder.mkdir()
    gate = folder / "gate.php"
    gate.write_text("<?php function plugincompass_table_prefix() { return 'ours_'; }")
    (folder / "wp-settings.php").write_text("<?php echo $table_prefix, SITE;")
    hooked = wp_config.with_hooks(config, str(gate))
    assert wp_config.with_hooks(hooked, str(gate)) == hooked
    converted = wp_config.with_network(hooked, {"SITE": folder_name})
    assert wp_config.with_hooks(converted, str(gate)) == converted
    (folder / "wp-config.php").write_bytes(converted.encode())
    ran = subprocess.run(["php", "-n", folder / "wp-config.php"], capture_output=True, text=True)
    assert ran.stdout.lstrip("\ufeff") == f"ours_{folder_name}"
    restored = wp_config.without(converted, wp_config.NETWORK_MARK)
    assert wp_config.without(restored, wp_config.HOOK_MARK) == config


@quick
@given(st.text())
def test_apache_rules_come_out_exactly(htaccess):
    once = rewrites.with_apache_rules(htaccess, "/blog")
    assert rewrites.with_apache_rules(once, "/blog") == once
    assert rewrites.without_apache_rules(once) == htaccess
