"""The plugin's screens in a browser, and which part of each is its own markup."""

import json
import re
import shlex
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from plugincompass.checks.actions.action import Action, command, scenario, to_scenarios
from plugincompass.checks.browser.actions import open_url
from plugincompass.checks.browser.tab import Tab, open_tab
from plugincompass.checks.inspections.in_browser.screens import Screen
from plugincompass.checks.inspections.session import AuditSession
from plugincompass.checks.site.request import (
    CALL_HEADER,
    DASHBOARD,
    ScenarioData,
)
from plugincompass.checks.site.step import Step
from plugincompass.findings.fault import Origin

_ADMIN_CONTENT = "#wpbody-content > :not(#screen-meta, #screen-meta-links, .clear, script, style)"
_PAGE_CONTENT = ".entry-content > *"
# Within the plugin's screen, these are still WordPress's or another plugin's.
NOT_OWN = ".wp-editor-wrap, .wp-picker-container, .notice-dismiss, .update-nag, .toggle-row"
_WORDPRESS_MARK = re.compile(r"(wp|is|has|hide|no|ui|menu|post|screen|button|column|components)-")
_MARKS = """() => [...new Set([...document.querySelectorAll('body [id], body [class]')]
    .filter(e => !e.querySelector('main, #wpbody, #adminmenu'))
    .flatMap(e => [`#${e.getAttribute('id') ?? ''}`, ...[...e.classList].map(name => `.${name}`)]))]"""


@dataclass(frozen=True)
class OwnPage:
    tab: Tab
    screen: Screen
    # A selector of the plugin's outermost elements. Empty if it has none here.
    roots: str
    # The page's HTML without the plugin.
    bare: str

    def locate(self, marks: Sequence[str]) -> Origin:
        """Where the plugin writes an element, given its texts with the most telling first."""
        blame, callback = self.tab.step.session.blame, self.screen.callback
        texts = [
            text
            for mark in marks
            for text in ([mark] if re.search("[=(]", mark) else [f'"{mark}"', f"'{mark}'"])
        ]
        if origin := blame.of_text(*texts):
            return origin
        for text in (text.encode(errors="replace") for text in texts):
            for file, code in blame.plugin.files.items():
                if file.endswith((".js", ".html")) and (at := code.find(text)) >= 0:
                    return Origin("plugin", file, code.count(b"\n", 0, at) + 1)
        return blame.of_callback(callback) if callback and callback.own else blame.main_file


@asynccontextmanager
async def open_own_page(
    session: AuditSession, step: Step, screen: Screen
) -> AsyncIterator[OwnPage]:
    request, is_own_admin = screen.request, screen.is_own and screen.is_admin
    if is_made := CALL_HEADER in request.headers:
        await step.request(request)
    # Without the plugin its screens do not exist, and the dashboard shows what others add to any.
    is_new = is_own_admin or "post_type=" in request.url
    bare = await Step(session, without_plugin=True).request(DASHBOARD if is_new else request)
    assert session.audit.browser
    async with open_tab(session.audit.browser, step, request.user) as tab:
        await open_url(tab, request.url)
        await tab.settle()
        marks = await tab.page.evaluate(_MARKS)
        roots = _own_marks(session, marks, bare.text)
        if is_own_admin:
            roots.append(_ADMIN_CONTENT)
        elif is_made:
            roots.append(_PAGE_CONTENT)
        yield OwnPage(tab, screen, ", ".join(roots), bare.text)
        tab.refuse_if_trouble()


def _own_marks(session: AuditSession, marks: list[str], bare: str) -> list[str]:
    """The ids and classes that the plugin's code names, and that the page lacks without it."""
    files = session.plugin.files
    code = [text for name, text in files.items() if name.endswith((".php", ".js", ".html"))]
    return [
        mark
        for mark in marks
        if re.fullmatch(r"[#.][a-zA-Z]\w*[-_][\w-]+", mark, re.A)
        and not _WORDPRESS_MARK.match(mark[1:])
        and mark[1:] not in bare
        and any(mark[1:].encode() in text for text in code)
    ]


def scenarios_for(screen: Screen, actions: Sequence[ScenarioData]) -> list[ScenarioData]:
    """The scenarios that open the screen in a browser, and act there."""
    request, making = screen.request, []
    if CALL_HEADER in request.headers:
        page = json.loads(request.body)
        given = (f"--post_name={page['slug']}", f"--post_content={page['content']}")
        line = f"wp post create --post_type=page --post_status=publish {shlex.join(given)}"
        making.append(Action(f"Make a page for the {screen.name}", "other", "", command(line)))
    keys = {"url": request.url, "actions": list(actions) or None}
    using = Action(f"Use the {screen.name}", "other", "", scenario("visual", request.user, **keys))
    return to_scenarios((*making, using))
