"""All that an action did. Nothing here judges it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from plugincompass.checks.actions.action import Action, Journey
from plugincompass.checks.actions.browsing import Use
from plugincompass.checks.actions.output import Output
from plugincompass.checks.site.coverage import LiveCoverage
from plugincompass.checks.site.request import Page, Request
from plugincompass.checks.site.writes import Target, lasting_writes
from plugincompass.findings import types
from plugincompass.findings.blame import Blame
from plugincompass.findings.fault import Fault
from plugincompass.findings.records import End, NonceUse, Records, Write
from plugincompass.findings.site_limits import unanswered_calls
from plugincompass.source.plugin_source import PluginSource


@dataclass(frozen=True, eq=False)
class Trace:
    action: Action
    # That of the journey's action before this one.
    previous: "Trace | None"
    # These tell whose code a stack or a block is.
    blame: Blame
    coverage: LiveCoverage
    # Each request with its answer, and what the probe saw meanwhile.
    pages: Sequence[tuple[Request, Page]] = ()
    records: Records = field(default_factory=Records)
    faults: Sequence[Fault] = ()
    output: Output = field(default_factory=lambda: Output(""))
    # Why it could not be done, such as a form that was not there.
    obstacle: str = ""
    # What each place that it wrote to held afterwards, if the run compares versions.
    stored: Mapping[Target, Any] = field(default_factory=dict)

    @property
    def source(self) -> PluginSource:
        return self.blame.source

    @property
    def history(self) -> Iterator["Trace"]:
        """This trace and those before it, the latest first."""
        trace: Trace | None = self
        while trace:
            yield trace
            trace = trace.previous

    @cached_property
    def journey(self) -> Journey:
        return tuple(trace.action for trace in self.history)[::-1]

    def retraced(self, journey: Journey) -> "Trace":
        """As that of a journey that does the same, whatever else the audit knows of its actions."""
        if self.journey == journey:
            return self
        previous = self.previous and self.previous.retraced(journey[:-1])
        return replace(self, action=journey[-1], previous=previous)

    @property
    def request(self) -> Request:
        return self.pages[-1][0] if self.pages else Request("")

    @property
    def page(self) -> Page:
        """After its redirects. A command has an empty one."""
        return self.pages[-1][1] if self.pages else Page("")

    @property
    def start(self) -> Page:
        """The page that offered the link or form."""
        return self.previous.page if self.previous else Page("")

    @property
    def url(self) -> str:
        """As it was asked for, relative to the site."""
        return self.request.url.removeprefix(self.blame.site.url)

    @property
    def script(self) -> str:
        return urlsplit(self.request.url).path.rpartition("/")[2]

    @property
    def sent(self) -> list[tuple[str, str]]:
        """The query's and the body's fields."""
        return [*parse_qsl(urlsplit(self.request.url).query), *self.request.fields]

    @property
    def is_sound(self) -> bool:
        """It was done, and PHP got to its end."""
        return not (self.obstacle or self.records.has_crash)

    @property
    def has_hung(self) -> bool:
        return any(fault.type is types.HANG for fault in self.faults)

    @property
    def lacked_service(self) -> bool:
        return bool(unanswered_calls(self.records, self.blame))

    @cached_property
    def writes(self) -> list[Write]:
        """What the request itself stored, without the page that it led to."""
        return lasting_writes(self.page.first.records if len(self.pages) == 1 else self.records)

    @cached_property
    def own_writes(self) -> list[Write]:
        return [w for w in self.writes if self.blame.of_stack(w.stack).source == "plugin"]

    @property
    def uses(self) -> list[Use]:
        """Empty outside a browser."""
        return self.output.browsing.uses if self.output.browsing else []

    @property
    def nonce_checks(self) -> list[NonceUse]:
        return [use for use in self.page.first.records.of(NonceUse) if use.use == "checked"]

    @property
    def assets(self) -> set[str]:
        """The plugin's scripts and styles that the page loads."""
        return {asset.file for end in self.records.of(End) for asset in end.assets if asset.printed}

    @cached_property
    def blocks(self) -> set[int]:
        return {block for end in self.records.of(End) for block in end.blocks}


def nonces_made_for(page: Page) -> dict[str, str]:
    """The action of each, by its value."""
    return {use.value: use.action for use in page.records.of(NonceUse) if use.use == "made"}
