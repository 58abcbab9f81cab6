"""From what the editor shows and logs to faults, each at its owner's file and line."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from plugincompass.checks.actions.action import Action, scenario, to_scenarios
from plugincompass.checks.browser.editor import NEW_POST, BlockState, Editor
from plugincompass.checks.browser.scripts import is_anothers, is_refusal, report_with_picture
from plugincompass.checks.site.request import ScenarioData
from plugincompass.findings import types
from plugincompass.findings.block_errors import BLOCK_CRASHES, BLOCK_INVALID
from plugincompass.findings.browser_errors import BrowserError, browser_fault, origin_of, thrown
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.policy import Doubt

PARAGRAPH = "core/paragraph"


class EditorJudge:
    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.blame = editor.tab.step.session.blame
        # The exceptions that the plugin's scripts threw while the editor loaded.
        self.thrown_at_load: list[Fault] = []
        self.lacks_outside_script = False
        self.has_shown_picture = False
        # The editor as it loaded, for a block that turns out to be missing.
        self.picture = b""
        self._reported: set[object] = set()

    @property
    def own_scripts(self) -> list[str]:
        origins = (self.blame.of_url(url, 0) for url in self.editor.contents.scripts)
        return [origin.file for origin in origins if origin.file]

    def registered_at(self, name: str) -> Origin | None:
        """Where the plugin's script registers this block or editor plugin."""
        calls = (call for call in self.editor.contents.calls if call.name == name)
        origins = (origin_of(thrown(call.stack), self.blame) for call in calls)
        return next((origin for origin in origins if origin.source == "plugin"), None)

    def scenario(
        self, block: str, attributes: Mapping[str, Any], *actions: ScenarioData
    ) -> ScenarioData:
        using = scenario(
            "block",
            block=block,
            url=None if self.editor.url == NEW_POST else self.editor.url,
            attributes=dict(attributes) or None,
            actions=list(actions) or None,
        )
        return to_scenarios((Action(f"Use {block} in the editor", "other", "", using),))[0]

    async def report(self, fault: Fault, scenario: ScenarioData) -> None:
        if not fault.is_plugins:
            fault.doubt = Doubt.NOT_THE_PLUGINS
        if (key := (fault.type, fault.origin, fault.subject)) not in self._reported:
            self._reported.add(key)
            image = await self.editor.picture() if fault.level == "error" else b""
            self.has_shown_picture |= bool(image)
            report_with_picture(self.editor.tab, fault, image, [scenario])

    async def judge_loading(self) -> None:
        errors = await self.editor.new_errors()
        faults = self._faults_of(errors)
        self.thrown_at_load = [f for f in faults if f.is_plugins and f.level == "error"]
        self.lacks_outside_script = any(fault.type is types.JS_BLOCKED for fault in faults)
        for notice in self.editor.contents.notices if not faults else ():
            # A panel that crashed inside React leaves only this notice to name it.
            for name in re.findall(r'"([^"]+)" plugin has encountered', notice):
                if origin := self.registered_at(name):
                    cause = next((e.message for e in errors if e.kind == "exception"), "")
                    message = f"{notice} {cause[:300]}".strip()
                    faults.append(Fault(types.JS_EXCEPTION, origin, message, subject=name))
        for fault in faults:
            await self.report(fault, self.scenario(PARAGRAPH, {}))

    async def judge_block(
        self, name: str, state: BlockState, when: str, scenario: ScenarioData
    ) -> bool:
        """Whether the block is still sound."""
        errors = await self.editor.new_errors()
        if state.thrown:
            errors.insert(0, thrown(state.thrown))
        exceptions = [error for error in errors if error.kind == "exception"]
        has_crashed = bool(state.crashed or state.is_down or state.thrown)
        if has_crashed:
            faults = [self._crash((*state.crashed, name)[0], when, exceptions)]
        else:
            faults = self._faults_of(errors) + self._failed_previews(name, when, errors)
            faults += [self.invalid(name, when, state.invalid)] if state.invalid else []
        for fault in faults:
            await self.report(fault, scenario)
        return not (has_crashed or state.invalid)

    def invalid(self, name: str, when: str, difference: str) -> Fault:
        message = f"The block {name} is invalid after a reload{when}: {difference}"
        return Fault(BLOCK_INVALID, self._script_of(name), message, subject=name)

    def _faults_of(self, errors: list[BrowserError]) -> list[Fault]:
        errors = [e for e in errors if not (is_anothers(e, self.blame) or is_refusal(e))]
        faults = (browser_fault(error, self.blame) for error in errors)
        return [fault for fault in faults if fault.origin.source in ("plugin", "host")]

    def _crash(self, name: str, when: str, exceptions: list[BrowserError]) -> Fault:
        causes = [(error, browser_fault(error, self.blame)) for error in exceptions]
        causes.sort(key=lambda cause: cause[1].origin.source == "core")
        origin, said = self._script_of(name), ""
        if causes:
            error, fault = causes[0]
            if fault.type is types.JS_BLOCKED:
                return fault
            said = f": {error.message.partition('; visit')[0][:300]}"
            if is_anothers(error, self.blame):
                origin = Origin("dependency")
            elif fault.is_plugins:
                origin = fault.origin
        message = f"The block {name} crashes in the editor{when}{said}"
        return Fault(BLOCK_CRASHES, origin, message, subject=name if name[:5] != "core/" else "")

    def _failed_previews(self, name: str, when: str, errors: list[BrowserError]) -> list[Fault]:
        """ServerSideRender shows "Error loading block" where the server refuses the block."""
        for error in errors:
            address = error.stack[0].file.replace("%2F", "/")
            if f"/block-renderer/{name}" in address and error.message in ("HTTP 400", "HTTP 404"):
                message = f"The preview of the block {name} does not load{when}: {error.message}."
                hint = (
                    "Register the block in PHP too, with a render callback and the same attributes."
                )
                fault = Fault(BLOCK_CRASHES, self._script_of(name), message, hint, name)
                # A value that we typed may be one that the server rightly refuses.
                return [replace(fault, doubt=Doubt.TYPED_VALUES) if when else fault]
        return []

    def _script_of(self, name: str) -> Origin:
        if origin := self.registered_at(name):
            return origin
        sources = {self.blame.of_url(url, 0).source for url in self.editor.contents.scripts}
        if not name.startswith("core/") and (origin := self.blame.of_name(name)):
            return Origin("dependency") if self._is_dependencys(name) else origin
        # WordPress's own blocks work, until a plugin's filter changes them.
        if "dependency" in sources:
            return Origin("dependency")
        return Origin("plugin", self.own_scripts[0]) if self.own_scripts else Origin("core")

    def _is_dependencys(self, name: str) -> bool:
        calls = (call for call in self.editor.contents.calls if call.name == name)
        return any(is_anothers(thrown(call.stack), self.blame) for call in calls)
