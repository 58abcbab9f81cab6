"""`wp` in a scenario stays within its own site."""

import shlex

from plugincompass.hosts.php_code import CODE_DIR
from tests.support import custom, only, step

REFUSED = [
    "db reset --yes",
    "sql drop --yes",
    "search-replace a b --all-tables",
    "site delete 2 --yes",
    "blog delete 2 --yes",
    "core update",
    "core multisite-convert",
    "config set A b",
    "config list",
    "config get DB_PASSWORD",
    "maintenance-mode activate",
    "cli update",
    "server",
    "plugin upgrade sample",
    "plugin install absent.zip --force",
    "theme delete absent",
    "option get home --url=other.invalid",
    "option get home --url={site_url}0",
    "option get home --path=/absent",
    "option get home --ssh=other.invalid",
    "option get home --http=other.invalid",
    "@live option get home",
    """eval 'WP_CLI::runcommand("db reset --yes");'""",
    """eval 'WP_CLI::runcommand("blog delete 2", ["launch" => false]);'""",
]
ALLOWED = [
    "db prefix",
    "db query 'SELECT 1'",
    "core version",
    "config path",
    "option get home --url={site_url}/sample-page/",
    "--version",
    """eval 'WP_CLI::runcommand("option get home");'""",
    """eval 'WP_CLI::runcommand("option get home", ["launch" => false]);'""",
]


async def test_a_refused_command_makes_the_request_invalid(run, make_plugin):
    result = await run(make_plugin(), custom("Reset", "wp db reset --yes || true"))
    assert result.status == "invalid"
    assert "`wp db reset` is refused" in only(result.errors, "command_refused").message


async def test_what_is_refused_and_what_is_not(run, make_plugin):
    early = shlex.quote(str(CODE_DIR / "wp-cli/guard-early.php"))
    lines = [f"wp {command}" for command in REFUSED]
    lines.append(f"WP_CLI_EARLY_REQUIRE={early} wp package list")
    # The first refusal ends a run, so one step tries them all and prints those that got by.
    checks = [
        f"{line} 2>&1 | grep -q 'is refused: ' || echo 'got by: {number}'"
        for number, line in enumerate(lines)
    ]
    allowed = [custom(command, f"wp {command}") for command in ALLOWED]
    result = await run(make_plugin(), *allowed, custom("All", "\n".join([*checks, "echo done"])))
    assert [command for command in ALLOWED if step(result, command).status != "passed"] == []
    assert step(result, "All").output.strip() == "done"
