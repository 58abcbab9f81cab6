"""What the variations need to know of a form, link or call that was used."""

from urllib.parse import urlsplit

from plugincompass.checks.actions.action import Action
from plugincompass.checks.explore.forms import Refill
from plugincompass.checks.explore.site_map import Visit
from plugincompass.checks.forms.ownership import is_store_screen

# The checks that use the plugin, and those that tell them what there is.
_PAGE_CHECKS = ("screens", "forms", "settings", "meta-boxes", "roles", "handlers")
USING_CHECKS = (*_PAGE_CHECKS, "rest-routes", "abilities", "browser-buttons")
LOWER_ROLES = ("subscriber", "author")
_CORE_HANDLERS = {"options.php", "post.php", "edit-tags.php", "profile.php", "user-edit.php"}
_CORE_HANDLERS |= {"edit.php", "users.php", "wp-comments-post.php"}


def is_use(visit: Visit) -> bool:
    """WooCommerce guards its own screens."""
    action = visit.action
    is_whole = action.change in (None, Refill("button")) and not is_store_screen(visit.trace.url)
    return action.kind in ("form", "link", "call") and is_whole


def is_handled_by_core(visit: Visit) -> bool:
    """WordPress checks the nonce and the role itself."""
    is_own_page = "page=" in urlsplit(visit.trace.url).query
    return visit.action.kind == "form" and visit.trace.script in _CORE_HANDLERS and not is_own_page


def handler_name(visit: Visit) -> str:
    return dict(visit.trace.sent).get("action", "")


def subject_of(action: Action) -> tuple[str, str]:
    """The same for one form or call in any state, whatever its values."""
    return action.label, action.user
