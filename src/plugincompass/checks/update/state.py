"""What an update starts from, and what the site held before it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from plugincompass.checks.forms.parsing import Control
from plugincompass.findings.records import ProbeData, Write
from plugincompass.hosts.base import Site
from plugincompass.plugins.bundle import Bundle


class Stored(ProbeData):
    columns: dict[str, list[str]]
    # Each word that the audit typed, with a table and the option or meta key that holds it.
    words: dict[str, tuple[str, str]]


@dataclass
class SavedField:
    screen: str
    control: Control
    values: list[str]


@dataclass
class Update:
    previous: Bundle
    # The new release, as it is deployed.
    deployed: Callable[[], Awaitable[Bundle]]
    open_fresh_site: Callable[[], Awaitable[Site]]
    stored: Stored = field(default_factory=lambda: Stored(columns={}, words={}))
    fields: list[SavedField] = field(default_factory=list)
    # By screen: the typed words that it showed outside any field.
    shown: dict[str, set[str]] = field(default_factory=dict)
    # What the first requests after the update wrote.
    writes: list[Write] = field(default_factory=list)
