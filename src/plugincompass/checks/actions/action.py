"""An action is a scenario with what the audit knows about it. A journey is a list of them."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any, ClassVar, Literal
from urllib.parse import quote

from plugincompass.checks.actions.browsing import Exchange
from plugincompass.checks.forms.ownership import OwnForm
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, ScenarioData
from plugincompass.findings.policy import Doubt
from plugincompass.findings.records import Callback
from plugincompass.source.dependence import Trust

# So that the scenario passes however the repaired plugin answers.
ANY_ANSWER = {"any_status": True}
# That of the page that we made to hold a shortcode.
ITS_ADDRESS = {"page": {"selector": "link[rel=canonical]", "attribute": "href"}}

Kind = Literal[
    # One of WordPress's pages that must work as it does without the plugin, or any other.
    "core page",
    "page",
    # A page of the plugin's, and one that we made to hold its shortcode, block or widget.
    "own page",
    "content",
    "link",
    "form",
    # A REST route, or an ajax or admin-post action.
    "call",
    "asset",
    # A page in a browser, with what is done there.
    "browser",
    "other",
]
PAGES: tuple[Kind, ...] = ("core page", "page", "own page", "content")


class Basis(Enum):
    """How we know that somebody would do this."""

    # A page holds the link or form.
    OFFERED = auto()
    # The plugin registered the shortcode, route or action.
    DECLARED = auto()
    # No real user may do it just so, or leave such data behind.
    GUESSED = auto()


class Change:
    """What a variation changed. Each rule that judges one declares its own kind."""

    # False where no honest user would send it, so that what else goes wrong proves nothing.
    is_ordinary: ClassVar[bool] = True
    # True where we invented the input or a reply, so that even a hang proves nothing.
    is_made_up: ClassVar[bool] = False

    @property
    def purpose(self) -> object:
        """One journey is tried once for each purpose."""
        return type(self)


@dataclass(frozen=True, eq=False)
class Action:
    # Such as "shortcode [x]".
    label: str
    kind: Kind
    # The id of the check that it belongs to.
    check: str
    scenario: ScenarioData
    basis: Basis = Basis.DECLARED
    # The plugin's code that handles it, or else that printed it.
    callback: Callback | None = None
    # Whether it starts from the page that the action before it opened, and what it captures there.
    continues: bool = False
    takes: Mapping[str, ScenarioData] = field(default_factory=dict)
    # Where we made up its input: how sure each key's value is, and all that is not a key.
    trust: Mapping[str, Trust] | None = None
    other_trust: Trust = Trust.GUESSED
    # The same scenario with other values in place of those that we made up.
    alternatives: tuple[ScenarioData, ...] = ()
    # It applies to all that goes wrong in it.
    doubt: Doubt | None = None
    form: OwnForm | None = None
    # For a script's request, as it is sent without the browser: what the browser saw of it.
    exchange: Exchange | None = None
    # In a browser: whether it goes on to use every control that the plugin shows.
    explores: bool = False
    # What it then uploads in place of a sample, by the sample's name.
    exported: Mapping[str, str] = field(default_factory=dict)
    change: Change | None = None
    without_plugin: bool = False
    # For one of WordPress's pages: whether the plugin may have added a form or a field to it.
    may_add_fields: bool = False
    # A call in php/calls that the probe answers along with the request.
    asks: str = ""
    # It only tells the audit what there is to try, so its output is none of the plugin's behaviour.
    is_lookup: bool = False
    # Only for a journey's first action, which then starts the plugin anew: further keys of `site`.
    site: Mapping[str, Any] | None = None
    # Whether the requests of its `at_once` are sent one after another instead.
    in_a_row: bool = False
    # These end its name: " with size=3", and " once configured".
    detail: str = ""
    when: str = ""

    @property
    def user(self) -> str:
        return str(self.scenario.get("user", ANONYMOUS))

    @property
    def is_made_up(self) -> bool:
        return bool(self.change and self.change.is_made_up)

    @property
    def name(self) -> str:
        who = "" if self.user == ANONYMOUS else f" as {self.user}"
        return f"{self.label}{self.detail}{self.when}{who}"

    @cached_property
    def key(self) -> str:
        """The same for two actions that do the same."""
        done = self.scenario | {"name": ""}
        how = (self.takes, self.without_plugin, self.asks, self.explores, self.site, self.in_a_row)
        return json.dumps([done, *how, self.exported], sort_keys=True)

    def with_keys(self, **keys: Any) -> "Action":
        """With other keys in its scenario. None removes one."""
        changed = {key: value for key, value in (self.scenario | keys).items() if value is not None}
        return replace(self, scenario=changed)


Journey = tuple[Action, ...]


def scenario(type: str, user: str = ANONYMOUS, **keys: Any) -> ScenarioData:
    """It gets its name from its action."""
    who = {} if user == ANONYMOUS and type not in ("ajax", "form", "ability") else {"user": user}
    return {"type": type, **who, **{key: value for key, value in keys.items() if value is not None}}


def command(line: str, **keys: Any) -> ScenarioData:
    return scenario("custom", wp_cli_command=line, **keys)


def opening(
    label: str, kind: Kind, check: str, url: str, user: str = ANONYMOUS, **more: Any
) -> Action:
    """`more` are the action's other fields."""
    return Action(label, kind, check, scenario("endpoint", user, url=url), **more)


def starting(check: str, site: Mapping[str, Any], **more: Any) -> Action:
    """What a journey begins with to be on another kind of site. `more` are its other fields."""
    is_active = command("wp plugin is-active {plugin_slug}")
    return Action("activation", "other", check, is_active, site=site, **more)


def site_of(journey: Journey) -> Mapping[str, Any]:
    return (journey[0].site if journey else None) or {}


def page_of(leg: Journey) -> Journey:
    """Without the form or the script's requests that it ends in."""
    while len(leg) > 1 and leg[-1].kind in ("form", "call", "browser"):
        leg = leg[:-1]
    return leg


def key_of_journey(journey: Journey) -> tuple[str, ...]:
    return tuple(action.key for action in journey)


def legs_of(journey: Journey) -> list[Journey]:
    """A leg is a page and all that goes on from it, so it can only be left out whole."""
    legs: list[Journey] = []
    for action in journey:
        if action.continues and legs:
            legs[-1] += (action,)
        else:
            legs.append((action,))
    return legs


def joined(legs: Iterable[Journey]) -> Journey:
    return tuple(action for leg in legs for action in leg)


def plugins_link(verb: str, basename: str, *, is_network_wide: bool) -> ScenarioData:
    """The Activate or Deactivate link of the Plugins screen, as a scenario."""
    network = "network/" * is_network_wide
    url = f"/wp-admin/{network}plugins.php?action={verb}&plugin={quote(basename)}"
    nonce = {"nonce_action": f"{verb}-plugin_{basename}", "nonce_field": "_wpnonce"}
    return scenario("endpoint", ADMINISTRATOR, url=url, assertions={"status_code": 302}, **nonce)


def as_user(leg: Journey, user: str) -> Journey:
    return tuple(action.with_keys(user=user) for action in leg)


def to_scenarios(journey: Journey) -> list[ScenarioData]:
    """In the public format, for a report or a spec file."""
    return list(_scenarios(journey))


def _scenarios(journey: Journey) -> Iterator[ScenarioData]:
    for action, following in zip(journey, (*journey[1:], None), strict=False):
        if following and action.site is not None:
            continue
        name = action.name[:120]
        written = {"name": name[:1].upper() + name[1:], **action.scenario}
        if following and following.takes:
            written["capture"] = {**written.get("capture", {}), **following.takes}
        yield written
