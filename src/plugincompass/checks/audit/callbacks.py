"""Callbacks that were hooked and do not exist, whether or not their hook has fired."""

import re
from collections.abc import Iterator

from plugincompass.checks.audit.inventory import Callback, Survey
from plugincompass.findings.blame import Blame
from plugincompass.findings.php_errors import missing_callback_finding
from plugincompass.models.result import Finding


def missing_callbacks(survey: Survey, blame: Blame) -> Iterator[Finding]:
    in_admin = set(survey.admin.callable)
    hooked = [callback for view in survey.views for callback in view.uncallable]
    routes = [callback for callback in survey.rest.routes if not callback.exists]
    for callback in {callback.name: callback for callback in (*hooked, *routes)}.values():
        if _is_missing(callback, blame, in_admin):
            yield missing_callback_finding(callback.name, blame)


def _short_name(callback: Callback) -> str:
    return re.split(r"::|\\", callback.name)[-1]


def _is_missing(callback: Callback, blame: Blame, callable_elsewhere: set[str]) -> bool:
    name = _short_name(callback)
    if not name or not blame.of_name(name):
        return False
    if callback.own:
        return True
    # WordPress and WooCommerce hook functions that only some requests load.
    if name.startswith(("wp_", "_", "wc_", "woocommerce_")) or callback.name in callable_elsewhere:
        return False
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
