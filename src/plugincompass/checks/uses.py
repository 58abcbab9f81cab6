"""The forms, links and calls that the audit has used, kept so that they can be tried in other ways."""

import re
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from plugincompass.checks.forms.ownership import is_store_screen
from plugincompass.checks.site.request import ANONYMOUS, Page, Request, Told
from plugincompass.checks.site.step import Step
from plugincompass.checks.site.writes import lasting_writes
from plugincompass.findings.blame import Blame
from plugincompass.findings.records import Callback, End, Records, Write

# The checks that use the plugin, and those that tell them what there is.
USING_CHECKS = ("screens", "forms", "settings", "meta-boxes", "roles", "handlers", "rest-routes")
_MOST_CHARACTERS_KEPT = 500_000
Kind = Literal["form", "link", "action", "route"]
Target = tuple[str, str]


def target_of(write: Write) -> Target:
    return write.table, write.key


def plugins_writes(records: Records, blame: Blame) -> list[Write]:
    return [w for w in lasting_writes(records) if blame.of_stack(w.stack).source == "plugin"]


@dataclass
class Use:
    kind: Kind
    # Such as "the form 'Save' on the admin page x", whichever values were sent.
    name: str
    # What brings a fresh site to the state that it was made in.
    history: tuple[Told, ...]
    scenarios: tuple[Told, ...]
    request: Request
    writes: list[Write]
    # The handler, or else the code that printed the form or link.
    callback: Callback | None
    check: str

    @property
    def action(self) -> str:
        named = re.search(r"(?:^|[?&])action=([\w-]+)", self.request.url)
        sent = dict(self.request.fields).get("action") or self.scenarios[-1].get("data", {}).get(
            "action"
        )
        return str(sent or (named[1] if named else ""))

    @property
    def is_handled_by_core(self) -> bool:
        """WordPress checks the nonce and the role itself."""
        script = urlsplit(self.request.url).path.rpartition("/")[2]
        own_page = "page=" in self.request.url
        return not own_page and script in _CORE_HANDLERS and self.kind == "form"


_CORE_HANDLERS = (
    "options.php",
    "post.php",
    "edit-tags.php",
    "profile.php",
    "user-edit.php",
    "edit.php",
    "users.php",
    "wp-comments-post.php",
)


@dataclass
class Served:
    user: str
    url: str
    text: str
    # The plugin's files that it loads.
    assets: set[str]


@dataclass
class Uses:
    served: list[Served] = field(default_factory=list)
    # What the plugin stores on plain visits, such as a count of views.
    usual_writes: set[Target] = field(default_factory=set)
    _uses: dict[tuple[str, str], Use] = field(default_factory=dict)

    def note(
        self, step: Step, kind: Kind, name: str, callback: Callback | None, number: int = 0
    ) -> None:
        """For the step's request of that number. Of several alike, one that stored is kept."""
        request, page = step.pages[number]
        session = step.session
        # WooCommerce guards its own screens.
        if not request.scenarios or page.first.records.has_crash or is_store_screen(request.url):
            return
        writes = plugins_writes(page.first.records, session.blame) or (
            lasting_writes(page.first.records) if kind == "form" else []
        )
        use = Use(
            kind,
            name,
            step.history,
            request.scenarios,
            request,
            writes,
            callback,
            session.log.check or "",
        )
        known = self._uses.setdefault((name, request.user), use)
        if _rank(use) > _rank(known):
            self._uses[name, request.user] = use

    def all(self) -> list[Use]:
        """In an order in which each one's history mostly continues the last one's."""
        return sorted(self._uses.values(), key=lambda use: (use.check, len(use.history), use.name))

    def take_in(self, request: Request, page: Page, *, is_plain: bool) -> None:
        if page.is_html and page.status == 200:
            assets = {a.file for end in page.records.of(End) for a in end.assets if a.printed}
            user = ANONYMOUS if page.is_login else request.user
            self.served.append(Served(user, request.url, page.text[:_MOST_CHARACTERS_KEPT], assets))
        if is_plain:
            self.usual_writes |= set(map(target_of, lasting_writes(page.records)))


def _rank(use: Use) -> tuple[bool, int, int]:
    return bool(use.writes), -len(use.history), len(use.request.body + use.request.url.encode())
