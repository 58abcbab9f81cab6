"""What a page did in a browser: as it loaded, and then at each use of its controls."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from plugincompass.checks.site.request import Page, Request, ScenarioData
from plugincompass.findings.fault import Fault, Origin


@dataclass(frozen=True)
class Exchange:
    """A request that a script sent, with its answer."""

    request: Request
    page: Page
    # The line that sent it, if that is the plugin's.
    sender: Origin | None = None
    # By what had been typed on its page: the field's name, and whether that showed a value before.
    typed: Mapping[str, tuple[str, bool]] = field(default_factory=dict)

    @property
    def sent(self) -> dict[str, str]:
        return dict([*parse_qsl(urlsplit(self.request.url).query), *self.request.fields])

    @property
    def route(self) -> str:
        """Empty unless it went to the REST API."""
        _, is_rest, route = urlsplit(self.request.url).path.partition("/wp-json/")
        return f"/{route}" if is_rest else self.sent.get("rest_route", "")

    @property
    def subject(self) -> str:
        """Its route, its action, or else its path. A route is the same for any row."""
        route = re.sub(r"/(\d+|[\da-f-]{16,})(?=/|$)", "/*", self.route)
        return route or self.sent.get("action") or urlsplit(self.request.url).path


@dataclass
class Use:
    """A click, or the filling in of all fields that are shown. The first use is the page's loading."""

    actions: list[ScenarioData] = field(default_factory=list)
    # The control's text. Empty unless it is a click.
    label: str = ""
    # Where the plugin writes that control.
    origin: Origin | None = None
    # Which click on the page brought the control up, counted from 1. It is 0 if none had to.
    shown_by: int = 0
    # The name and value of each field that was filled in.
    entered: list[tuple[str, str]] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)
    # The paths of requests to the site's host that left its folder, with the line that sent each.
    outside_folder: dict[str, Origin] = field(default_factory=dict)
    exceptions: list[Fault] = field(default_factory=list)
    # A form that no script kept the browser from sending. The browser stayed on the page instead.
    let_through: Request | None = None
    # Whether it would have led to another page, or loaded this one again.
    leaves_page: bool = False
    # Whether it sent a form that was filled in, and nothing at all came of that.
    did_nothing: bool = False
    # The line that made markup of one of the audit's markers.
    marked_by: Origin | None = None


@dataclass
class Browsing:
    uses: list[Use]
    # Why some of the page's controls went unused.
    cut_short: str = ""
    picture: bytes = b""
