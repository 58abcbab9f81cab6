"""Shortcodes and blocks in a page: bare, with the attributes that they declare, and for each role."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from plugincompass.checks.actions.action import Action, Basis, Journey, scenario
from plugincompass.checks.explore.admin_pages import ROLES, own_roles
from plugincompass.checks.explore.attributes import attributes_of
from plugincompass.checks.explore.content_types import sample_post
from plugincompass.checks.explore.needed_values import UNKNOWN_ID
from plugincompass.checks.explore.own_records import named_by
from plugincompass.checks.explore.plans import Plan, Steps, follow_up, offering
from plugincompass.checks.explore.site_map import SiteMap, State, Visit
from plugincompass.checks.explore.values import Value, Values, other_guesses, variations
from plugincompass.checks.inventory import Block, Survey
from plugincompass.checks.registry import check
from plugincompass.checks.rules.locating import code_of
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS
from plugincompass.findings.records import Callback
from plugincompass.source import tree
from plugincompass.source.dependence import Trust, uses_a_parameter
from plugincompass.source.inputs import attributes_read
from plugincompass.source.plugin_source import PluginSource

_MOST_VARIATIONS = 6
_MOST_RECORDS = 6
_ASK_WHO = ("current_user_can", "is_user_logged_in", "get_current_user_id", "wp_get_current_user")


@dataclass
class Content:
    """A shortcode or a block."""

    subject: Callback | Block
    callback: Callback | None
    source: PluginSource
    # The blocks that it has to stand in, from the innermost.
    parents: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self._code = code_of(self.source, self.callback)
        self.attributes = attributes_of(self.source, self.subject, self._code)

    @property
    def label(self) -> str:
        subject = self.subject
        return (
            f"block {subject.name}" if isinstance(subject, Block) else f"shortcode [{subject.hook}]"
        )

    @property
    def known(self) -> Values:
        return {name: v for name, v in self.attributes.items() if v.trust > Trust.GUESSED}

    @property
    def ids(self) -> Values:
        guesses = ((n, v) for n, v in self.attributes.items() if v.trust is Trust.GUESSED)
        return {name: value for name, value in guesses if str(value.sent) == "1"}

    def text(self, values: Values | None) -> str:
        """Bare without values. A shortcode cannot escape quotes or brackets, so those are left out."""
        if isinstance(self.subject, Block):
            text = block_text(self.subject.name, values or {})
            for parent in self.parents:
                text = f"<!-- wp:{parent} -->{text}<!-- /wp:{parent} -->"
            return text
        tag, texts = self.subject.hook, {n: str(v.sent) for n, v in (values or {}).items()}
        written = "".join(f' {n}="{t}"' for n, t in texts.items() if not re.search(r'["\[\]<]', t))
        encloses = values is not None and self.subject.parameters > 1
        return f"[{tag}{written}]" + f"Some words.[/{tag}]" * encloses

    def action(self, values: Values | None = None, detail: str = "") -> Action:
        trust = self._left_out() | {name: value.trust for name, value in (values or {}).items()}
        # It may hand its attributes to code in which we could not find them.
        is_unread = not self.attributes and not (
            self._code and not uses_a_parameter(self._code.node)
        )
        rest = Trust.GUESSED if is_unread else min(trust.values(), default=Trust.DECLARED)
        other = self.text(other_guesses(self.attributes) if values else self.attributes)
        return Action(
            self.label,
            "content",
            "blocks" if isinstance(self.subject, Block) else "shortcodes",
            scenario("shortcode", shortcode=self.text(values)),
            # The editor may give its parent attributes, which it reads as its context.
            Basis.GUESSED if self.parents else Basis.DECLARED,
            callback=self.callback,
            trust=trust,
            other_trust=rest,
            alternatives=(scenario("shortcode", shortcode=other),) * (rest < Trust.DECLARED),
            detail=detail,
        )

    def _left_out(self) -> dict[str, Trust]:
        """An attribute with a default may be left out."""
        if isinstance(self.subject, Block):
            defaults = {
                name: schema.get("default") for name, schema in self.subject.attributes.items()
            }
        else:
            reads = attributes_read(self.source, self._code) if self._code else []
            defaults = {read.name: read.default for read in reads}
        is_empty = {name: defaults.get(name) in (None, "", 0, "0") for name in self.attributes}
        return {
            name: Trust.GUESSED if empty else Trust.DECLARED for name, empty in is_empty.items()
        }


def block_text(name: str, values: Values) -> str:
    given = json.dumps({key: value.sent for key, value in values.items()})
    # As the editor does, so that no value ends the comment.
    given = re.sub(r"[<>]|-(?=-)", lambda found: f"\\u{ord(found[0]):04x}", given)
    return f"<!-- wp:{name} {given} /-->" if values else f"<!-- wp:{name} /-->"


def _shortcodes(survey: Survey, source: PluginSource) -> Iterator[Content]:
    return (Content(one, one, source) for one in survey.front.shortcodes if one.exists)


def _blocks(survey: Survey, source: PluginSource) -> Iterator[Content]:
    renderers = {renderer.hook: renderer for renderer in survey.front.renderers}
    shown = (block for block in survey.front.blocks if block.name in renderers or not block.parent)
    return (Content(one, renderers.get(one.name), source, _parents(one, survey)) for one in shown)


def _parents(block: Block | None, survey: Survey) -> tuple[str, ...]:
    blocks, names = {one.name: one for one in survey.front.blocks}, list[str]()
    # "core/post-content" stands for the top level of a post.
    while block and block.parent not in ("", "core/post-content", *names):
        names.append(block.parent)
        block = blocks.get(block.parent)
    return tuple(names)


def content_of(visit: Visit, site: SiteMap) -> Content | None:
    """For the visit that showed a shortcode or a rendered block bare, to a visitor."""
    action, front = visit.action, visit.state.survey.front
    is_bare = (
        action.kind == "content"
        and action.user == ANONYMOUS
        and not (action.detail or action.change)
    )
    if not (is_bare and action.callback and action.check in ("shortcodes", "blocks")):
        return None
    block = next((one for one in front.blocks if action.label == f"block {one.name}"), None)
    parents = _parents(block, visit.state.survey)
    return Content(block or action.callback, action.callback, site.source, parents)


@check("shortcodes", "crash")
@offering()
def shortcodes(state: State, site: SiteMap) -> Iterator[Journey]:
    """Renders each shortcode, bare and with its attributes, in a page of its own."""
    return (state.then(content.action()) for content in _shortcodes(state.survey, site.source))


@check("blocks", "crash")
@offering()
def blocks(state: State, site: SiteMap) -> Iterator[Journey]:
    """Renders each block, bare and with its attributes, in a page of its own."""
    found = _blocks(state.survey, site.source)
    return (state.then(content.action()) for content in found if state.is_fresh or content.callback)


@follow_up
def other_uses(visit: Visit, site: SiteMap) -> Iterator[Plan]:
    if visit.state.pages is not None or not (content := content_of(visit, site)):
        return
    yield _with_attributes(visit.state, site, content)
    if content.ids:
        yield _with_own_records(visit.state, site, content)
    is_due = visit.state.is_fresh or site.has_more_to_reach(content.callback)
    is_due |= any(one.user == "subscriber" and one.kind != "other" for one in visit.state.journey)
    if is_due and visit.trace.is_sound and _asks_who(visit):
        action, roles = visit.action, ROLES if visit.state.is_fresh else ROLES[:1]
        for role in (*roles, *own_roles(visit.state, site), ADMINISTRATOR):
            others = tuple(other | {"user": role} for other in action.alternatives)
            check = action.check if role == ADMINISTRATOR else "roles"
            yield visit.state.then(
                replace(action.with_keys(user=role), check=check, alternatives=others)
            )


@follow_up
def own_posts_logged_in(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    action = visit.action
    is_visitors = visit.is_page and action.user == ANONYMOUS and visit.state.pages is None
    is_due = is_visitors and action.label.startswith(("post type ", "archive of "))
    if is_due and _asks_who(visit) and site.is_new("logged in", action.label, visit.state.is_fresh):
        for role in ("subscriber", ADMINISTRATOR):
            yield (*visit.journey[:-1], replace(action.with_keys(user=role), check="roles"))


def _asks_who(visit: Visit) -> bool:
    """Whether code that ran for the page, or any template, looks at the user."""
    trace = visit.trace
    ran = trace.coverage.function_lines(trace.records)
    for file, call in trace.source.calls(*_ASK_WHO):
        function = tree.enclosing(
            call, "function_definition", "method_declaration", "anonymous_function"
        )
        if not (function and trace.coverage.is_on) or (file, tree.line_of(function)) in ran:
            return True
    return False


def _with_own_records(state: State, site: SiteMap, content: Content) -> Steps:
    """An id may be meant for one of the plugin's own rows or posts, without which it shows nothing."""

    def showing(id: int | str, trust: Trust, detail: str) -> Action:
        ids = {
            name: Value(id if isinstance(v.sent, int) else str(id), trust)
            for name, v in content.ids.items()
        }
        # With another id, a control could not get as far.
        return replace(content.action(content.known | ids, detail), alternatives=())

    kinds = state.survey.front.post_types
    for kind in kinds if state.is_fresh else ():
        adding, id = sample_post(kind.name, site)
        yield state.then(adding, showing(id, Trust.GUESSED, f" with a {kind.name}'s id"))
    if state.image and site.has_more_to_reach(content.callback):
        yield state.then(showing(state.image, Trust.GUESSED, " with an image's id"))
    if not state.records:
        return
    # What goes wrong with an id that nothing has says nothing of a real one.
    unknown = (yield state.then(showing(UNKNOWN_ID, Trust.GUESSED, " with an unknown id"))).trace
    named = named_by(state.records, *content.ids, content.label)
    for record in [*{one.id: one for one in state.records}.values()][:_MOST_RECORDS]:
        fits = not unknown.faults and (
            not record.is_post or len(kinds) == 1 or (named and record.kind == named.kind)
        )
        trust = Trust.DECLARED if fits and len(content.ids) == 1 else Trust.GUESSED
        yield state.then(showing(record.id, trust, f" with the id of its {record.kind}"))


def _with_attributes(state: State, site: SiteMap, content: Content) -> Steps:
    known = content.known
    tries = [(" with attributes", known)] if content.text(known) != content.text(None) else []
    tries += islice(variations(known), _MOST_VARIATIONS)
    # An id may open the way to more code.
    if content.ids:
        tries.append((" with an id", known | content.ids))
    for number, (detail, given) in enumerate(tries):
        is_due = state.is_fresh and (not number or isinstance(content.subject, Block))
        if is_due or site.has_more_to_reach(content.callback):
            visit = yield state.then(content.action(given, detail))
            # In a later state, one try that shows nothing new is enough.
            if not (state.is_fresh or visit.has_run_new_code):
                return
