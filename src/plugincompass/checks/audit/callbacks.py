"""Callbacks that were hooked and do not exist."""

import re

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.registry import check
from plugincompass.checks.site.replies import UnfiredHooks
from plugincompass.findings.php_errors import missing_callback_fault
from plugincompass.findings.records import Callback
from plugincompass.source import tree
from plugincompass.source.plugin_source import PluginSource

# Hooks whose names WordPress puts together as it runs, so that no search finds them.
_COMPOSED = re.compile(
    r"(wp_ajax|admin_post|admin_action|save_post|publish|manage|add_meta_boxes|(pre_)?update_option"
    r"|(pre_)?option|add_option|plugin_action_links|(de)?activate|created?|edited|delete|rest"
    r"|render_block|(handle_)?bulk_actions|load|admin_(head|footer|print_\w+))[_-].+"
    r"|.+_(form_fields|template|row_actions|page_.+)"
)


@check("callbacks", "crash", seconds=10)
async def callbacks(session: AuditSession) -> None:
    """Checks that each callback that the plugin hooks exists, whether or not its hook has fired."""
    survey, in_admin = session.survey, set(session.survey.admin.callable)
    uncallable = {(c.name, c.hook): c for view in survey.views for c in view.uncallable}.values()
    hooked = [c for c in uncallable if _is_missing(c, session.source, in_admin)]
    registered = (*survey.rest.routes, *survey.front.shortcodes, *survey.front.renderers)
    others = [c for c in registered if not c.exists and _is_missing(c, session.source, in_admin)]
    # WooCommerce fires its hooks for the plugin's users, whether or not it is on this site.
    foreign = () if session.plugin.slug == "woocommerce" else "woocommerce_"
    doubtful = [
        callback.hook
        for callback in hooked
        if not (_COMPOSED.fullmatch(callback.hook) or callback.hook.startswith(foreign))
        and callback.hook not in survey.front.events
    ]
    idle = (await session.call("fired", UnfiredHooks, hooks=doubtful)).unseen if doubtful else []
    for callback in (*hooked, *others):
        fault = missing_callback_fault(callback.name, session.blame)
        # One on a hook that nothing is known to fire breaks nobody's site.
        fault.severity = "warning" if callback.hook in idle else None
        session.report(fault)


def _is_missing(callback: Callback, source: PluginSource, callable_elsewhere: set[str]) -> bool:
    name = tree.last_part(callback.name)
    # WordPress and WooCommerce hook functions that only some requests load.
    is_others = name.startswith(("wp_", "_", "wc_", "woocommerce_"))
    if not callback.own and (is_others or callback.name in callable_elsewhere):
        return False
    if not any(source.strings(name)):
        return False
    if callback.own:
        return True
    if "::" in callback.name:
        # A class that is there and lacks the method is someone else's; one that is not may load later.
        owner = tree.last_part(callback.name.partition("::")[0])
        return not callback.file and not any(source.declarations(owner, *tree.CLASSES))
    # A function may be in a file that loads later, unless it is in a namespace.
    if not (declared := next(source.declarations(name, "function_definition"), None)):
        return True
    is_namespaced = any(
        n.type == "namespace_definition" for n in source.root(declared.file).children
    )
    return is_namespaced and "\\" not in callback.name
