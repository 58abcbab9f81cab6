"""What a scenario's request or command gave."""

from dataclasses import dataclass

from plugincompass.checks.actions.browsing import Browsing
from plugincompass.checks.actions.page_parts import own_part
from plugincompass.checks.actions.store.purchase import Purchase
from plugincompass.checks.forms.parsing import Form
from plugincompass.checks.html import visible_text
from plugincompass.checks.site.request import Page
from plugincompass.checks.site.session import head_and_tail


@dataclass
class Output:
    text: str
    is_html: bool = False
    truncated: bool = False
    # The part worth quoting in a failure, when that is not all of it.
    gist: str | None = None
    # None for a command's.
    page: Page | None = None
    # The form that was sent, or the purchase that was made.
    form: Form | None = None
    purchase: Purchase | None = None
    browsing: Browsing | None = None

    def quoted(self) -> str:
        gist = self.gist if self.gist is not None else self.text
        is_page = self.is_html and self.gist is None
        return quote(visible_text(own_part(gist)) if is_page else gist)


def page_output(page: Page) -> Output:
    return Output(page.text, page.is_html and "<" in page.text, page.truncated, page=page)


def quote(text: str) -> str:
    return repr(" ".join(head_and_tail(text, 240, 60).split())) if text.strip() else "nothing"
