"""What a rule is. It reads a trace, and never touches a site."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from plugincompass.checks.actions.action import Change, Journey
from plugincompass.checks.actions.trace import Trace
from plugincompass.findings.fault import Fault
from plugincompass.findings.policy import Doubt


@dataclass(frozen=True)
class Control:
    """A journey that differs in one thing, and what its trace says of the suspicion."""

    journey: Journey
    doubt_from: Callable[[Trace], Doubt | None]


@dataclass(frozen=True)
class Suspicion:
    fault: Fault
    controls: Sequence[Control] = ()
    # The keys that make the journey's last scenario fail for it. A crash needs none.
    proof: dict[str, Any] = field(default_factory=dict)
    # How many of the journey's last legs it is about. Those before may be left out.
    legs: int = 1

    @property
    def key(self) -> tuple[object, ...]:
        return self.fault.key


Judge = Callable[[Trace], Iterator[Suspicion]]
RULES: list[tuple[Judge, type[Change] | None]] = []


def rule(change: type[Change] | None = None) -> Callable[[Judge], Judge]:
    """Declares a rule for one kind of variation, or else for all that an honest user may do."""

    def declare(judge: Judge) -> Judge:
        RULES.append((judge, change))
        return judge

    return declare


def suspicions_of(trace: Trace) -> Iterator[tuple[Judge, Suspicion]]:
    change = trace.action.change
    for judge, wanted in () if trace.obstacle or trace.action.without_plugin else RULES:
        if isinstance(change, wanted) if wanted else not change or change.is_ordinary:
            yield from ((judge, suspicion) for suspicion in judge(trace))


def disproved_if(holds: Callable[[Trace], object]) -> Callable[[Trace], Doubt | None]:
    return lambda control: Doubt.DISPROVED if holds(control) else None


def last_changed(journey: Journey, **changes: Any) -> Journey:
    return (*journey[:-1], replace(journey[-1], **changes))
