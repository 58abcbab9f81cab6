"""What the audit saw working on a fresh site, from which `init` writes scenarios."""

from plugincompass.checks.admin_menu import slug_of
from plugincompass.checks.inventory import Survey
from plugincompass.checks.site.request import Page, Request, Told
from plugincompass.checks.site.step import Step
from plugincompass.checks.uses import Uses
from plugincompass.findings.records import Rendered
from plugincompass.models.result import Sighting

_MOST_CHARACTERS = 500_000


class Sightings:
    def __init__(self) -> None:
        # By check and subject. The first of each is the plainest use of it.
        self._seen: dict[tuple[str, str], Sighting] = {}

    def take_in(self, step: Step) -> None:
        if step.result.status != "passed" or step.history or not step.pages:
            return
        check, (request, page) = step.session.log.check or "", step.pages[0]
        is_sound = page.status == 200 and not page.records.has_crash
        if (
            is_sound
            and len(page.text) < _MOST_CHARACTERS
            and (seen := _sight(check, request, page))
        ):
            self._seen.setdefault((check, seen[0]), seen[1])

    def all(self, uses: Uses, survey: Survey) -> list[Sighting]:
        """Forms come after the pages, since they change what those show."""
        forms = [
            Sighting(_bare(use.scenarios[0]) | {"name": f"Sending {use.name} stores something"})
            for use in uses.all()
            if use.kind == "form"
            and use.check in ("forms", "settings")
            and use.writes
            and not use.history
            and [told["type"] for told in use.scenarios] == ["form"]
        ]
        hooks = [
            Sighting({"name": f"The plugin is hooked on {hook}", "type": "hook", "hook": hook})
            for hook in sorted(survey.hooks)
        ]
        in_order = sorted(self._seen, key=lambda key: key[0])
        return [*(self._seen[key] for key in in_order), *forms, *hooks]


def _sight(check: str, request: Request, page: Page) -> tuple[str, Sighting] | None:
    if check == "admin-pages" and (slug := slug_of(request.url)) and not page.earlier:
        told = {"name": f"The admin page {slug} opens", "type": "admin_page", "url": request.url}
        return slug, Sighting(told, page.text)
    if not request.scenarios:
        return None
    told = _bare(request.scenarios[-1])
    if check in ("shortcodes", "blocks") and (content := told.get("shortcode")):
        subject = content.removeprefix("<!-- wp:").split()[0].strip("[").partition("]")[0]
        told["name"] = f"The {check.removesuffix('s')} {subject} is shown"
        rendered = page.records.of(Rendered)
        output = rendered[-1].message if rendered else ""
        return (subject, Sighting(told, output)) if output.strip() else None
    if check == "rest-routes" and told.pop("method", "GET") == "GET" and (url := told.get("url")):
        told["name"] = f"The route {url.removeprefix('/wp-json')} answers"
        return url, Sighting(told, page.text)
    return None


def _bare(told: Told) -> Told:
    return {key: value for key, value in told.items() if key not in ("assertions", "capture")}
