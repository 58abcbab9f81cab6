"""Auto-fix: try a repair on a copy, and keep it only if a fresh site proves it."""

import asyncio
import re
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from plugincompass.fixes.catalogue import Proposal, proposals
from plugincompass.models.events import PhaseStarted
from plugincompass.models.problems import HostError, Problem
from plugincompass.models.result import Finding, Fix, RunResult
from plugincompass.plugins.bundle import Bundle
from plugincompass.plugins.writing import diff_of
from plugincompass.run.apply_fixes import apply_fixes
from plugincompass.run.attempt import Attempt
from plugincompass.run.context import RunContext
from plugincompass.run.plan import Plan


@dataclass(frozen=True)
class _State:
    """A version of the plugin, its verdict, and the fixes that led to it."""

    plugin: Bundle
    result: RunResult
    context: RunContext
    fixes: tuple[Fix, ...] = ()


def _key(finding: Finding) -> tuple[str | None, ...]:
    """Without line numbers, which a fix moves."""
    if finding.code == "scenario_failed":
        return (finding.code, finding.step)
    return (finding.code, finding.file, re.sub(r"\S*\d\S*", "", finding.message)[:120])


def _faults(result: RunResult) -> Counter[tuple[str | None, ...]]:
    # Reaching more of a plugin that was stopping early shows more of what it calls and ships.
    harmless = ("http_blocked", "stylesheet_never_loaded")
    own = [f for f in result.warnings if f.source == "plugin" and f.code not in harmless]
    return Counter(_key(finding) for finding in (*result.errors, *own))


def _has_cured(proposal: Proposal, before: RunResult, after: RunResult) -> bool:
    key = _key(proposal.finding)
    old, new = ([_key(f) for f in (*r.errors, *r.warnings)].count(key) for r in (before, after))
    if proposal.finding.code == "stylesheet_never_loaded":
        # Worth keeping only if that is what a test was missing.
        failed = [sum(f.code == "scenario_failed" for f in r.errors) for r in (before, after)]
        return new < old and failed[1] < failed[0]
    return new < old


class Repair:
    def __init__(
        self, first: Attempt, with_woocommerce: Callable[[RunContext], Awaitable[RunContext]]
    ) -> None:
        self._original = self._proven = _State(first.plugin, first.result, first.context)
        self._with_woocommerce = with_woocommerce
        self._tried: list[Fix] = []
        self._sites = [first.result.site_id]

    async def run(self) -> RunResult:
        context, state, seen = self._original.context, self._original, set[str]()
        for _ in range(context.plan.request.max_fix_attempts):
            proposal = None
            for state in (state, self._proven):  # noqa: B020
                fresh = (
                    p for p in proposals(state.result, state.plugin) if p.plugin.digest not in seen
                )
                if proposal := await asyncio.to_thread(next, fresh, None):
                    break
            if not proposal or state.result.status != "failed":
                break
            seen.add(proposal.plugin.digest)
            context.emit(
                PhaseStarted(phase="fix", message=f"Trying a fix for {proposal.finding.code}")
            )
            state = await self._try(proposal, state) or state
        return await self._conclude()

    async def _try(self, proposal: Proposal, state: _State) -> _State | None:
        fix = Fix(
            code=proposal.finding.code, diff=diff_of(state.plugin, proposal.plugin), applied=False
        )
        self._tried.append(fix)
        context = state.context
        if proposal.needs_woocommerce:
            # Without WooCommerce the plugin now does nothing, so its scenarios cannot hold.
            bare = context.plan.request.model_copy(
                update={"test_scenarios": [], "visual_tests": [], "setup": []}
            )
            result = await self._test(replace(context, plan=Plan(bare)), proposal.plugin)
            if not result.ok:
                fix.note = "The plugin still fails without WooCommerce."
                return None
            try:
                context = await self._with_woocommerce(context)
            except Problem as problem:
                result.errors, result.status = [_untested(problem)], "error"
                self._proven = _State(proposal.plugin, result, context, (*state.fixes, fix))
                return self._proven
        result = await self._test(context, proposal.plugin)
        if result.status not in ("passed", "failed"):
            fix.note = f"The re-test gave no verdict: {result.errors[-1].message}"
            return None
        if not _has_cured(proposal, state.result, result):
            fix.note = "The re-test showed that it does not help."
            return None
        fixed = _State(proposal.plugin, result, context, (*state.fixes, fix))
        if new := _faults(result) - _faults(self._proven.result):
            # It may only have uncovered a second fault, which the next fix can mend.
            first = next(f for f in (*result.errors, *result.warnings) if _key(f) in new)
            fix.note = f"It cures this, but the re-test then showed: {first.message}"
        else:
            self._proven = fixed
        return fixed

    async def _test(self, context: RunContext, plugin: Bundle) -> RunResult:
        result = await Attempt(context, plugin).run()
        self._sites.append(result.site_id)
        return result

    async def _conclude(self) -> RunResult:
        """The result is that of the files as they are on disk."""
        original, proven = self._original, self._proven
        result = original.result
        result.fixes = self._tried
        for fix in proven.fixes:
            fix.proven = True
        if proven.fixes:
            before, after = (original.plugin, result), (proven.plugin, proven.result)
            result = apply_fixes(before, after, self._tried, original.context.folder.path)
        for site_id in filter(None, set(self._sites) - {result.site_id}):
            # It expires anyway.
            with suppress(Problem):
                await original.context.host.delete_site(site_id)
        return result


def _untested(cause: Problem) -> Finding:
    return HostError(
        cause.code,
        f"The plugin now stops safely without WooCommerce, and could not be tested with it. {cause.message}",
        cause.hint,
        "dependency",
    ).finding()
