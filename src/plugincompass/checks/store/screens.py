"""WooCommerce's screens, on which only the fields that the plugin adds are the plugin's."""

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.forms.filling import Style, fill_in
from plugincompass.checks.forms.sending import Entries
from plugincompass.checks.site.request import ADMINISTRATOR, Request, Told
from plugincompass.checks.site.retelling import scenario
from plugincompass.checks.usage.screens import Screen, View
from plugincompass.checks.usage.submitting import Sent, submit, with_saving_button


def store_screen(
    name: str, url: str, *before: Told, user: str = ADMINISTRATOR, **ids: str
) -> Screen:
    """`ids` fill the placeholders in `url`, which the scenarios `before` or earlier ones capture."""
    real = url
    for placeholder, id in ids.items():
        real = real.replace(f"{{{placeholder}}}", id)
    told = scenario(f"Open the {name}", "endpoint", user, url=url)
    return Screen(name, Request(real, user=user).told_as(*before, told), is_own=False)


async def save_added_fields(session: AuditSession, view: View | None) -> Sent | None:
    forms = (own for own in view.forms if own.added and own.form.method == "POST") if view else None
    if not (view and forms and (own := next(forms, None))):
        return None
    filled = fill_in(own.form, Style(fills_concealed=True), own.added)
    # What is switched on stays so.
    fields = {n: v for n, v in filled.fields.items() if not (v is True and own.form.shown(n))}
    return await submit(session, view, own, with_saving_button(own.form, Entries(fields)))
