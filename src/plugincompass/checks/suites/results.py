"""Reads PHPUnit's logs."""

import re
from dataclasses import dataclass
from xml.etree import ElementTree

from plugincompass.findings.fault import Origin
from plugincompass.models.result import StepStatus

_STARTED = re.compile(r"^##teamcity\[testStarted name='((?:\|.|[^'|])*)'", re.M)


@dataclass(frozen=True)
class Outcome:
    name: str
    status: StepStatus
    text: str
    seconds: float
    # Where the test is declared, as FILE:LINE.
    declared: str


def read_junit(log: str) -> list[Outcome] | None:
    """None if PHPUnit did not get as far as writing it."""
    try:
        return [_outcome(case) for case in ElementTree.fromstring(log).iter("testcase")]
    except (ElementTree.ParseError, ValueError):
        return None


def _outcome(case: ElementTree.Element) -> Outcome:
    name = "::".join(filter(None, (case.get("class"), case.get("name"))))
    status: StepStatus = "passed"
    text = ""
    for part in case:
        # PHPUnit 9 logs a risky test as an error, though it does not fail the suite.
        if part.tag in ("skipped", "warning") or "RiskyTest" in part.get("type", ""):
            status, text = "skipped", part.text or ""
        elif part.tag in ("failure", "error"):
            status, text = "failed", part.text or ""
            break
    declared = f"{case.get('file')}:{case.get('line')}"
    text = text.strip().removeprefix(name).strip()
    return Outcome(name, status, text, float(case.get("time", 0)), declared)


def last_started(teamcity_log: str) -> str | None:
    """That log is written test by test, so it outlasts a crash."""
    names = _STARTED.findall(teamcity_log)
    return re.sub(r"\|(.)", r"\1", names[-1]) if names else None


def place_in(text: str, folder: str) -> Origin:
    """The innermost frame that is the author's."""
    frames = re.findall(rf"{re.escape(folder)}/([^\n:]+?\.php)(?::| on line |\()(\d+)", text)
    own = (
        Origin("plugin", file, int(line)) for file, line in frames if "/vendor/" not in f"/{file}"
    )
    return next(own, Origin("plugin"))
