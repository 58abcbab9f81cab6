"""Callbacks that were hooked and do not exist, whether or not their hook has fired."""

import re

from plugincompass.checks.audit.inventory import Callback, Survey
from plugincompass.checks.bench import Bench
from plugincompass.findings.blame import Blame
from plugincompass.findings.php_errors import missing_callback_finding

# Hooks whose names WordPress puts together as it runs, so that no search finds them.
_COMPOSED = re.compile(
    r"(wp_ajax|admin_post|admin_action|save_post|publish|manage|add_meta_boxes|(pre_)?update_option"
    r"|(pre_)?option|add_option|plugin_action_links|(de)?activate|created?|edited|delete|rest"
    r"|render_block|(handle_)?bulk_actions|load|admin_(head|footer|print_\w+))[_-].+"
    r"|.+_(form_fields|template|row_actions|page_.+)"
)


async def audit_callbacks(bench: Bench, survey: Survey) -> None:
    """One on a hook that nothing is known to fire breaks nobody's site, and only warns."""
    in_admin = set(survey.admin.callable)
    registered = (*survey.rest.routes, *survey.front.shortcodes, *survey.front.renderers)
    hooked, others_missing = (
        [callback for callback in found if _is_missing(callback, bench.blame, in_admin)]
        for found in (
            {(c.name, c.hook): c for view in survey.views for c in view.uncallable}.values(),
            [callback for callback in registered if not callback.exists],
        )
    )
    # WooCommerce fires its hooks for the plugin's users, whether or not it is on this site.
    foreign = () if bench.plugin.slug == "woocommerce" else "woocommerce_"
    doubtful = [
        callback.hook
        for callback in hooked
        if not (_COMPOSED.fullmatch(callback.hook) or callback.hook.startswith(foreign))
        and callback.hook not in survey.front.events
    ]
    idle = (await bench.traffic().ask("fired", hooks=doubtful))["unseen"] if doubtful else []
    for callback in (*hooked, *others_missing):
        finding = missing_callback_finding(callback.name, bench.blame)
        finding.step = "Audit: callbacks"
        (bench.ledger.warn if callback.hook in idle else bench.ledger.error)(finding)


def _short_name(callback: Callback) -> str:
    return re.split(r"::|\\", callback.name)[-1]


def _is_missing(callback: Callback, blame: Blame, callable_elsewhere: set[str]) -> bool:
    name = _short_name(callback)
    # WordPress and WooCommerce hook functions that only some requests load.
    is_others = name.startswith(("wp_", "_", "wc_", "woocommerce_"))
    if not name or (not callback.own and (is_others or callback.name in callable_elsewhere)):
        return False
    if not blame.of_name(name):
        return False
    if callback.own:
        return True
    if "::" in callback.name:
        # A class that is there and lacks the method is someone else's; one that is not may load later.
        owner = re.escape(callback.name.partition("::")[0].rpartition("\\")[2])
        return not callback.file and not blame.of_text(rf"(?i)\bclass\s+{owner}\b")
    # A function may be in a file that loads later, unless it is a method or in a namespace.
    declared = blame.of_text(rf"(?im)(^|[;{{}}:]|\*/|<\?php)\s*function\s+&?{re.escape(name)}\s*\(")
    if not (declared and declared.file):
        return True
    is_namespaced = re.search(
        rb"(?m)^(<\?php\s+)?namespace\s+\w", blame.plugin.files[declared.file]
    )
    return bool(is_namespaced) and "\\" not in callback.name
