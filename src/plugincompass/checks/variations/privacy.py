"""A visitor's requests are made again on a site with posts that visitors may not read."""

import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.action import Action, Journey, command
from plugincompass.checks.explore.content import content_of
from plugincompass.checks.explore.plans import variation
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.explore.values import Value
from plugincompass.checks.forms.sample_values import TOKEN, kind_of, token_for
from plugincompass.checks.inventory import Survey
from plugincompass.checks.registry import check
from plugincompass.checks.rules.locating import posts_read
from plugincompass.checks.rules.private_content_shown import HiddenPosts
from plugincompass.checks.site.request import ANONYMOUS, ScenarioData
from plugincompass.checks.variations.uses import USING_CHECKS, is_use, subject_of
from plugincompass.source.dependence import Trust
from plugincompass.source.tree import php_string

# Each of the posts holds it, so that a search finds them.
_COMMON_WORD = "Sample"
# Far above the ids that a test site gives out, so that each post gets the one that it asks for.
_FIRST_ID = 90001
_READS_POSTS = ("WP_Query", "get_post", "get_page", "->posts", "get_the_", "wp_get_recent_posts")
_KINDS = {"a draft": "draft", "a private post": "private", "a post with a password": "publish"}


@check("privacy", "security", builds_on=USING_CHECKS)
@variation
def privacy(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    """Adds a draft, a private post and one with a password, and looks for their text as a visitor."""
    action = visit.action
    is_read = is_use(visit) and action.kind != "link" and not visit.trace.own_writes
    is_shown = action.kind == "content" and not (action.change or action.detail == " with an id")
    if not ((is_read or is_shown) and action.user == ANONYMOUS and visit.state.is_fresh):
        return
    if not (site.source.find_text(*_READS_POSTS) and site.is_new("privacy", subject_of(action))):
        return
    adding, ids, hidden = _hidden_posts(visit.state.survey)
    *way, _ = visit.way
    searching = searching_for_all(action.scenario)
    reading = replace(
        action, scenario=searching, check="privacy", change=hidden, detail=" with hidden posts"
    )
    yield (adding, *way, reading)
    content = content_of(visit, site)
    name = next(filter(_names_a_post, content.attributes if content else ()), None)
    for id in ids:
        if content and name:
            asking = content.action({name: Value(id, Trust.GUESSED)}).scenario
        else:
            asking = _with_id(searching, str(id))
        if asking != searching:
            yield (adding, *way, replace(reading, scenario=asking, detail=f" with the id {id}"))


@variation
def hidden_posts_on_core_pages(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    """What the plugin adds to a post, such as a description or a list, may come from any post's text."""
    action = visit.action
    is_post = action.kind == "core page" and visit.trace.url == "/hello-world/"
    if not (is_post and action.user == ANONYMOUS and not action.change and posts_read(visit.trace)):
        return
    adding, ids, hidden = _hidden_posts(Survey())
    looking = replace(action, kind="other", check="privacy", change=hidden, callback=None)
    yield (adding, replace(looking, detail=" with hidden posts"))
    yield (adding, replace(looking.with_keys(url=f"/?p={ids[-1]}"), label="post with a password"))


def searching_for_all(written: ScenarioData) -> ScenarioData:
    """With the word that all our texts share, in place of each of them."""
    return dict(
        json.loads(re.sub(rf"(Sample )?{TOKEN.pattern}", _COMMON_WORD, json.dumps(written)))
    )


def _hidden_posts(survey: Survey) -> tuple[Action, list[int], HiddenPosts]:
    own = [kind for kind in survey.front.post_types if kind.has_screen][:2]
    posts, secrets = list[dict[str, str]](), dict[str, str]()
    for kind, has_page in (("post", True), *((one.name, one.is_viewable) for one in own)):
        for what, status in _KINDS.items():
            title, text = (token_for(f"{part} {kind} {status}") for part in ("title", "text"))
            post = {
                "import_id": str(_FIRST_ID + len(posts)),
                "post_type": kind,
                "post_status": status,
            }
            post |= {
                "post_title": f"{_COMMON_WORD} {title}",
                "post_content": f"{_COMMON_WORD} {text}",
            }
            if status != "publish":
                posts.append(post)
                secrets |= {title: what, text: what}
            # WordPress asks for a password only on a post's own page, and shows its title there.
            elif has_page:
                posts.append(post | {"post_password": "password"})
                secrets[text] = what
    inserts = (
        ", ".join(f'"{key}" => "{php_string(value)[1:-1]}"' for key, value in post.items())
        for post in posts
    )
    lines = "\n".join(f"wp_insert_post( [ {fields} ] );" for fields in inserts)
    adding = command(f"wp eval {shlex.quote(lines)} --user=admin")
    ids = [int(post["import_id"]) for post in posts]
    return Action("adding hidden posts", "other", "privacy", adding), ids, HiddenPosts(secrets)


def _names_a_post(key: str) -> bool:
    return kind_of(key) == "id" or key in ("post", "p")


def _with_id(written: ScenarioData, id: str) -> ScenarioData:
    changed = dict(written)
    if "url" in written:
        changed["url"] = re.sub(r"/\d+(?=/|$)", f"/{id}", written["url"])
    for part in ("data", "json", "fields"):
        if isinstance(given := written.get(part), dict):
            changed[part] = {key: id if _names_a_post(key) else v for key, v in given.items()}
    return changed
