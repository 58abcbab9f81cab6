"""After a failure, what led to its errors is explored first, so that one which remains is told early.

Only names are carried over. Each journey must be offered, judged and confirmed anew.
"""

from collections.abc import Callable

from plugincompass.checks.actions.replay import Replayer
from plugincompass.checks.audit.judging import Judge
from plugincompass.checks.explore.explorer import Explorer
from plugincompass.checks.explore.focus import Focus
from plugincompass.checks.explore.site_map import SiteMap
from plugincompass.checks.registry import Selection
from plugincompass.findings.fault import Fault
from plugincompass.models.events import Emit

# Whom a request is meant for can only be told from all of the plugin's pages.
_NEED_THE_WHOLE_AUDIT = {"guards"}


class Retest:
    def __init__(
        self, focus: Focus, replayer: Replayer, site: SiteMap, selection: Selection, emit: Emit
    ) -> None:
        self.site, self.errors = site.unexplored(), list[Fault]()
        self.site.on_fault = self._telling(site.on_fault)
        judge = Judge(replayer, self.site, selection, emit, None)
        focus = Focus(labels=focus.labels, checks=focus.checks - _NEED_THE_WHOLE_AUDIT)
        self.explorer = Explorer(replayer, self.site, selection, judge, focus)

    def _telling(self, tell: Callable[[Fault], None]) -> Callable[[Fault], None]:
        def hear(fault: Fault) -> None:
            if fault.level == "error":
                self.errors.append(fault)
                tell(fault)

        return hear

    async def run(self, *, with_browser: bool) -> None:
        """It ends with the part of the audit in which the first error shows."""
        explorer = self.explorer
        parts = [explorer.survey, explorer.try_everything, *[explorer.use_scripts] * with_browser]
        for part in (*parts, explorer.go_deeper, explorer.vary):
            if not self.errors:
                await part()
