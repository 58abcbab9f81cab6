"""The audit's look at the plugin's pages in the browser."""

from plugincompass.checks.audit.auditor import Auditor
from plugincompass.checks.bench import Step
from plugincompass.checks.browser.runner import drive
from plugincompass.checks.browser.tab import BrowserResources
from plugincompass.checks.client import Visit
from plugincompass.checks.lifecycle import DASHBOARD
from plugincompass.models.visual import VisualTest


async def audit_in_browser(resources: BrowserResources, auditor: Auditor) -> None:
    pages = [Visit("/"), Visit("/hello-world/"), DASHBOARD, *auditor.own_pages]
    for visit in auditor.some(pages, 12, "pages in the browser"):
        # This also makes the pages that hold a shortcode or block. One that fails is already reported.
        page = await auditor.bench.traffic().visit(visit) if not auditor.bench.hangs else None
        url = visit.url.removeprefix(auditor.bench.site.facts.url)
        if not page or page.status != 200 or "html" not in page.headers.get("content-type", ""):
            auditor.report.skipped.append(f"{url} in the browser: it is no working page")
            continue
        test = VisualTest(name=f"Audit {url}", url=url, user=visit.user)

        async def look(step: Step, test: VisualTest = test) -> None:
            # PHP's side of these pages has been judged, knowing which calls were made up.
            step.sieve = lambda findings: []
            await drive(step, resources, test)

        await auditor.exercise(f"{url} in the browser", look)
