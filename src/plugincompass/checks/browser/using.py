"""The audit's actions in a browser: those that it is given, or every control that the plugin shows."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import httpx
from playwright.async_api import Error, JSHandle
from playwright.async_api import TimeoutError as BrowserTimeout

from plugincompass.checks.actions.action import Action
from plugincompass.checks.actions.browsing import Browsing, Use
from plugincompass.checks.actions.output import Output
from plugincompass.checks.browser.actions import open_url, perform, photograph
from plugincompass.checks.browser.own_markup import NOT_OWN, OwnPage, own_page, without_plugin
from plugincompass.checks.browser.recording import Activity, come_to_rest, own_line, record
from plugincompass.checks.browser.scripts import script
from plugincompass.checks.browser.tab import BrowserResources, open_tab
from plugincompass.checks.forms.filling import entry_for
from plugincompass.checks.forms.parsing import Control
from plugincompass.checks.forms.sample_files import file_for, is_picture, upload_of
from plugincompass.checks.forms.sample_values import FIRST_WORD, OUR_WORDS, sample_of
from plugincompass.checks.json_paths import NotThere
from plugincompass.checks.site.request import Page, Request, ScenarioData
from plugincompass.checks.site.step import Step
from plugincompass.models.scenario import Scenario
from plugincompass.models.visual import VisualAction

_MOST_USES = 60
_MOST_FIELDS = 40
# What a script puts in a field is no part of the markup.
_WRITE_VALUES = """() => document.querySelectorAll('textarea, input').forEach((field) => {
  if (field.type.startsWith('text')) field.defaultValue = field.value;
})"""
_STOPPED = "the page left or stopped answering"


async def use_in_browser(
    resources: BrowserResources, step: Step, scenario: Scenario, action: Action
) -> Output:
    """Raises NotThere for an action that nobody could do."""
    request, is_own = Request(scenario.url or "/", user=action.user), not action.may_add_fields
    bare = await without_plugin(resources, step, request, is_own=is_own)
    browsing, status, text = Browsing([]), 0, ""
    async with open_tab(resources, step, action.user) as tab:
        try:
            await tab.page.add_init_script(script("activity"))
            status = await open_url(tab, request.url)
            loading = await come_to_rest(tab)
            page = await own_page(tab, bare, action.callback, is_own=is_own)
            await tab.page.evaluate(script("stay"))
            given = [page.roots or ":not(*)", NOT_OWN]
            controls = await tab.page.evaluate_handle(script("controls"), given)
            person = _Person(page, controls, action.user, browsing.uses, action.exported)
            await person.note(Use(), loading)
            # A bare wait is for those who do not know when the scripts are done.
            for one in (one for one in scenario.actions or () if one.action != "wait"):
                await person.do(one)
            if action.explores and not await person.use_everything():
                browsing.cut_short = f"over the limit of {_MOST_USES} uses"
            await tab.page.evaluate(_WRITE_VALUES)
            text = await tab.page.content()
            browsing.picture = b"" if action.explores else await photograph(tab)
        except (Error, TimeoutError) as error:
            if isinstance(error, TimeoutError | BrowserTimeout):
                tab.refuse_if_time_was_short()
            browsing.cut_short = _STOPPED
        tab.refuse_if_trouble()
    if not browsing.uses and not (await step.records()).has_crash:
        raise NotThere(_STOPPED)
    shown = Page(tab.page.url, status, text, httpx.Headers({"content-type": "text/html"}))
    shown.records = await step.records()
    step.pages.append((request, shown))
    return Output(text, is_html=True, page=shown, browsing=browsing)


@dataclass
class _Person:
    page: OwnPage
    controls: JSHandle
    user: str
    uses: list[Use]
    exported: Mapping[str, str]
    # Whether a script has answered to an entry, and so may have done all that its form is for.
    _entries_had_effect: bool = field(default=False, init=False)
    _typed: dict[str, tuple[str, bool]] = field(default_factory=dict, init=False)

    async def _ask(self, name: str, argument: object = None) -> Any:
        return await self.controls.evaluate(f"(c, given) => c.{name}(given)", argument)

    async def note(self, use: Use, seen: Activity) -> None:
        self.uses.append(use)
        await record(self.page, use, seen, self.user)
        use.exchanges = [replace(one, typed={**self._typed}) for one in use.exchanges]
        if seen["markerStack"] and await self._ask("hasMarker"):
            line = await own_line(self.page.tab, seen["markerStack"])
            use.marked_by = line or use.origin or self.page.locate([])

    async def _finish(self, use: Use, control: dict[str, Any] | None, state: str) -> None:
        """`state` is from just before it. Without a control, the use was an entry."""
        if control:
            use.label, use.shown_by = control["label"], control["shownBy"]
            use.origin = self.page.locate(control["marks"])
        seen = await come_to_rest(self.page.tab)
        await self.note(use, seen)
        has_effect = bool(seen["effects"] or seen["exchanges"] or seen["letThrough"])
        if not control:
            self._entries_had_effect |= has_effect
        elif control["sendsWholeForm"] and not (has_effect or self._entries_had_effect):
            is_explained = self.page.tab.watcher.blocked_scripts or any(
                one.exceptions for one in self.uses
            )
            use.did_nothing = not is_explained and state == await self._ask("state")

    async def do(self, action: VisualAction) -> None:
        written = action.model_dump(exclude_none=True)
        if action.selector and not (control := await self._ask("find", written)):
            raise NotThere(f"nobody could `{action}`")
        state = await self._ask("state")
        await perform(self.page.tab, action, "")
        await self._finish(Use([written]), control if action.action == "click" else None, state)

    async def use_everything(self) -> bool:
        """False if there is more."""
        while len(self.uses) <= _MOST_USES:
            if await self._fill_in():
                continue
            click = next((use for use in self.uses[::-1] if use.label), Use())
            if not (control := await self._ask("next", bool(click.exchanges or click.let_through))):
                return True
            state, (*_, last) = await self._ask("state"), control["actions"]
            if last["action"] == "select":
                await self._ask("enter", [last])
            else:
                await self.page.tab.page.mouse.click(control["x"], control["y"])
            await self._finish(Use(control["actions"]), control, state)
        return False

    async def _fill_in(self) -> bool:
        """Whether there was anything to fill in."""
        use, entries, uploads = Use(), list[ScenarioData](), list[ScenarioData]()
        for one in (await self._ask("newFields"))[:_MOST_FIELDS]:
            given, at = one["attributes"], {"selector": one["selector"]}
            names = (given.get(key) for key in ("name", "id", "class", "placeholder"))
            name = next(filter(None, names), one["label"])
            if one["kind"] == "file":
                file = file_for(given.get("accept", ""), f"{name} {one['label']}")
                source = self.page.tab.step.session.source
                sample = upload_of(file.name, source, self.exported.get(file.name))
                if is_picture(file.name) or "content" in sample:
                    uploads.append({"action": "upload", **at, "file": sample})
            elif one["kind"] == "suggesting":
                entries.append({"action": "fill", **at, "value": FIRST_WORD})
            elif one["kind"] == "select":
                entries.append({"action": "select", **at, "value": one["value"]})
                use.entered.append((given.get("name", ""), one["value"]))
            elif entry := entry_for(
                Control(name, one["kind"], [one["value"]], attributes=given, label=one["label"])
            ):
                is_text = isinstance(entry, str)
                # The rows of a list share a name, and may have to differ.
                if entry in self._typed and OUR_WORDS.fullmatch(str(entry)):
                    entry = sample_of("words", f"{name} {len(self._typed)}")
                entries.append(
                    {"action": "fill", **at, "value": entry}
                    if is_text
                    else {"action": "check", **at}
                )
                use.entered.append((given.get("name", ""), str(entry) if is_text else one["value"]))
                self._typed |= {str(entry): (name, bool(one["value"]))} if is_text else {}
        if not (entries or uploads):
            return False
        state = await self._ask("state")
        use.actions = await self._ask("enter", entries)
        for upload in uploads:
            with suppress(Error):
                await perform(self.page.tab, VisualAction(**upload), "")
                use.actions.append(upload)
        await self._finish(use, None, state)
        return True
