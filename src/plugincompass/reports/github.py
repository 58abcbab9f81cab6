"""A result for GitHub Actions: annotations on the code, and the job's summary."""

from collections.abc import Sequence
from html import escape

from plugincompass.models.printable import one_line, printable
from plugincompass.models.result import Change, Finding, RunResult
from plugincompass.reports import digest
from plugincompass.reports.repository import Repository
from plugincompass.reports.summary import audits_of_versions, summarise

# GitHub keeps this many annotations of each level for a step, and refuses a summary of over 1 MiB.
_MOST_ANNOTATIONS = 10
_MOST_ROWS = 50


def annotations(result: RunResult, repository: Repository) -> list[str]:
    errors = [] if result.is_stopped else result.errors
    return [
        _annotation(level, finding, repository)
        for level, findings in (("error", errors), ("warning", result.warnings))
        for finding in findings[:_MOST_ANNOTATIONS]
    ]


def _annotation(level: str, finding: Finding, repository: Repository) -> str:
    path = repository.path_of(finding)
    given = {"title": finding.code, "file": path, "line": path and finding.line}
    properties = ",".join(f"{name}={_property(str(v))}" for name, v in given.items() if v)
    message = "\n".join(filter(None, [finding.message, finding.hint]))
    return f"::{level} {properties}::{_data(message)}"


def _data(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A").replace("##[", "## [")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def job_summary(result: RunResult, repository: Repository) -> str:
    """Texts stand in HTML blocks with no blank line, where Markdown is not read."""
    summary, errors = summarise(result), [] if result.is_stopped else result.errors
    said = [summary.verdict, *summary.measures, summary.totals, *summary.next_steps]
    blocks = [f"## PluginCompass: {summary.label}", *(f"<p>{_text(s)}</p>" for s in said if s)]
    blocks += _table("Versions", ("Version", "Outcome"), audits_of_versions(result))
    for title, findings in (("Errors", errors), ("Warnings", result.warnings)):
        rows = [_row(finding, repository) for finding in findings]
        blocks += _table(title, ("Finding", "Place", "Message", "Hint"), rows)
    changes = [(c.kind, c.step, *_sides(c)) for c in result.changes]
    blocks += _table("Changes", ("Kind", "Step", "Before", "After"), changes)
    blocks += _table(
        "Bugs that no scenario caught", ("Place", "Bug"), digest.survivor_facts(result)
    )
    blocks += _table("Not tried", ("Step or check", "Reason"), summary.not_tried)
    return "\n" + "\n\n".join(blocks) + "\n"


def _table(title: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    def row(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{_text(cell)}</{tag}>" for cell in cells) + "</tr>"

    lines = ["<table>", row("th", columns), *(row("td", r) for r in rows[:_MOST_ROWS]), "</table>"]
    rest = [f"The result's JSON has {len(rows) - _MOST_ROWS} more."] * (len(rows) > _MOST_ROWS)
    return [f"### {title}", "\n".join(lines), *rest] if rows else []


def _row(finding: Finding, repository: Repository) -> Sequence[str]:
    path = repository.path_of(finding) or ""
    place = f"{path}:{finding.line}" if path and finding.line else path
    return (finding.code, place, finding.message, finding.hint or "")


def _sides(change: Change) -> tuple[str, str]:
    return ("", "The HTML report shows it.") if change.difference else (change.before, change.after)


def _text(text: str) -> str:
    return escape(one_line(text, 600))
