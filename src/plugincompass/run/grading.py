"""`grade_scenarios`: how many planted bugs the scenarios notice."""

import asyncio
from dataclasses import dataclass

from plugincompass.checks.actions.replay import spoils_one_step
from plugincompass.checks.site.checkpoints import Checkpoint
from plugincompass.checks.site.request import Page
from plugincompass.checks.site.step_record import StepRecord
from plugincompass.findings import types
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.records import End, Write
from plugincompass.models.events import StepStarted
from plugincompass.models.problems import HostError
from plugincompass.models.result import Grade, Survivor
from plugincompass.models.scenario import Scenario
from plugincompass.run.attempt import Attempt
from plugincompass.run.scenarios import Test
from plugincompass.run.side_site import SideSite, side_site
from plugincompass.run.verdict import add_to_verdict
from plugincompass.source.planting import bugs_in, with_bugs

MOST_BUGS = 40
# With less time left than this and twice the scenarios' own, the other bugs stay unplanted.
_SPARE_SECONDS = 20
_LEAST_BROWSER_MILLISECONDS = 4000


@dataclass(frozen=True)
class _SoundStep:
    """A test as it went with no bug, and where it started from."""

    test: Test
    checkpoint: Checkpoint
    captured: dict[str, str | None]
    last_page: tuple[Page, str] | None
    done: StepRecord

    @property
    def reached(self) -> set[int]:
        return {bug for end in self.done.records.of(End) for bug in end.blocks}


async def grade(attempt: Attempt) -> Grade | None:
    """None unless every scenario passes, since one that fails anyway would catch any bug."""
    context, plugin = attempt.context, attempt.plugin
    if any(step.status == "failed" for step in attempt.log.steps):
        return None
    bugs = await asyncio.to_thread(bugs_in, plugin)
    changed = await asyncio.to_thread(with_bugs, plugin, bugs)
    async with side_site(context, plugin, changed=changed) as side:
        steps = await _sound_run(side, context.plan.tests)
        if name := next((step.test.name for step in steps if not step.done.has_passed), None):
            message = f"There is no grade, because {name!r} failed on a second site."
            fault = Fault(types.GRADE_UNAVAILABLE, Origin("request"), message, step=name)
            add_to_verdict(attempt.result, fault, context.plan.request)
            return None
        time_for_one = _SPARE_SECONDS + sum(step.duration for step in side.session.log.steps) / 500
        reached = sorted({bug for step in steps for bug in step.reached})
        count = min(len(reached), MOST_BUGS)
        result = Grade(caught=0, total=0, untried=len(reached))
        for id in (reached[number * len(reached) // count] for number in range(count)):
            if context.clock.remaining < time_for_one:
                break
            bug = bugs[id]
            context.emit(StepStarted(name=f"Bug in {bug.file}:{bug.line}"))
            if (is_caught := await _is_caught(id, steps, side)) is None:
                continue
            result.total, result.untried = result.total + 1, result.untried - 1
            result.caught += is_caught
            survivor = Survivor(file=bug.file, line=bug.line, change=bug.change)
            result.survivors += [] if is_caught else [survivor]
    return result


async def _sound_run(side: SideSite, tests: list[Test]) -> list[_SoundStep]:
    session, steps = side.session, []
    for number, test in enumerate(tests):
        checkpoint = await session.checkpoint(f"graded-{number}")
        before = (dict(session.captured), session.last_page)
        steps.append(_SoundStep(test, checkpoint, *before, await side.play_one(test)))
    slowest = max(step.duration for step in session.log.steps)
    side.wait_in_browser_at_most(max(3 * slowest, _LEAST_BROWSER_MILLISECONDS))
    return steps


async def _is_caught(bug: int, steps: list[_SoundStep], side: SideSite) -> bool | None:
    """Until the bug has left a trace, only the steps that reach it are run. None: the host failed."""
    session, has_left_trace = side.session, False
    for step, following in zip(steps, (*steps[1:], None), strict=True):
        if not has_left_trace:
            if bug not in step.reached:
                continue
            session.restore(step.checkpoint)
            session.captured, session.last_page = dict(step.captured), step.last_page
            await session.apply_checkpoints()
            await session.change_conditions(bug=bug)
        try:
            done = await side.play_one(step.test)
        except HostError as problem:
            if problem.code in ("site_broken", "database_trouble"):
                # If the site works again without the bug, the bug had wrecked it.
                session.restore(step.checkpoint)
                await session.list_plugins()
                return True
            if not spoils_one_step(problem):
                raise
            return None
        if not done.has_passed:
            return True
        has_left_trace |= _writes(done) != _writes(step.done)
        has_left_trace |= bool(following and _carries_on(step, following, session.captured))
    return False


def _writes(step: StepRecord) -> list[str]:
    return [write.query for write in step.records.of(Write) if not write.ours]


def _carries_on(step: _SoundStep, following: _SoundStep, captured: dict[str, str | None]) -> bool:
    """Whether the next step may find another page, cookie or captured value."""
    test, page = following.test, step.done.page
    uses_page = (
        isinstance(test, Scenario) and test.type == "form" and not (test.url or test.shortcode)
    )
    has_cookie = page and any("set-cookie" in one.headers for one in (*page.earlier, page))
    return bool(uses_page or has_cookie or captured != following.captured)
