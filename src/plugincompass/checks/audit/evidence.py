"""How much a call proves when we made it up, and may not have given it what it expects."""

import re
from collections.abc import Callable

from plugincompass.checks.audit.inventory import Callback
from plugincompass.findings.blame import Blame
from plugincompass.findings.interpret import FATAL_CODES
from plugincompass.findings.records import Frame
from plugincompass.models.result import Finding

Sieve = Callable[[list[Finding]], list[Finding]]

# No argument could have prevented these.
_CERTAIN = re.compile(
    r"undefined (function|method|constant)|(Class|Interface|Trait) .* not found|Cannot (re)?declare"
    r"|(private|protected) method|Non-static method|\$this when not|Too few arguments"
    r"""|Failed opening required '[^']*[^/'-]\.php'""",
    re.I,
)
_ALWAYS = {
    "php_parse_error",
    "callback_missing",
    "early_output",
    "shortcode_echoes",
    "block_echoes",
}
_FROM_NO_INPUT = re.compile(
    r"Undefined (array key|index|offset)|\bnull\b|on (bool|false|string)|(bool|false|string) given"
    r"|of type (bool|string)|string offset|by zero|Uncaught \S*Exception|ValueError|non-numeric"
    r"|Unsupported operand|Failed (to open|opening)",
    re.I,
)
_READS_INPUT = re.compile(
    rb"\$_(GET|POST|REQUEST|FILES|COOKIE|SERVER|SESSION)|filter_input|php://|func_get_arg"
)


def _is_certain(finding: Finding, others: list[Finding]) -> bool:
    if finding.code in _ALWAYS or _CERTAIN.search(finding.message):
        return True
    # A forgotten `global $wpdb;` ends in a call on null, as a missing argument does.
    place = (finding.file, finding.line)
    return finding.code in FATAL_CODES and any(
        (other.file, other.line) == place
        and re.search(r"Undefined variable:? \$?(wpdb|wp_\w+)", other.message)
        for other in others
    )


def _reads_no_input(callback: Callback | None, finding: Finding, blame: Blame) -> bool:
    """Whether the fault lies in a callback that takes nothing, so that our call lacked nothing."""
    if not callback or blame.of_frame(Frame(callback.file, 0)).file != finding.file:
        return False
    if not (finding.file and callback.line <= (finding.line or 0) <= callback.last_line):
        return False
    lines = blame.plugin.files.get(finding.file, b"").split(b"\n")
    body = b"\n".join(lines[callback.line - 1 : callback.last_line])
    return not (callback.parameters or _READS_INPUT.search(body))


def _is_in_a_refusal(finding: Finding, blame: Blame) -> bool:
    """Whether the fault lies in the very line that turns our made-up call away."""
    lines = blame.plugin.files.get(finding.file or "", b"").split(b"\n")
    line = b"".join(lines[(finding.line or 1) - 1 : finding.line or 0])
    return bool(re.match(rb"\s*(return\s+new\s+WP_Error|throw\s+new)\b", line))


def partial(blame: Blame, callback: Callback | None = None) -> Sieve:
    """For a call that users also make bare, like a shortcode: all counts but what no input explains."""

    def sieve(findings: list[Finding]) -> list[Finding]:
        lacked_input = any(
            "Undefined array key" in f.message or "Undefined index" in f.message for f in findings
        )
        return [
            finding
            for finding in findings
            if _is_certain(finding, findings)
            or (not lacked_input and _reads_no_input(callback, finding, blame))
            or not (
                _FROM_NO_INPUT.search(finding.message)
                or (lacked_input and finding.code in ("sql_error", "hang"))
            )
        ]

    return sieve


def blind(blame: Blame, callback: Callback | None = None) -> Sieve:
    """For a call that is never made bare, like an ajax action: only what is certain counts."""

    def sieve(findings: list[Finding]) -> list[Finding]:
        return [
            finding
            for finding in partial(blame, callback)(findings)
            if (_is_certain(finding, findings) and not _is_in_a_refusal(finding, blame))
            or _reads_no_input(callback, finding, blame)
        ]

    return sieve
