"""A function of wp-admin, used where WordPress has not loaded it."""

from collections.abc import Iterator

from plugincompass.findings.fault import Fault
from plugincompass.findings.php_messages import Cause
from plugincompass.fixes.editing import Change, Source, merged, php_sources
from plugincompass.models.result import RunResult
from plugincompass.plugins.bundle import Bundle
from plugincompass.source.tree import calls, statement_of, text

# These work anywhere once their files are loaded.
_INCLUDES = {
    "plugin": "is_plugin_active is_plugin_inactive is_plugin_active_for_network get_plugin_data "
    "get_plugins get_mu_plugins deactivate_plugins",
    "upgrade": "dbdelta maybe_create_table maybe_add_column",
    "file": "wp_handle_upload wp_handle_sideload download_url wp_filesystem wp_tempnam get_home_path "
    "unzip_file list_files",
    "image": "wp_generate_attachment_metadata wp_read_image_metadata wp_crop_image",
    "file media image": "media_handle_upload media_handle_sideload media_sideload_image",
    "post": "post_exists",
    "taxonomy": "wp_create_category wp_insert_category category_exists wp_create_term",
    "user": "wp_delete_user get_editable_roles",
    "template": "submit_button get_submit_button wp_dropdown_roles wp_terms_checklist",
}


def load_admin_function(fault: Fault, plugin: Bundle, result: RunResult) -> Iterator[Change]:
    if not (fault.php and fault.php.cause is Cause.UNDEFINED_FUNCTION):
        return
    name = fault.php.short_name.lower()
    files = next((files for files, names in _INCLUDES.items() if name in names.split()), None)
    if not (files or name == "get_current_screen"):
        return
    sources = php_sources(plugin, name)
    for source in (source for source in sources if source.name == fault.origin.file):
        if files:
            _require_files(source, name, files.split())
        else:
            _allow_no_screen(source)
    yield merged(sources)


def _require_files(source: Source, name: str, files: list[str]) -> None:
    code = "\n".join(f"require_once ABSPATH . 'wp-admin/includes/{file}.php';" for file in files)
    for call in calls(source.root, name):
        statement = statement_of(call)
        if f"/includes/{files[-1]}.php" not in text(statement.prev_named_sibling):
            source.insert_before(statement, code)


def _allow_no_screen(source: Source) -> None:
    """There is no screen outside wp-admin, and the function itself gives null for "none yet"."""
    for call in calls(source.root, "get_current_screen"):
        if "function_exists" in text(statement_of(call)):
            continue
        use, parent = call, call.parent
        while (
            parent
            and parent.type.startswith("member_")
            and parent.child_by_field_name("object") == use
        ):
            use, parent = parent, parent.parent
        guarded = f"function_exists( 'get_current_screen' ) ? {text(use)} : null"
        is_alone = parent and parent.type == "assignment_expression"
        source.replace(use, guarded if is_alone else f"( {guarded} )")
