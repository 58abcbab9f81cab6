"""The plugin's post types and taxonomies, and the fields that it adds to posts, terms and profiles."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal
from urllib.parse import quote

from plugincompass.checks.actions.action import (
    ANY_ANSWER,
    Action,
    Basis,
    Journey,
    command,
    opening,
    scenario,
)
from plugincompass.checks.explore.plans import Plan, Steps, follow_up, offering
from plugincompass.checks.explore.site_map import SiteMap, State, Visit
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import ADMINISTRATOR

SAMPLE_TITLE = "Audit sample"
_BOXES = r"add_meta_boxes(_{0})?|post_submitbox_\w+|edit_form_\w+|save_post(_{0})?"


def sample(kind: Literal["post", "term", "user"], name: str, check: str) -> tuple[Action, str]:
    """What adds one of that post type, taxonomy or role, and the placeholder for its id."""
    post = [f"--post_title={SAMPLE_TITLE}", "--post_content=Sample.", "--post_status=publish"]
    words = {
        "post": [f"--post_type={name}", *post],
        "term": [name, "Audit sample"],
        "user": ["audit-sample", "audit-sample@example.com", f"--role={name}"],
    }[kind]
    line = shlex.join(["wp", kind, "create", *words, "--porcelain", "--user=admin"])
    id = re.sub(r"\W", "_", f"{kind}_{name}_id", flags=re.A)
    adding = command(line, capture={id: {"regex": r"(?m)^(\d+)$"}})
    return Action(f"adding a {name}", "other", check, adding, Basis.GUESSED), f"{{{id}}}"


def sample_post(kind: str, site: SiteMap) -> tuple[Action, str]:
    """It is as a user would make it, unless the plugin has fields of its own for a post."""
    adding, id = sample("post", kind, "content-types")
    has_fields = site.source.find_text(
        "add_meta_box", "register_post_meta", "register_meta", "edit_form_"
    )
    return (adding if has_fields else replace(adding, basis=Basis.DECLARED)), id


def _screen(name: str, check: str, url: str) -> Action:
    return opening(name, "page", check, f"/wp-admin/{url}", ADMINISTRATOR, may_add_fields=True)


@check("content-types", "crash")
@offering()
def content_types(state: State, site: SiteMap) -> Iterator[Plan]:
    """Publishes and views one item of each post type and taxonomy, and opens their screens."""
    front, check = state.survey.front, "content-types"
    for kind in front.post_types:
        adding, id = sample_post(kind.name, site)
        query = f"post_type={quote(kind.name)}"
        urls = {
            f"post type {kind.name}": f"/?{query}&p={id}",
            f"archive of {kind.name}": f"/?{query}",
        }
        pages = [
            opening(name, "page", check, url, may_add_fields=True) for name, url in urls.items()
        ]
        listing = [_screen(f"list of {kind.name}", check, f"edit.php?{query}")] * kind.has_screen
        if state.is_fresh and kind.has_screen:
            url = f"/wp-admin/post-new.php?{query}"
            yield state.then(opening(f"new {kind.name}", "page", check, url, ADMINISTRATOR))
        yield _viewing(state, adding, [*pages * kind.is_viewable, *listing])
    for kind in front.taxonomies:
        query = f"taxonomy={quote(kind.name)}"
        page = opening(f"taxonomy {kind.name}", "page", check, f"/?{query}&term=audit-sample")
        if not state.is_fresh:
            # The records have been given that term.
            yield from [state.then(page)] * bool(
                state.records and kind.is_viewable and kind.has_screen
            )
            continue
        # Where users cannot add one, each is made by the plugin, with details that ours would lack.
        if kind.is_viewable and (kind.has_screen or kind.in_rest):
            yield _viewing(state, sample("term", kind.name, check)[0], [page])
        if kind.has_screen:
            url = f"/wp-admin/edit-tags.php?{query}"
            yield state.then(opening(f"list of {kind.name}", "page", check, url, ADMINISTRATOR))


def deleting(label: str, check: str, id: object) -> Action:
    """As the link "Delete Permanently" does."""
    link = scenario(
        "endpoint",
        ADMINISTRATOR,
        url=f"/wp-admin/post.php?action=delete&post={id}",
        nonce_action=f"delete-post_{id}",
        nonce_field="_wpnonce",
        assertions=ANY_ANSWER,
    )
    return Action(label, "other", check, link)


@offering()
def own_posts_deleted(state: State, site: SiteMap) -> Iterator[Journey]:
    for record in state.records if state.survey.hooked(r".*deleted?_post(_.+)?") else ():
        if record.is_post and site.is_new("deleting", record.kind):
            yield state.then(deleting(f"deleting a {record.kind}", "content-types", record.id))


def _viewing(state: State, adding: Action, pages: list[Action]) -> Steps:
    """A later state shows the item that was saved in its editor, or else only the list."""
    journey = state.journey
    if pages and state.is_fresh:
        journey = state.then(adding)
        if not (yield journey).trace.is_sound:
            return
    has_item = any(action.key == adding.key for action in journey)
    for page in pages:
        if has_item or page.user == ADMINISTRATOR:
            yield (*journey, page)


@check("meta-boxes", "behaviour", reads_pages=True)
@offering()
def meta_boxes(state: State, site: SiteMap) -> Iterator[Journey]:
    """Saves and reads back fields on posts, terms and profiles, then tries Quick Edit and REST."""
    survey, check = state.survey, "meta-boxes"

    def editing(kind: Literal["post", "term", "user"], name: str, url: str) -> Journey:
        adding, id = sample(kind, name, check)
        # Its editor then saves it, as it would a new one.
        adding = replace(adding, basis=Basis.DECLARED)
        return state.then(adding, _screen(f"editor of a {name}", check, url.replace("{}", id)))

    # A record of one kind, or an image, may then be chosen in the editor of another.
    has_choices = len({record.kind for record in state.records}) > 1
    has_choices |= bool(state.image and site.source.find_text("wp_enqueue_media"))
    if state.is_fresh or (has_choices and site.is_new("editors with records")):
        has_boxes = site.source.find_text("add_meta_box", "edit_form_")
        for kind in survey.front.post_types if has_boxes else ():
            if kind.has_screen:
                yield editing("post", kind.name, "post.php?post={}&action=edit")
    if not state.is_fresh:
        return
    # It may hook its boxes only once an editor loads.
    is_hooked_late = any(site.source.calls("add_meta_box")) and not survey.hooked(
        "add_meta_boxes.*"
    )
    for name, id in (("post", 1), ("page", 2)):
        if survey.hooked(_BOXES.format(name)) or is_hooked_late:
            yield state.then(
                _screen(f"editor of a {name}", check, f"post.php?post={id}&action=edit")
            )
    # A box may be meant for posts that are not yet published.
    if survey.hooked(_BOXES.format("post")) and any(site.source.strings("draft")):
        line = command("wp post update 1 --post_status=draft --user=admin")
        editor = _screen("editor of a draft", check, "post.php?post=1&action=edit")
        yield state.then(Action("making a draft", "other", check, line), editor)
    for hook in survey.hooks:
        name, _, form = hook.removesuffix("_form_fields").rpartition("_")
        if hook.endswith("_form_fields") and form == "edit":
            yield editing("term", name, f"term.php?taxonomy={quote(name)}&tag_ID={{}}")
        elif hook.endswith("_form_fields") and form == "add":
            yield state.then(
                _screen(f"list of {name}", check, f"edit-tags.php?taxonomy={quote(name)}")
            )
    if survey.hooked("show_user_profile|(profile_)?personal_options|user_contactmethods"):
        yield state.then(_screen("own profile", check, "profile.php"))
    if survey.hooked("edit_user_profile"):
        yield editing("user", "subscriber", "user-edit.php?user_id={}")


@follow_up
def editor_of_a_copy(visit: Visit, site: SiteMap) -> Iterator[Journey]:
    """A link may make a post, and lead to its editor for the rest."""
    action, trace = visit.action, visit.trace
    made = (write.id for write in trace.own_writes if write.table == "posts" and write.id)
    id = next((id for id in made if re.search(rf"post\.php\?.*\bpost={id}\b", trace.page.url)), 0)
    is_plain = action.kind == "link" and trace.is_sound and not (action.change or action.doubt)
    if id and is_plain and site.is_new("editor after", action.label):
        name = f"editor after the {action.label}"
        yield (*visit.journey, _screen(name, "meta-boxes", f"post.php?post={id}&action=edit"))
