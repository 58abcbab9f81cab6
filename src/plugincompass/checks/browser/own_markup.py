"""Which part of a page in the browser the plugin printed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from plugincompass.checks.browser.tab import BrowserResources, Tab
from plugincompass.checks.site.request import DASHBOARD, Request
from plugincompass.checks.site.step import Step
from plugincompass.findings.fault import Origin
from plugincompass.findings.records import Callback

_ADMIN_CONTENT = "#wpbody-content > :not(#screen-meta, #screen-meta-links, .clear, script, style)"
# The second is for a page that the plugin prints without the theme.
_PAGE_CONTENT = ".entry-content > *, body:not(:has(.wp-site-blocks, .entry-content)) > *"
# WordPress prints these, also within the plugin's markup, and with names that the plugin gave it.
NOT_OWN = (
    "#adminmenumain, #screen-meta, #screen-meta-links, #wp-auth-check-wrap, #wp-link-wrap, "
    ".media-modal, .wp-editor-wrap, .wp-picker-container, .postbox-header, .notice-dismiss, "
    ".tablenav, .update-nag, .toggle-row, #wpadminbar :is(.ab-sub-wrapper, #wp-admin-bar-top-secondary)"
)
_WORDPRESS_MARK = re.compile(r"(wp|is|has|hide|no|ui|menu|post|screen|button|column|components)-")
# The frame has classes that WordPress makes of the plugin's slugs.
_MARKS = """() => {
  const marksOf = (e) => [`#${e.getAttribute('id') ?? ''}`, ...[...e.classList].map((name) => `.${name}`)];
  const all = [...document.querySelectorAll('[id], [class]')];
  const isFrame = (e) => e.matches('html, body, main, #adminmenumain *') || e.querySelector('main, #wpbody');
  const frame = new Set(all.filter(isFrame).flatMap(marksOf));
  return [...new Set(all.flatMap(marksOf))].filter((mark) => !frame.has(mark));
}"""


@dataclass(frozen=True)
class OwnPage:
    tab: Tab
    # A selector of the plugin's outermost elements. Empty if it has none here.
    roots: str
    # The page's HTML without the plugin.
    bare: str
    callback: Callback | None

    def locate(self, marks: Sequence[str]) -> Origin:
        """Where the plugin writes an element, given its texts with the most telling first."""
        blame, callback = self.tab.step.session.blame, self.callback
        texts = [
            text
            for mark in marks
            for text in ([mark] if re.search("[=(]", mark) else [f'"{mark}"', f"'{mark}'"])
        ]
        if origin := blame.of_text(*texts) or blame.of_script_text(*texts):
            return origin
        return blame.of_callback(callback) if callback and callback.own else blame.main_file


async def without_plugin(
    resources: BrowserResources, step: Step, request: Request, *, is_own: bool
) -> str:
    """Without the plugin its pages do not exist. Another one shows what the rest add to any."""
    if "/wp-admin/" in request.url and (is_own or "post_type=" in request.url):
        request = DASHBOARD
    elif is_own:
        request = Request("/sample-page/", user=request.user)
    if (key := (request.url, request.user)) not in resources.bare_pages:
        page = await Step(step.session, without_plugin=True).request(request)
        resources.bare_pages[key] = page.text
    return resources.bare_pages[key]


async def own_page(tab: Tab, bare: str, callback: Callback | None, *, is_own: bool) -> OwnPage:
    """Besides a page's own content: the ids and classes that the plugin names, and that come with it."""
    if await tab.page.locator("body.block-editor-page").count():
        return OwnPage(tab, ".postbox .inside > *", bare, callback)
    files = tab.step.session.plugin.files
    code = [text for name, text in files.items() if name.endswith((".php", ".js", ".html"))]
    roots = [
        mark
        for mark in await tab.page.evaluate(_MARKS)
        if re.fullmatch(r"[#.][a-zA-Z]\w*[-_][\w-]+", mark, re.A)
        and not _WORDPRESS_MARK.match(mark[1:])
        and mark[1:] not in bare
        and any(mark[1:].encode() in text for text in code)
    ]
    roots += [_ADMIN_CONTENT if "/wp-admin/" in tab.page.url else _PAGE_CONTENT] * is_own
    return OwnPage(tab, ", ".join(roots), bare, callback)
