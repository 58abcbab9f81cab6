"""Settles whose fault something is by doing it again without the plugin."""

import re

from plugincompass.checks.client import Visit
from plugincompass.checks.traffic import Traffic
from plugincompass.findings.blame import Blame
from plugincompass.findings.interpret import FATAL_CODES, interpret
from plugincompass.findings.records import of_kind
from plugincompass.models.problems import HostError, InvalidRequest
from plugincompass.models.result import Finding

_SCENARIOS_CODE = re.compile(r"/Eval(File)?_Command\.php")
# These load the plugin even in a control.
_LOADING_VERBS = {"activate", "toggle", "uninstall"}


async def settle(findings: list[Finding], traffic: Traffic, blame: Blame) -> list[Finding]:
    """Give the plugin the faults that it caused in others' code, and clear it of the rest."""
    doubtful = [finding for finding in findings if _is_doubtful(finding)]
    if not doubtful or traffic.last is None:
        return findings
    if await _is_scenarios_own_code(doubtful, traffic):
        return [finding for finding in findings if finding not in doubtful]
    control = Traffic(traffic.connection, traffic.limit, without_plugin=True)
    if isinstance(traffic.last, Visit):
        await control.visit(traffic.last)
    else:
        await control.command(traffic.last if doubtful[0].code != "hang" else "wp eval 1\\;")
    seconds = [end.data["seconds"] for end in of_kind(await control.records(), "end")]
    is_slow = not seconds or max(seconds) > max(traffic.limit.seconds / 4, 1)
    also_without = {finding.code for finding in interpret(await control.records(), blame)}
    for finding in doubtful:
        if finding.code == "hang" and (is_slow or "hang" in also_without):
            raise HostError(
                "host_slow",
                "A step ran out of time, and the site is slow without the plugin too.",
                "Run again when the host is less busy, or raise TEST_STEP_TIMEOUT.",
            )
        is_unplaced_hang = finding.code == "hang" and finding.source != "plugin"
        if is_unplaced_hang and await _line_hangs_without_plugin(traffic, blame):
            raise command_never_ends(traffic)
        if finding.code not in also_without:
            finding.source = "plugin"
        elif finding.code in FATAL_CODES and finding.source != "plugin":
            raise HostError(
                finding.code,
                f"The same step fails without the plugin: {finding.message}",
                "Try another version of WordPress, PHP or the dependency.",
                finding.source,
            )
    return findings


def _is_doubtful(finding: Finding) -> bool:
    if finding.code == "hang":
        return True
    if finding.code in FATAL_CODES:
        return finding.source != "plugin"
    # A filter can spoil a query that WordPress sends.
    return finding.code == "sql_error" and finding.source == "core"


async def _is_scenarios_own_code(doubtful: list[Finding], traffic: Traffic) -> bool:
    """Faults in what `wp eval` was given show in its exit status; they are not the site's."""
    if any(finding.source == "plugin" for finding in doubtful) or isinstance(traffic.last, Visit):
        return False
    records = of_kind(await traffic.records(), "fatal", "hang", "sql_error")
    places = [text for r in records for text in (r.message, *(frame.file for frame in r.stack))]
    if not any(_SCENARIOS_CODE.search(text) for text in places):
        return False
    if any(finding.code == "hang" for finding in doubtful):
        raise command_never_ends(traffic)
    return True


async def _line_hangs_without_plugin(traffic: Traffic, blame: Blame) -> bool:
    """A command that had to be killed leaves no stack to say whose code was running."""
    line = traffic.last
    if not isinstance(line, str) or _LOADING_VERBS & {*plugin_verbs(line, blame.plugin.slug)}:
        return False
    control = Traffic(traffic.connection, traffic.limit, without_plugin=True)
    done = await control.command(line)
    if hangs := of_kind(await control.records(), "hang"):
        return blame.of_stack(hangs[0].stack, is_fatal=True).source != "plugin"
    return done.exit_code is None


def plugin_verbs(line: str, slug: str) -> list[str]:
    """The `wp plugin` subcommands that a shell line applies to this plugin, in order."""
    name = rf"""(?:--all\b|['"]?{re.escape(slug)}(?![\w.-]))"""
    return re.findall(rf"\bplugin\s+([\w-]+)[^;&|\n]*?\s{name}", line)


def command_never_ends(traffic: Traffic) -> InvalidRequest:
    return InvalidRequest(
        "command_timeout",
        f"The command did not end within {traffic.limit.seconds:.0f} s, and the plugin's code "
        f"was not running: {str(traffic.last)[:200]}",
        "Use a command that ends by itself, or raise TEST_STEP_TIMEOUT and timeout.",
    )
