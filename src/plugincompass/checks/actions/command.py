"""Shell lines: the wp_cli_command of a scenario, and the lines of setup."""

import re
import signal
from collections.abc import Sequence
from dataclasses import replace

from plugincompass.checks.actions.output import Output
from plugincompass.checks.actions.switching import switch_plugin
from plugincompass.checks.placeholders import fill_shell_line, placeholders
from plugincompass.checks.site.control import (
    command_never_ends,
    plugin_verbs,
    refuse_if_time_was_short,
)
from plugincompass.checks.site.journal import php_was_killed
from plugincompass.checks.site.judgement import breakage, judged_step
from plugincompass.checks.site.session import (
    SiteSession,
)
from plugincompass.checks.site.step import Step
from plugincompass.findings.policy import Doubt
from plugincompass.findings.records import (
    Fatal,
    Hang,
    Refused,
)
from plugincompass.models.problems import InvalidRequest
from plugincompass.storage.processes import Completed

_SHELL_COMPLAINT = re.compile(r"\.sh: (?:line )?\d+: (.*(?:not found|[Ss]yntax error|EOF).*)")
_NOTE_FAILURES = """[ -z "$BASH_VERSION" ] || trap 'echo "plugincompass: line $LINENO" >&2' ERR; """
_NOTE_PIPE = (
    """[ -z "$BASH_VERSION" ] || trap 'echo "plugincompass: pipe ${PIPESTATUS[*]}" >&2' EXIT; """
)
_PIPE_START = re.compile(r"plugincompass: pipe ([\d ]+)\n")
# A command gets this when the next one has read enough.
_BROKEN_PIPE = 128 + signal.SIGPIPE
_FAILED_LINE = re.compile(r"plugincompass: line (\d+)\n")
_MISTYPED = re.compile(r"is not a registered (wp command|subcommand)|unknown --\S+ parameter")
_KILLED = 128 + signal.SIGKILL
_KILLS_ON_PURPOSE = re.compile(r"\b(p?kill|killall|timeout|exit)\b")


async def _run_noting_failures(step: Step, line: str) -> Completed:
    """Of several lines, or of a pipe's commands, only the last one's status is the command's."""
    has_lines, has_pipe = "\n" in line.strip(), bool(re.search(r"[^|]\|[^|]", line))
    done = await step.command(_NOTE_FAILURES * has_lines + _NOTE_PIPE * has_pipe + line)
    failed, pipe = _FAILED_LINE.search(done.stderr), _PIPE_START.search(done.stderr)
    if done.exit_code == 0 and failed:
        weakness = f"line {failed[1]} of the command failed, and only its last line counts."
        step.warn_of_weakness(weakness, "Start the command with set -e, or join its lines with &&.")
    elif done.exit_code == 0 and pipe and {*map(int, pipe[1].split())} - {0, _BROKEN_PIPE}:
        weakness = "a command of its pipe failed, and only the last one counts."
        step.warn_of_weakness(
            weakness, "Start the command with set -o pipefail; or leave out the pipe."
        )
    return replace(done, stderr=_PIPE_START.sub("", _FAILED_LINE.sub("", done.stderr)))


async def run_line(step: Step, line: str) -> Completed:
    session = step.session
    values = placeholders(session.site.facts, session.plugin.slug, session.captured)
    line = fill_shell_line(line, values)
    step.result.command = "\n".join(filter(None, (step.result.command, line)))
    if _activates(line, session.plugin.slug):
        await switch_plugin(step, "deactivate")
    done = await _run_noting_failures(step, line)
    step.result.exit_code, step.printed = done.exit_code, done.output
    step.result.output = "\n".join(filter(None, (done.output, step.result.output)))
    # A line can change whatever a plugin makes its nonces from.
    session.forget_nonces()
    if re.search(r"\b(user|db)\b|password", line):
        session.log_everyone_out()
    records = await step.records()
    if refusals := records.of(Refused):
        raise InvalidRequest("command_refused", refusals[0].message, "Remove it from the request.")
    if complaint := _SHELL_COMPLAINT.search(done.stderr):
        raise InvalidRequest(
            "invalid_command",
            f"The shell cannot run {line[:200]!r}: {complaint[1]}",
            "Give a shell line, such as: wp option get blogname",
        )
    # A `wp` that is killed before it loads the site leaves nothing in the journal.
    is_killed = done.exit_code == _KILLED and not (done.truncated or records.of(Hang))
    if is_killed and not _KILLS_ON_PURPOSE.search(line):
        raise php_was_killed()
    if done.exit_code is None and not records.of(Hang):
        if not await session.journal.running(step.tag):
            await refuse_if_time_was_short(step)
            raise command_never_ends(step)
        records.append(Hang(seconds=step.limit.seconds))
    for fatal in records.of(Fatal):
        step.result.output += f"\nPHP {fatal.label}: {session.blame.shorten(fatal.message)}"
    return done


def _activates(line: str, slug: str) -> bool:
    """Whether the first thing that the line does to the plugin is to activate it."""
    switches = [v for v in plugin_verbs(line, slug) if v in ("activate", "deactivate", "toggle")]
    return switches[:1] == ["activate"]


async def run_command(step: Step, line: str, should_succeed: bool | None) -> Output:
    done = await run_line(step, line)
    fatals = [record.message for record in (await step.records()).of(Fatal)]
    raised = [f"PHP Fatal error: {step.session.blame.shorten(message)}" for message in fatals]
    output = Output("\n".join([done.output, *raised]), truncated=done.truncated)
    if should_succeed is False:
        if (typo := _MISTYPED.search(done.stderr)) and typo[0] not in str(step.result.assertions):
            raise InvalidRequest(
                "invalid_command",
                f"The command failed only because wp does not know it: {output.quoted()}",
                f"Correct it. If that is what you expect, add contains: [{typo[0]}].",
            )
        step.doubt = None if (await step.records()).of(Hang) else Doubt.EXPECTED
        if done.exit_code == 0:
            step.fail(f"Expected the command to fail; got exit status 0 with {output.quoted()}.")
    elif done.exit_code != 0:
        status = "none in time" if done.exit_code is None else done.exit_code
        step.fail(f"Expected exit status 0; got {status} with {output.quoted()}.")
    return output


async def run_setup(session: SiteSession, lines: Sequence[str]) -> bool:
    """False if the plugin broke a line. A line that fails by itself is a bad request."""
    for number, line in enumerate(lines, 1):
        async with judged_step(session, f"Set-up {number}", "setup", cpu_share=1) as step:
            done = await run_line(step, line)
            if await breakage(step):
                return False
            if done.exit_code != 0:
                raise InvalidRequest(
                    "setup_failed",
                    f"Set-up line {number} failed: {Output(step.result.output).quoted()}",
                    "Correct the line. It runs after activation, with wp bound to the site.",
                )
    return True
