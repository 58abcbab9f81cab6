"""The hidden fields that a script fills from the media library."""

from plugincompass.checks.forms.ownership import OwnForm, is_cores_field, scripts_on
from plugincompass.checks.forms.sample_values import words_of
from plugincompass.checks.site.request import Page
from plugincompass.plugins.bundle import Bundle

_PICTURE = "{site_url}/wp-admin/images/w-logo-blue.png"


def media_entries(own: OwnForm, page: Page, plugin: Bundle, image: int) -> dict[str, str]:
    """For each that is empty, the id of this image, or a picture's address."""
    pickers = [
        code.decode(errors="replace") for code in scripts_on(page, plugin) if b"wp.media" in code
    ]
    entries = {}
    for control in own.form.controls if pickers else ():
        is_empty = control.kind == "hidden" and control.values[0] in ("", "0")
        marks = (control.attributes.get("id", ""), *control.attributes.get("class", "").split())
        is_named = any(
            len(mark) > 5 and mark in code for mark in (control.name, *marks) for code in pickers
        )
        if is_empty and is_named and control.name and not is_cores_field(control.name):
            entries[control.name] = _PICTURE if "url" in words_of(control.name) else str(image)
    return entries
