"""The one answer that every report gives: does it work, what was not tried, and what comes next."""

from collections import defaultdict
from typing import NamedTuple

from plugincompass.models.result import MOST_CHANGES, STOPPED, RunResult
from plugincompass.reports.digest import counted, duration, errors_to_list, run_label

SUGGESTIONS_RECORD = (
    "They record what the plugin does, right or wrong. Check each against what it should do."
)
_MEANINGS = {
    "passed": "{} passed every check that ran.",
    "failed": "{} has faults to fix.",
    "invalid": "{} was not tested, because the request or a setting is wrong.",
    "error": "{} has no verdict, because the run could not finish.",
    "stopped": "{} has no verdict.",
}
_IN_PART = "{} passed on some versions, and could not be tested on the others."


class Summary(NamedTuple):
    # The status, or "stopped".
    label: str
    meaning: str
    # The rest of the verdict's line: what the verdict rests on, and what it leaves out.
    caveats: list[str]
    # What a comparison, a grade or a suggestion gave.
    measures: list[str]
    totals: str
    # Each step or check, with the reason.
    not_tried: list[tuple[str, str]]
    next_steps: list[str]

    @property
    def verdict(self) -> str:
        return " ".join([self.meaning, *self.caveats])


def summarise(result: RunResult) -> Summary:
    label = label_of(result)
    is_in_part = not result.has_verdict and any(run.ok for run in result.runs)
    caveats = (_why_stopped, what_was_fixed, how_much_ran, _versions_missed, _how_audited)
    return Summary(
        label,
        (_IN_PART if is_in_part else _MEANINGS[label]).format(result.plugin_slug or "The plugin"),
        list(filter(None, (tell(result) for tell in (*caveats, _what_stood_in, _what_ignored)))),
        list(filter(None, (tell(result) for tell in (what_changed, _grade, _suggestions)))),
        _totals(result),
        _not_tried(result),
        result.next_steps,
    )


def label_of(result: RunResult) -> str:
    return "stopped" if result.is_stopped else result.status


def _why_stopped(result: RunResult) -> str:
    stops = (error.message for error in result.errors if error.code == STOPPED)
    return next(stops) if result.is_stopped else ""


def what_was_fixed(result: RunResult) -> str:
    if not (applied := sum(fix.applied for fix in result.fixes)):
        return ""
    fixes = "1 fix was" if applied == 1 else f"{applied} fixes were"
    return f"{fixes} applied first, so this verdict is on the changed files."


def how_much_ran(result: RunResult) -> str:
    if not (coverage := result.coverage):
        return "How much of its code ran was not measured." if result.ok else ""
    if not coverage.total:
        return "Its PHP has no function or branch whose running could be measured."
    share = 100 * coverage.reached // coverage.total
    return f"{coverage.reached} of {counted(coverage.total, 'block')} of its PHP ran ({share}%)."


def _versions_missed(result: RunResult) -> str:
    missed = sum(not run.has_verdict for run in result.runs)
    return f"{missed} of {len(result.runs)} versions got no verdict." if missed else ""


def _how_audited(result: RunResult) -> str:
    audits = [run.audit for run in result.each_run if run.has_verdict and run.audit]
    if not audits:
        return {"passed": "The audit was off.", "failed": "The audit did not run."}.get(
            result.status, ""
        )
    sentences = []
    if only := audits[0].only:
        sentences.append(f"The audit was off, but for {counted(len(only), 'check')}.")
    if untried := max(audit.untried for audit in audits):
        sentences.append(f"The audit is incomplete: {counted(untried, 'step')} went untried.")
    elif not all(audit.complete for audit in audits):
        sentences.append("The audit is incomplete.")
    elif skipped := max(len(audit.skipped) for audit in audits):
        sentences.append(f"The audit skipped {counted(skipped, 'step')}.")
    if checks := {entry.partition(": ")[0] for audit in audits for entry in audit.not_run}:
        sentences.append(f"Not run: {counted(len(checks), 'check')}.")
    if disabled := audits[0].disabled:
        sentences.append(f"Turned off: {counted(len(disabled), 'check')}.")
    return " ".join(sentences)


def _what_stood_in(result: RunResult) -> str:
    sites = filter(None, (run.environment for run in result.each_run))
    parts = dict.fromkeys(part for site in sites for part in site.stand_ins)
    return f"Stand-ins: {'; '.join(parts)}." if parts else ""


def _what_ignored(result: RunResult) -> str:
    return f"Ignored: {counted(len(result.ignored), 'finding')}." if result.ignored else ""


def what_changed(result: RunResult) -> str:
    if not result.compared_with:
        return ""
    count = counted(len(result.changes), "change") if result.changes else "No change"
    count = f"At least {count}" if len(result.changes) >= MOST_CHANGES else count
    return f"{count} since {result.compared_with}."


def _grade(result: RunResult) -> str:
    if not (grade := result.grade):
        return ""
    if not (grade.total or grade.untried):
        return "The scenarios run no code in which a bug could be planted."
    if not grade.total:
        return "No bug could be planted within the run's timeout."
    share = f"{grade.caught} of {counted(grade.total, 'planted bug')}"
    rest = f" {grade.untried} more were not planted." if grade.untried else ""
    return f"The scenarios caught {share} ({100 * grade.caught // grade.total}%).{rest}"


def _suggestions(result: RunResult) -> str:
    if not (count := len(result.suggested_scenarios)):
        return ""
    where = f"{result.artifacts_path}/suggested.yml"
    return f"{counted(count, 'scenario')} suggested, in {where}. {SUGGESTIONS_RECORD}"


def _totals(result: RunResult) -> str:
    """What is wrong comes first, so that a failed run never opens with what passed."""
    statuses = [step.status for step in result.steps]
    audits = [run.audit for run in result.each_run if run.audit]
    counts = [
        (0 if result.is_stopped else len(result.errors), "error", ""),
        (len(result.warnings), "warning", ""),
        *((statuses.count(word), "step", f" {word}") for word in ("failed", "skipped", "passed")),
        (sum(len(audit.exercised) for audit in audits), "step", " in the audit"),
    ]
    parts = [counted(count, noun) + rest for count, noun, rest in counts if count]
    return ", ".join(parts + [duration(result.duration)] * bool(result.duration))


def _not_tried(result: RunResult) -> list[tuple[str, str]]:
    skipped = (step for step in result.steps if step.status == "skipped")
    found = [(step.name, step.output or "It did not finish.") for step in skipped]
    checks = defaultdict(list)
    for audit in filter(None, (run.audit for run in result.each_run)):
        found += map(_with_reason, audit.skipped)
        for check, _, reason in (entry.partition(": ") for entry in audit.not_run):
            checks[reason].append(check)
        checks["turned off"] += audit.disabled
    found += [(", ".join(dict.fromkeys(ids)), reason) for reason, ids in checks.items() if ids]
    return list(dict.fromkeys(found))


def _with_reason(entry: str) -> tuple[str, str]:
    what, _, reason = entry.rpartition(": ")
    return (what, reason) if what else (entry, "")


def audits_of_versions(result: RunResult) -> list[tuple[str, str]]:
    """For a matrix: each run's name, and what became of it."""

    def outcome(run: RunResult) -> str:
        if not run.has_verdict:
            return next((error.message for error in errors_to_list(run)), "")
        count = f"The audit took {counted(len(run.audit.exercised), 'step')}." if run.audit else ""
        return " ".join(filter(None, [count, _how_audited(run), how_much_ran(run)]))

    return [(run_label(run), f"{label_of(run)}. {outcome(run)}") for run in result.runs]
