"""Posts that visitors may not read."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.attributes import attributes_of
from plugincompass.checks.calls.calling import ANY_ANSWER
from plugincompass.checks.forms.sample_values import TOKEN, kind_of, token_for
from plugincompass.checks.guards.locating import reading_line
from plugincompass.checks.guards.replaying import Replayer
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import ANONYMOUS, Request, Told
from plugincompass.checks.site.retelling import command, scenario, with_keys
from plugincompass.checks.site.step import Step
from plugincompass.checks.usage.finding import content_screens
from plugincompass.checks.uses import USING_CHECKS
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import Callback, ProbeData

PRIVATE_CONTENT_SHOWN = FindingType(
    "private_content_shown",
    "security",
    "error",
    "Visitors get the text of a draft, a private post or a post with a password.",
    "Ask for post_status 'publish'. For one post, check is_post_publicly_viewable() or "
    "current_user_can( 'read_post', $id ). Check post_password_required() before showing content.",
)
# Each of the posts holds it, so that a search finds them.
_COMMON_WORD = "Sample"
_ID = "{hidden_id}"
_READS_POSTS = ("WP_Query", "get_post", "get_page", "->posts", "get_the_", "wp_get_recent_posts")
Scenarios = tuple[Told, ...]


class Planted(ProbeData):
    ids: list[int]


@dataclass(frozen=True)
class _Hidden:
    name: str
    post_type: str
    status: str
    password: str = ""

    @property
    def fields(self) -> dict[str, str]:
        title, text = (
            f"{_COMMON_WORD} {token_for(f'{part} {self}')}" for part in ("title", "text")
        )
        given = {
            "post_type": self.post_type,
            "post_status": self.status,
            "post_password": self.password,
        }
        return given | {
            "post_title": title,
            "post_content": text,
            "post_name": f"hidden-{self.status}",
        }

    @property
    def secrets(self) -> list[str]:
        """The title of a post with a password is public."""
        parts = ["post_content"] if self.password else ["post_content", "post_title"]
        return [self.fields[part].split()[-1] for part in parts]

    @property
    def told(self) -> Told:
        flags = [f"--{key}={value}" for key, value in self.fields.items() if value]
        line = shlex.join(["wp", "post", "create", *flags, "--porcelain", "--user=admin"])
        return command(f"Add {self.name}", line, capture={_ID[1:-1]: {"regex": r"(?m)^(\d+)$"}})


@check("privacy", "security", after=USING_CHECKS, builds_on_them=True, seconds=20)
async def privacy(session: AuditSession) -> None:
    """Adds a draft, a private post and one with a password, and looks for their text as a visitor."""
    ways = list(_ways(session)) if session.source.find_text(*_READS_POSTS) else []
    if not ways:
        return
    own = [kind for kind in session.survey.front.post_types if kind.has_screen][:2]
    # Such a post has no page on which to ask for its password.
    unviewable = {kind.name for kind in own if not kind.is_viewable}
    posts = [
        hidden
        for kind in ("post", *(kind.name for kind in own))
        for hidden in (
            _Hidden("a draft", kind, "draft"),
            _Hidden("a private post", kind, "private"),
            _Hidden("a post with a password", kind, "publish", "password"),
        )
        if not (hidden.password and kind in unviewable)
    ]
    planting = Request("/", follow=False).with_call("posts", posts=[post.fields for post in posts])
    planted = (await session.unjudged().request(planting)).reply(Planted)
    if not planted:
        session.skip("privacy", "no post could be added")
        return
    replayer = Replayer(session, await session.checkpoint("privacy"))
    ids = dict(zip(posts, planted.ids, strict=True))
    for name, scenarios, callback in session.at_most(50, ways, "ways to read posts"):
        await session.exercise(
            f"hidden posts in {name}", partial(_read, replayer, ids, name, scenarios, callback)
        )


def _ways(session: AuditSession) -> Iterator[tuple[str, Scenarios, Callback | None]]:
    for use in session.audit.uses.all():
        if use.request.user == ANONYMOUS and not use.writes and use.kind != "link":
            *before, told = use.scenarios
            searching = json.loads(
                re.sub(rf"(Sample )?{TOKEN.pattern}", _COMMON_WORD, json.dumps(told))
            )
            yield use.name, (*before, searching), use.callback
            if (by_id := _with_id(searching)) != searching:
                yield f"{use.name}, given an id", (*before, by_id), use.callback
    for screen in content_screens(session):
        yield f"the {screen.name}", screen.scenarios, screen.callback
    for shortcode in [one for one in session.survey.front.shortcodes if one.exists][:20]:
        for name in [n for n in attributes_of(session, shortcode) if _names_a_post(n)][:1]:
            content = f'[{shortcode.hook} {name}="{_ID}"]'
            told = scenario(f"Show {content}", "shortcode", shortcode=content)
            yield f"the shortcode [{shortcode.hook}], given an id", (told,), shortcode


def _names_a_post(key: str) -> bool:
    return kind_of(key) == "id" or key in ("post", "p")


def _with_id(told: Told) -> Told:
    changed = (
        told | {"url": re.sub(r"/(\d+|\{\w+\})(?=/|$)", f"/{_ID}", told["url"])}
        if "url" in told
        else dict(told)
    )
    for part in ("data", "json", "fields"):
        if isinstance(given := told.get(part), dict):
            changed[part] = {key: _ID if _names_a_post(key) else v for key, v in given.items()}
    return changed


async def _read(
    replayer: Replayer,
    ids: dict[_Hidden, int],
    name: str,
    scenarios: Sequence[Told],
    callback: Callback | None,
    step: Step,
) -> None:
    session, takes_id = replayer.session, _ID in json.dumps(scenarios)
    for asked, id in ids.items() if takes_id else [(None, 0)]:
        replayer.undo()
        session.captured[_ID[1:-1]] = str(id)
        if not (page := await replayer.run(scenarios)):
            session.skip(f"hidden posts in {name}", "the request could not be repeated")
            return
        for post in [asked] if asked else ids:
            if shown := [secret for secret in post.secrets if secret in page.text]:
                message = f"A visitor gets the text of {post.name} from {name}."
                fault = Fault(PRIVATE_CONTENT_SHOWN, reading_line(session, callback), message)
                absent = ANY_ANSWER | {"not_contains": shown}
                fault.reproduce = [post.told, *with_keys(scenarios, assertions=absent)]
                step.report(fault)
                return
