"""Uses each of the plugin's blocks in one load of the editor."""

import re
from collections.abc import Mapping

from playwright.async_api import Error

from plugincompass.checks.browser.editor import BlockState, Editor
from plugincompass.checks.browser.editor_findings import PARAGRAPH, EditorJudge
from plugincompass.checks.browser.missing_blocks import refused_blocks
from plugincompass.checks.browser.scripts import script
from plugincompass.checks.browser.tab import open_tab
from plugincompass.checks.inspections.session import AuditSession
from plugincompass.checks.inventory import Block
from plugincompass.checks.site.request import ADMINISTRATOR
from plugincompass.checks.site.step import Step

_MOST_BLOCKS = 40
_MOST_CONTROLS = 24
# Of all blocks together, so that one with many controls cannot starve the rest.
_CONTROLS_TO_SHARE = 120
# A plugin's filters can break these.
_CORE_BLOCKS = (PARAGRAPH, "core/heading", "core/image", "core/button")
_FILTERS = re.compile(rb"""["'](editor\.Block|blocks\.(getSave|registerBlockType))""")


class BlockTour:
    def __init__(self, session: AuditSession, url: str, declared: Mapping[str, Block]) -> None:
        """`declared` are the blocks that the plugin registers in PHP."""
        self.session = session
        self.url = url
        self.declared = declared
        self.tried: set[str] = set()
        self.not_offered: list[str] = []

    async def run(self, step: Step) -> EditorJudge | None:
        """None if the editor did not open."""
        session = self.session
        assert session.audit.browser
        async with open_tab(session.audit.browser, step, ADMINISTRATOR) as tab:
            judge = EditorJudge(editor := Editor(tab))
            obstacle = await editor.open(self.url)
            await judge.judge_loading()
            if obstacle:
                # A post type may be meant for the classic editor.
                is_meant = editor.is_classic and "post_type=" in self.url
                leave = self.session.skip if is_meant else self.session.leave_untried
                leave("the blocks in the editor", obstacle)
                return None
            if {*self.declared} - {*editor.contents.registered} or refused_blocks(judge):
                judge.picture = await editor.picture()
            try:
                await tab.page.evaluate(script("stay"))
                await self._use_all(judge)
            except (Error, TimeoutError):
                tab.refuse_if_time_was_short()
                self.session.leave_untried(
                    "further blocks in the editor", "the editor stopped answering"
                )
            tab.refuse_if_trouble()
        return judge

    async def _use_all(self, judge: EditorJudge) -> None:
        session, editor = self.session, judge.editor
        own = [
            n for n in editor.contents.registered if n in self.declared or judge.registered_at(n)
        ]
        # Nobody can insert these alone: they are retired, or part of another's template.
        hidden = {n for n, block in self.declared.items() if not (block.parent or block.is_offered)}
        self.not_offered += [name for name in own if name in hidden]
        own = [name for name in own if name not in hidden]
        code = [session.plugin.files.get(file, b"") for file in judge.own_scripts]
        has_filters = any(map(_FILTERS.search, code))
        names = [*session.at_most(_MOST_BLOCKS, own, "blocks in the editor")]
        names += _CORE_BLOCKS if has_filters else ()
        names = [name for name in names if name not in self.tried]
        for name in names:
            state = await self._use(
                judge, name, min(_MOST_CONTROLS, _CONTROLS_TO_SHARE // len(names))
            )
            if state.is_down and (obstacle := await editor.open(self.url)):
                self.session.leave_untried("further blocks in the editor", obstacle)
                return
        if names:
            await self._save(judge)

    async def _use(self, judge: EditorJudge, name: str, controls: int) -> BlockState:
        editor = judge.editor
        state = await editor.state_after("insert", name, {})
        if not (state.is_there or state.crashed or state.is_down):
            self.not_offered.append(name)
            return state
        self.tried.add(name)
        self.session.log.exercised.append(f"block {name} in the editor")
        # What it fetches may be what it crashes on.
        await editor.tab.watcher.wait_until_idle(3)
        state = await editor.state_after("state")
        is_sound = await judge.judge_block(name, state, "", judge.scenario(name, {}))
        if not (is_sound and state.is_there):
            return state
        # The audit's other sites could not load this one's files.
        if self.session.site.facts.url not in state.markup:
            self.session.audit.site_map.inserted_blocks[name] = state.markup
        state = await editor.state_after("fill")
        scenario = judge.scenario(name, state.attributes)
        if not await judge.judge_block(name, state, ", once it is filled in", scenario):
            return state
        for _ in range(controls if not name.startswith("core/") else 0):
            if not (state.is_there and (answer := await editor.call("useNextControl"))):
                break
            before, state = state, BlockState(**answer)
            scenario = judge.scenario(name, before.attributes, state.action or {})
            when = f", once its control {state.label!r} is used"
            if not await judge.judge_block(name, state, when, scenario):
                return state
        await editor.call("keep")
        return state

    async def _save(self, judge: EditorJudge) -> None:
        invalid = await judge.editor.call("saveKept")
        if invalid is None:
            self.session.skip("saving the blocks", "the editor did not save the post")
        for name, difference, attributes in invalid or ():
            if name in self.tried:
                fault = judge.invalid(name, ", as WordPress stored it", difference)
                await judge.report(fault, judge.scenario(name, attributes))
