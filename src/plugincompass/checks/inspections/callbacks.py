"""Callbacks that were hooked and do not exist."""

import re

from plugincompass.checks.explore.handlers import HANDLER_HOOK
from plugincompass.checks.inspections.session import AuditSession, inspection
from plugincompass.checks.inventory import Survey, Uncallable
from plugincompass.checks.site.replies import UnfiredHooks
from plugincompass.findings.php_errors import missing_callback_fault
from plugincompass.findings.policy import Doubt
from plugincompass.findings.records import Callback
from plugincompass.plugins.bundle import Bundle
from plugincompass.source import tree
from plugincompass.source.plugin_source import PluginSource, is_own_code

# Hooks whose names WordPress puts together as it runs, so that no search finds them.
_COMPOSED = re.compile(
    r"(wp_ajax|admin_post|admin_action|save_post|publish|manage|add_meta_boxes|(pre_)?update_option"
    r"|(pre_)?option|add_option|plugin_action_links|(de)?activate|created?|edited|delete|rest"
    r"|render_block|(handle_)?bulk_actions|load|admin_(head|footer|print_\w+))[_-].+"
    r"|.+_(form_fields|template|row_actions|page_.+)"
)
_NOT_HOOKING = ("remove_", "has_", "function_exists", "method_exists", "is_callable")


@inspection("callbacks", "crash")
async def callbacks(session: AuditSession) -> None:
    """Checks that each callback that the plugin hooks exists, whether or not its hook has fired."""
    survey = session.survey
    uncallable = {(c.name, c.hook): c for view in survey.views for c in view.uncallable}.values()
    hooked = [callback for callback in uncallable if _is_missing(callback, survey, session.source)]
    registered = (*survey.rest.routes, *survey.front.shortcodes, *survey.front.renderers)
    others = [c for c in registered if not c.exists and _is_missing(c, survey, session.source)]
    # WooCommerce fires its hooks for the plugin's users, whether or not it is on this site.
    foreign = () if session.plugin.slug == "woocommerce" else "woocommerce_"
    doubtful = [
        callback.hook
        for callback in hooked
        if not (_COMPOSED.fullmatch(callback.hook) or callback.hook.startswith(foreign))
        and callback.hook not in survey.front.events
    ]
    idle = (await session.call("fired", UnfiredHooks, hooks=doubtful)).unseen if doubtful else []
    for callback in others:
        session.report(missing_callback_fault(callback.name, session.blame))
    for callback in hooked:
        fault = missing_callback_fault(callback.name, session.blame)
        is_a_librarys = not is_own_code(fault.origin.file or "")
        if is_a_librarys or callback.hook in idle or _is_never_called(callback, session):
            fault.doubt = Doubt.NEVER_RUNS
            fault.message = f"The callback {fault.subject} does not exist."
        session.report(fault)


def _is_never_called(callback: Uncallable, session: AuditSession) -> bool:
    # It was hooked too late. An admin page's is proved by opening the page, which may load other code.
    if callback.has_fired or "_page_" in callback.hook:
        return True
    # No script or form names this action, in a plugin whose others are named.
    hooks = {hook: HANDLER_HOOK.fullmatch(hook) for hook in (callback.hook, *session.survey.hooks)}
    named = (hook for hook, found in hooks.items() if found and _is_named(found[3], session.plugin))
    return bool(hooks[callback.hook]) and next(named, callback.hook) != callback.hook


def _is_named(action: str, plugin: Bundle) -> bool:
    name = action.encode(errors="replace")
    alone = re.compile(re.escape(name) + rb"(?![\w(-])")
    return any(
        not text[found.start() - 1 : found.start()].replace(b"_", b"a").isalnum()
        for file, text in plugin.files.items()
        if file.endswith((".php", ".js", ".html")) and name in text
        for found in alone.finditer(text)
    )


def _is_missing(callback: Callback, survey: Survey, source: PluginSource) -> bool:
    name, owner = tree.last_part(callback.name), tree.last_part(callback.name.rpartition("::")[0])
    is_there_anyway = callback.name in (c.name for c in survey.without_plugin.uncallable)
    if is_there_anyway or not _is_hooked_by_plugin(name, source):
        return False
    if callback.own:
        return not _is_in_a_subclass(name, owner, source)
    # WordPress and WooCommerce hook functions that only some requests load.
    if (
        name.startswith(("wp_", "_", "wc_", "woocommerce_"))
        or callback.name in survey.admin.callable
    ):
        return False
    if owner:
        # A class that is there and lacks the method is someone else's; one that is not may load later.
        return not callback.file and not any(source.declarations(owner, *tree.CLASSES))
    # A function may be in a file that loads later, unless it is in a namespace.
    if not (declared := next(source.declarations(name, "function_definition"), None)):
        return True
    is_namespaced = any(
        n.type == "namespace_definition" for n in source.root(declared.file).children
    )
    return is_namespaced and "\\" not in callback.name


def _is_hooked_by_plugin(name: str, source: PluginSource) -> bool:
    calls = (tree.enclosing(spot.node, *tree.CALLS) for spot in source.strings(name))
    return any(not (call and tree.called_name(call).startswith(_NOT_HOOKING)) for call in calls)


def _is_in_a_subclass(method: str, owner: str, source: PluginSource) -> bool:
    """The request that fires the hook may then use that class."""
    classes = (
        tree.enclosing(spot.node, "class_declaration") for spot in source.functions_named(method)
    )
    bases = (
        base for node in classes if node for base in node.children if base.type == "base_clause"
    )
    return any(tree.last_part(tree.text(base.named_children[0])) == owner for base in bases)
