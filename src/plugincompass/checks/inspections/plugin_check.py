"""WordPress's own Plugin Check, with its findings among ours."""

import asyncio
import html
import re
import shlex

from pydantic import BaseModel, TypeAdapter, ValidationError

from plugincompass.checks.inspections.session import AuditSession, inspection
from plugincompass.checks.site.clock import Limit
from plugincompass.checks.site.session import head_and_tail
from plugincompass.checks.site.step import Step
from plugincompass.checks.suites import PLUGIN_CHECK
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import Fatal, Hang

FOUND = FindingType(
    "plugin_check",
    "compatibility",
    "warning",
    "Plugin Check reports something. Its own code follows ours after a dot.",
    "Change what the message names. The plugin directory's reviewers use the same tool.",
)
FAILED = FindingType(
    "plugin_check_failed",
    "setup",
    "error",
    "Plugin Check was enabled, and gave no report.",
    "Use a current release of Plugin Check. If time ran out, raise timeout.",
    "dependency",
)

# By the start of Plugin Check's code: ours that mean the same, when they are on the same line.
SAME_AS = {
    "WordPress.Security.EscapeOutput": ("output_unescaped",),
    "WordPress.Security.NonceVerification": ("nonce_missing",),
    "WordPress.DB.PreparedSQL": ("sql_injection",),
    "PluginCheck.Security.DirectDB": ("sql_injection",),
    "WordPress.WP.Deprecated": ("php_deprecated",),
    "WordPress.WP.I18n.TextDomainMismatch": ("text_domain_mismatch",),
    "Generic.Files.ByteOrderMark": ("early_output",),
}
_MOST_FINDINGS = 150
_NOTHING_FOUND = re.compile(r"^Success: ", re.M)


class Row(BaseModel):
    file: str
    line: int
    type: str
    code: str
    message: str
    docs: str | None = None


@inspection(PLUGIN_CHECK, "compatibility", "own site", is_on_by_default=False)
async def plugin_check(session: AuditSession) -> None:
    """Runs the static checks of WordPress's Plugin Check, and reports its findings as warnings."""
    tool = session.audit.plugin_check
    if tool and tool.basename not in {plugin.file for plugin in await session.list_plugins()}:
        await session.site.deploy(await asyncio.to_thread(tool.load))
    seconds = max(1, session.clock.remaining * 0.8)
    step = Step(session, Limit(seconds, seconds))
    arguments = ["--format=strict-json", f"--fields={','.join(Row.model_fields)}"]
    line = shlex.join(["wp", "plugin", "check", session.plugin.basename, *arguments])
    done = await step.command(f"wp plugin activate {PLUGIN_CHECK} >&2 && {line}")
    rows = read_rows(done.stdout) if done.exit_code == 0 else None
    if rows is None:
        crashes = [
            record.message or "Time ran out." for record in (await step.records()).of(Fatal, Hang)
        ]
        said = head_and_tail(" ".join([*crashes, done.output]).strip(), 600, 300)
        session.report(Fault(FAILED, Origin("dependency"), f"Plugin Check gave no report: {said}"))
        session.log.is_complete = False
        return
    session.log.exercised.append(f"Plugin Check {tool.version if tool else session.plugin.version}")
    # What the directory would refuse comes first, should there be too many.
    rows.sort(key=lambda row: row.type != "ERROR")
    folder = f"{session.site.facts.content_dir}/plugins/{session.plugin.slug}/"
    if (over := len(rows) - _MOST_FINDINGS) > 0:
        session.skip(f"{over} more findings of Plugin Check", f"over the limit of {_MOST_FINDINGS}")
    for row in rows[:_MOST_FINDINGS]:
        session.report(_fault(row, folder))


def read_rows(output: str) -> list[Row] | None:
    """None if there is no report. Other plugins may have printed something before it."""
    if (start := output.find('[{"')) < 0:
        return [] if _NOTHING_FOUND.search(output) else None
    try:
        return TypeAdapter(list[Row]).validate_json(output[start : output.rfind("}]") + 2])
    except ValidationError:
        return None


def _fault(row: Row, folder: str) -> Fault:
    message = html.unescape(row.message)
    return Fault(
        FOUND,
        Origin("plugin", row.file.removeprefix(folder) or None, row.line or None),
        f"Plugin Check ({row.type.lower()}): {message}",
        f"See {row.docs}" if row.docs else None,
        subject=f"{row.code} {message}",
        foreign_code=row.code,
        repeats=[
            c for start, codes in SAME_AS.items() if row.code.startswith(start) for c in codes
        ],
    )
