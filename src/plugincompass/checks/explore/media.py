"""An image in the media library."""

from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.action import (
    ANY_ANSWER,
    Action,
    Journey,
    command,
    opening,
    scenario,
)
from plugincompass.checks.explore.content_types import deleting
from plugincompass.checks.explore.plans import Steps, offering
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import ADMINISTRATOR

_HOOKS = (
    r"wp_handle_upload\w*|wp_(generate|update)_attachment_metadata|add_attachment|upload_dir"
    r"|intermediate_image_sizes\w*|sanitize_file_name|wp_check_filetype_and_ext|media_row_actions"
    r"|manage_(media|upload)_\w+|attachment_fields_to_edit|wp_prepare_attachment_for_js|delete_attachment"
    r"|bulk_actions-upload"
)
_EDITOR_HOOKS = r"add_meta_boxes_attachment|attachment_(fields_to_edit|submitbox_\w+)"
_NEWEST = command(
    "wp post list --post_type=attachment --field=ID --orderby=ID --posts_per_page=1",
    capture={"image_id": {"regex": r"(?m)^(\d+)$"}},
)
_UPLOAD = scenario(
    "form",
    ADMINISTRATOR,
    url="/wp-admin/media-new.php",
    selector="#file-form",
    files={"async-upload": {"name": "sample.jpg"}},
    submit="html-upload",
    assertions=ANY_ANSWER,
)
UPLOADING = Action("uploading an image", "other", "media", _UPLOAD)
_LIST = opening("media list", "other", "media", "/wp-admin/upload.php?mode=list", ADMINISTRATOR)
_GRID = scenario("ajax", ADMINISTRATOR, action="query-attachments", assertions=ANY_ANSWER)


@check("media", "crash")
@offering()
def media(state: State, _: SiteMap) -> Iterator[Steps]:
    """Uploads an image and a document, opens the media library, and edits and deletes the image, if
    the plugin hooks into those."""
    if state.survey.hooked(f"{_HOOKS}|{_EDITOR_HOOKS}") and (
        state.is_fresh or "configured" in state.when
    ):
        yield _library_after(state.then(UPLOADING), state)
        document = UPLOADING.with_keys(files={"async-upload": {"name": "sample.pdf"}})
        if state.is_fresh:
            yield _listing(state.then(replace(document, label="uploading a document")))


def _listing(upload: Journey) -> Steps:
    if (yield upload).trace.is_sound:
        yield (*upload, replace(_LIST, detail=" with a document"))


def _library_after(upload: Journey, state: State) -> Steps:
    if (uploaded := (yield upload).trace).is_sound:
        has_actions = state.survey.hooked(".*bulk_actions-upload|media_row_actions")
        yield (*upload, replace(_LIST, kind="page", may_add_fields=True) if has_actions else _LIST)
        yield (*upload, Action("media grid", "other", "media", _GRID))
        if state.is_fresh and state.survey.hooked(_EDITOR_HOOKS):
            url = "/wp-admin/post.php?post={image_id}&action=edit"
            editor = opening("editor of an image", "page", "media", url, ADMINISTRATOR)
            finding = Action("finding the image", "other", "media", _NEWEST)
            yield (*upload, finding, replace(editor, may_add_fields=True))
        id = next((w.id for w in uploaded.writes if w.table == "posts" and w.id), None)
        if id and state.survey.hooked("delete_attachment"):
            yield (*upload, deleting("deleting the image", "media", id))
