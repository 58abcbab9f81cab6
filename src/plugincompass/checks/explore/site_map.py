"""What the audit has learnt of the plugin so far. It grows in the frontier's order, never a site's."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from plugincompass.checks.actions.action import PAGES, Action, Journey, legs_of
from plugincompass.checks.actions.trace import Trace, nonces_made_for
from plugincompass.checks.explore.focus import Focus
from plugincompass.checks.explore.own_records import OwnRecord
from plugincompass.checks.inventory import Survey
from plugincompass.checks.rules.locating import code_of
from plugincompass.checks.site.coverage import LiveCoverage
from plugincompass.checks.site.log import Log, Observations
from plugincompass.checks.site.request import ANONYMOUS
from plugincompass.findings import types
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_set import identity
from plugincompass.findings.records import Callback
from plugincompass.models.result import Audit
from plugincompass.source import tree
from plugincompass.source.call_graph import reachable
from plugincompass.source.inputs import Input, inputs_at
from plugincompass.source.plugin_source import PluginSource


@dataclass(frozen=True, eq=False)
class State:
    """A site after some journey, from which the plugin is explored."""

    journey: Journey = ()
    survey: Survey = field(default_factory=Survey)
    # It ends the names of the steps, such as " once configured".
    when: str = ""
    # Where it is set, only these pages are opened, and nothing on them is used.
    pages: tuple[Journey, ...] | None = None
    records: tuple[OwnRecord, ...] = ()
    # The login of an account that the plugin made, if it made one.
    member: str = ""
    # The id of an image in the media library.
    image: int = 0
    # What a call of the plugin's routes must carry.
    headers: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_fresh(self) -> bool:
        return not self.journey

    def then(self, *actions: Action) -> Journey:
        return (*self.journey, *actions)


@dataclass(eq=False)
class Visit:
    """A journey that was tried."""

    trace: Trace
    state: State
    has_run_new_code: bool = False
    # The visit that offered it, or that came before it in its plan.
    origin: "Visit | None" = None

    @property
    def lineage(self) -> Iterator[Action]:
        """What the audit did to learn of it."""
        visit: Visit | None = self
        while visit:
            yield visit.action
            visit = visit.origin

    @property
    def action(self) -> Action:
        return self.trace.action

    @property
    def journey(self) -> Journey:
        return self.trace.journey

    @property
    def way(self) -> Journey:
        """The part of the journey after its state."""
        return self.journey[len(self.state.journey) :]

    @property
    def leg(self) -> Journey:
        return legs_of(self.journey)[-1]

    @property
    def is_admin(self) -> bool:
        return "/wp-admin/" in self.trace.page.url

    @property
    def is_page(self) -> bool:
        """Whether it opened a page as anyone might, and may be done again to look at that page."""
        trace, action = self.trace, self.action
        is_shown = trace.page.status == 200 and trace.page.is_html and trace.is_sound
        is_a_look = action.kind in PAGES or (action.kind == "link" and not self.has_acted)
        return bool(is_shown and is_a_look and not (action.change or action.without_plugin))

    @property
    def has_acted(self) -> bool:
        """Whether it stored more than the page that offered it does by itself."""
        usual = self.trace.previous.own_writes if self.trace.previous else []
        places = {(write.table, write.key) for write in usual}
        return any((write.table, write.key) not in places for write in self.trace.own_writes)


class SiteMap:
    # What activation and the first visits did. It is known before any journey is tried.
    at_start: Trace

    def __init__(self, source: PluginSource, coverage: LiveCoverage, salt: str = "") -> None:
        self.source = source
        # The scenarios' site and the journeys under way have no part in this one.
        self.coverage = LiveCoverage(source, coverage.markers)
        # Another one gives other words to type.
        self.salt = salt
        self.visits: list[Visit] = []
        self.log, self.observed, self.report = Log(), Observations(), Audit()
        # What the site had before the plugin was activated, by kind.
        self.stored_before: dict[str, list[str]] = {}
        # The request's `site`, and the keys of it that cannot be had here, each with the reason.
        self.asked_for: Mapping[str, Any] = {}
        self.host_lacks: dict[str, str] = {}
        self.is_multisite = self.is_sqlite = self.has_hung = self.uses_browser = False
        # Whether plain requests alone spent the budget, so that none is left for a browser unless asked.
        self.is_too_large = False
        self.on_fault: Callable[[Fault], None] = lambda _: None
        # By a fault's identity: the short journey that shows it.
        self.proofs: dict[object, Journey] = {}
        # By an error's identity: what a retest tries first.
        self.foci: dict[object, Focus] = {}
        # By hook: a handler's call without a nonce, which showed the nonce that it checks.
        self.first_calls: dict[str, Trace] = {}
        # Each page has much the same texts to ask about.
        self.is_in_source = cache(lambda text: bool(source.find_text(text)))
        # Given a function's file and line, or a template's file and 0: what that very code reads.
        self.inputs_at = cache(partial(inputs_at, source))
        # By its name, the markup that the editor saves for a block that was just inserted.
        self.inserted_blocks: dict[str, str] = {}
        # By a nonce's action: the pages that hold it.
        self._nonce_holders: defaultdict[str, list[Visit]] = defaultdict(list)
        self._seen: set[Hashable] = set()

    def unexplored(self) -> "SiteMap":
        """Another one of the same site, with only what was known before any journey."""
        other = SiteMap(self.source, self.coverage, self.salt)
        other.at_start, other.stored_before = self.at_start, self.stored_before
        other.asked_for, other.host_lacks = self.asked_for, self.host_lacks
        other.is_multisite, other.is_sqlite = self.is_multisite, self.is_sqlite
        other.observed.take_in(self.at_start.records)
        return other

    def take_in(self, state: State, trace: Trace, origin: Visit | None = None) -> Visit:
        visit = Visit(trace, state, bool(trace.blocks - self.coverage.reached), origin)
        self.visits.append(visit)
        self.has_hung |= trace.has_hung and not trace.action.is_made_up
        self.coverage.reached |= trace.blocks
        self.observed.take_in(trace.records)
        if visit.is_page:
            made = nonces_made_for(trace.page).items()
            for action in (action for nonce, action in made if nonce in trace.page.text):
                self._nonce_holders[action].append(visit)
        return visit

    def is_new(self, *key: Hashable) -> bool:
        """True the first time that it is asked about this key."""
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def has_new(self, subject: Hashable, traits: Iterable[Hashable]) -> bool:
        """True if it is asked about any of these traits of the subject for the first time."""
        return sum(self.is_new(subject, trait) for trait in traits) > 0

    def is_known(self, *key: Hashable) -> bool:
        return key in self._seen

    def skip(self, what: str, reason: str, *, is_untried: bool = False) -> None:
        if self.is_new("skipped", what, reason):
            self.log.skipped.append(f"{what}: {reason}")
            self.log.untried += is_untried

    def leave_out(self, check: str, what: str, reason: str) -> None:
        """For a condition that could not be tried. The plugin's own offers all were."""
        if self.is_new("left out", what):
            self.report.not_run.append(f"{check}: {what} was not tried. {reason}")

    def report_fault(self, fault: Fault, journey: Journey) -> None:
        fault.check = journey[-1].check
        self.proofs.setdefault(identity(fault), journey)
        self._add(fault)

    def report_in_source(self, fault: Fault, check: str) -> None:
        """For one that no single journey shows."""
        fault.check, fault.step = check, f"Audit: {check}"
        self._add(fault)

    def _add(self, fault: Fault) -> None:
        self.observed.has_crashed |= fault.type in types.FATAL and fault.level == "error"
        self.log.findings.add(fault)
        self.on_fault(fault)

    def gives_nonce(self, action: str, user: str) -> list[Visit]:
        """The pages that do. Everyone may open those that a visitor may."""
        return [v for v in self._nonce_holders[action] if v.action.user in (user, ANONYMOUS)]

    def pages(self, state: State | None = None) -> Iterator[Visit]:
        return (v for v in self.visits if v.is_page and (not state or v.state is state))

    def pages_holding(self, text: str) -> list[Visit]:
        return [visit for visit in self.pages() if text in visit.trace.page.text]

    def scripts_naming(self, name: str) -> set[str]:
        word, files = name.encode(errors="replace"), self.source.plugin.files
        return {file for file, text in files.items() if file.endswith(".js") and word in text}

    def inputs_read(self, visit: Visit, *, with_templates: bool = False) -> list[Input]:
        """What the functions that ran for it take from a request."""
        trace, callback = visit.trace, visit.action.callback
        places = sorted(trace.coverage.function_lines(trace.records))
        places += [(callback.file, callback.line)] if callback and callback.own else []
        places += [(file, 0) for file in self.source.templates] if with_templates else []
        return [one for place in dict.fromkeys(places) for one in self.inputs_at(*place)]

    def has_more_to_reach(self, callback: Callback | None) -> bool:
        """True where we cannot tell."""
        if not (self.coverage.is_on and (start := code_of(self.source, callback))):
            return True
        return any(
            self.coverage.unreached_in(file, tree.line_of(node), node.end_point.row + 1)
            # Coverage does not count these branches.
            or tree.find_all(node, "match_expression")
            for file, node in reachable(self.source, start)
        )
