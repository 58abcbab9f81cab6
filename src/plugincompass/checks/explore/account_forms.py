"""WordPress's own forms to register and to reset a password, with what the plugin adds to them."""

from collections.abc import Iterator

from plugincompass.checks.actions.action import (
    ANY_ANSWER,
    Action,
    Basis,
    Journey,
    command,
    opening,
    scenario,
)
from plugincompass.checks.explore.plans import Steps, offering
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.forms.filling import Style, fill_in
from plugincompass.checks.forms.ownership import is_scripted, is_site_specific
from plugincompass.checks.forms.parsing import forms_in
from plugincompass.findings.policy import Doubt

_CHECK = "user-actions"
_REGISTERS = "register_(form|post|new_user)|registration_(errors|redirect)"
_RESETS = "lostpassword_(form|post|errors)|retrieve_password.*|allow_password_reset"


@offering()
def account_forms(state: State, site: SiteMap) -> Iterator[Steps]:
    if not (state.is_fresh or "configured" in state.when):
        return
    # A network has another form for it.
    if state.survey.hooked(_REGISTERS) and not site.is_multisite:
        allowing = command("wp option update users_can_register 1")
        allowed = state.then(Action("letting anyone register", "other", _CHECK, allowing))
        yield _sending(allowed, "register", "registering", {})
    if state.survey.hooked(_RESETS):
        yield _sending(state.journey, "lostpassword", "lost password", {"user_login": "admin"})


def _sending(before: Journey, action: str, label: str, known: dict[str, str]) -> Steps:
    url, selector = f"/wp-login.php?action={action}", f"#{action}form"
    shown = yield (*before, opening(f"page for {label}", "other", _CHECK, url))
    page = shown.trace.page
    for form in forms_in(page.text, page.url, selector)[:1]:
        filled = fill_in(form, Style()).fields.items()
        fields = {n: v for n, v in filled if isinstance(v, str | bool) and not is_site_specific(n)}
        sent = scenario("form", selector=selector, fields=fields | known, assertions=ANY_ANSWER)
        doubt = Doubt.SCRIPT_OWNS_IT if is_scripted(form, page, shown.trace.source.plugin) else None
        sending = Action(label, "other", _CHECK, sent, Basis.OFFERED, continues=True, doubt=doubt)
        yield (*shown.journey, sending)
