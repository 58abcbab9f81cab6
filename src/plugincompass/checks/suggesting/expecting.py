"""Assertions on what a step did in every one of several runs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from plugincompass.checks.comparing.lines import outside_calls, without_site
from plugincompass.checks.comparing.noise import steady_lines
from plugincompass.checks.forms.sample_values import TOKEN
from plugincompass.checks.json_paths import NotThere, leaves, parse_json, value_at
from plugincompass.checks.site.request import ScenarioData
from plugincompass.checks.site.step_record import StepRecord
from plugincompass.checks.site.writes import lasting_writes
from plugincompass.findings.records import Mail, PhpError, Write

_MOST_PATHS, _MOST_PARTS, _MOST_LINES, _LONGEST = 14, 4, 24, 400
_WARNING = "PHP Warning"
Expected = dict[str, Any]


@dataclass(frozen=True)
class Runs:
    """One step, done on several sites and at different times."""

    steps: Sequence[StepRecord]

    def same(self, texts: Iterable[str]) -> str | None:
        """Given one text of each run."""
        first, *others = (without_site(t, s) for t, s in zip(texts, self.steps, strict=True))
        return first if all(first == other for other in others) and will_last(first) else None

    def parts(self, texts: Iterable[Sequence[str]]) -> list[str]:
        """Given the lines of each run: the parts of them that are in all."""
        runs = [
            [without_site(line, step) for line in lines]
            for lines, step in zip(texts, self.steps, strict=True)
        ]
        found = (part.strip() for line in steady_lines(runs) for part in line or ())
        wholes = ["\n".join(lines) for lines in runs]
        lasting = (part for part in found if re.search(r"\w", part) and will_last(part))
        return [*dict.fromkeys(p[:_LONGEST] for p in lasting if all(p in w for w in wholes))]


def will_last(text: str) -> bool:
    """Where no site's clock can be moved, today's date is the same in every run."""
    return str(date.today().year) not in text and "\0" not in text


def of_effects(scenario: ScenarioData, runs: Runs, *, is_refusal: bool) -> Expected:
    first, found = runs.steps[0], Expected()
    has_stored = {bool(_request_writes(step, scenario)) for step in runs.steps}
    is_sent = scenario["type"] in ("form", "ajax") or {"data", "json", "method"} & scenario.keys()
    is_sure = is_sent or (is_refusal if has_stored == {False} else _always_writes(scenario, runs))
    if first.page and len(has_stored) == 1 and is_sure:
        found["stores"] = has_stored.pop()
    mails = [step.records.of(Mail) for step in runs.steps]
    if mails[0] and len({*map(len, mails)}) == 1:
        found["mail_count"] = len(mails[0])
        found["mail"] = [*filter(None, (_mail(one, runs) for one in zip(*mails, strict=True)))][:3]
    calls = [outside_calls(step) for step in runs.steps]
    addresses = runs.parts(
        [[f"{c.method} {c.url.partition('?')[0]}" for c in one] for one in calls]
    )
    found["http_called"] = addresses[:_MOST_PARTS]
    return found


def of_quiet_php(runs: Runs) -> Expected:
    """A change that breaks a condition often shows first as a missing key or variable."""
    has_warned = any(e.label == "Warning" for step in runs.steps for e in step.records.of(PhpError))
    pages = (step.page for step in runs.steps if step.page)
    is_unfit = has_warned or any(page.truncated or _WARNING in page.text for page in pages)
    return {} if is_unfit else {"not_contains": [_WARNING]}


def _request_writes(step: StepRecord, scenario: ScenarioData) -> list[Write]:
    is_one_request = step.page and scenario["type"] != "visual"
    return lasting_writes(step.page.first.records if step.page and is_one_request else step.records)


def _always_writes(scenario: ScenarioData, runs: Runs) -> bool:
    """A look that only notes the time writes nothing when it comes twice within a second."""
    each = [_request_writes(step, scenario) for step in runs.steps]
    queries = [
        {without_site(w.query, step) if w.verb == "update" else w.verb for w in writes}
        for writes, step in zip(each, runs.steps, strict=True)
    ]
    return bool(set.intersection(*queries))


def _mail(mails: Sequence[Mail], runs: Runs) -> Expected:
    found = {"to": runs.same(mail.to.partition(",")[0] for mail in mails)}
    for part in ("subject", "body"):
        texts = [getattr(mail, part).strip() for mail in mails]
        whole = runs.same(texts) if len(texts[0]) <= _LONGEST else None
        parts = runs.parts([re.split(r"<[^>]*>|\n", text) for text in texts])
        found[part] = whole or max(parts, key=_telling, default=None)
    return {key: value for key, value in found.items() if value}


def _telling(text: str) -> tuple[bool, bool, int]:
    """What was typed or counted says more than fixed words do."""
    return bool(TOKEN.search(text)), bool(re.search(r"\d", text)), len(text)


def most_telling(texts: Sequence[str], most: int) -> list[str]:
    """In their order."""

    def worth(text: str) -> tuple[bool, bool, int]:
        is_typed, has_number, length = _telling(text)
        return is_typed, has_number, -abs(length - 40)

    best = sorted(texts, key=worth, reverse=True)[:most]
    return [text for text in texts if text in best]


def of_printed(runs: Runs) -> Expected:
    texts = [(step.printed or "").strip() for step in runs.steps]
    if (whole := runs.same(texts)) is not None and len(whole) <= 2 * _LONGEST:
        return {"equals": whole}
    lines = [re.split(r'\n|\t|,(?=")', text) for text in texts]
    return {"contains": most_telling([p for p in runs.parts(lines) if len(p) > 3], _MOST_LINES)}


def of_json(runs: Runs) -> Expected | None:
    """None unless every answer is JSON."""
    try:
        replies = [parse_json(step.page.text if step.page else "") for step in runs.steps]
    except NotThere:
        return None
    if isinstance(error := replies[0], dict) and str(error.get("code")).startswith("rest_"):
        # WordPress may word its own errors otherwise in another version.
        return {"json": {"code": error["code"]}}
    values, lengths = Expected(), Expected()
    for path, value in leaves(replies[0]):
        with suppress(NotThere):
            if '"' not in path.replace('["', "").replace('"]', "") and "_links" not in path:
                values.update(_json_value(path, value, replies, runs))
            for end in re.finditer(r"\[0\]", path):
                holder = path[: end.start()] or "$"
                if len(counts := {_length(reply, holder) for reply in replies}) == 1:
                    lengths[holder] = counts.pop()
    return {
        "json": dict([*values.items()][:_MOST_PATHS]),
        "json_length": dict([*lengths.items()][:3]),
    }


def _length(reply: Any, path: str) -> int:
    return len(found) if isinstance(found := value_at(reply, path), list | dict) else -1


def _json_value(
    path: str, value: Any, replies: Sequence[Any], runs: Runs
) -> Iterator[tuple[str, Any]]:
    each = [value_at(reply, path) for reply in replies]
    if not all(isinstance(one, str) for one in each):
        yield from [(path, value)] * (all(one == value for one in each) and will_last(str(value)))
    elif (text := runs.same(map(str, each))) is not None and len(text) <= _LONGEST / 2:
        yield path, text


def of_plain_text(runs: Runs) -> Expected:
    pages = [step.page for step in runs.steps if step.page]
    kind = runs.same(page.headers.get("content-type", "").partition(";")[0] for page in pages)
    parts = runs.parts([page.text[:20_000].splitlines() for page in pages])
    return {
        "headers": {"Content-Type": kind} if kind else {},
        "contains": most_telling(parts, _MOST_PARTS),
    }
