"""Which of the plugin's blocks have run, on all the sites of one attempt."""

import re
from collections.abc import Iterator

from plugincompass.findings.records import End, Records
from plugincompass.source.blocks import Block, blocks_of
from plugincompass.source.markers import Markers
from plugincompass.source.plugin_source import PluginSource, is_own_code


class LiveCoverage:
    """With coverage off, nothing is known to have run. Files are relative to the plugin."""

    def __init__(self, source: PluginSource, markers: Markers | None = None) -> None:
        self.markers = markers
        self.reached: set[int] = set()
        self._files = source.plugin.files

    @property
    def is_on(self) -> bool:
        return self.markers is not None

    def has_run(self, file: str, line: int) -> bool:
        """Whether the function that starts on this line has. An arrow function never says so."""
        return any(
            has_run and block.is_function and block.line == line
            for block, has_run in self._blocks_in(file)
        )

    def unreached_in(self, file: str, first_line: int, last_line: int) -> int:
        """How many of the blocks that start on these lines have not run."""
        return sum(
            not has_run and first_line <= block.line <= last_line
            for block, has_run in self._blocks_in(file)
        )

    def function_lines(self, records: Records) -> set[tuple[str, int]]:
        """The file and first line of each function that these requests or commands ran."""
        blocks = self.markers.blocks if self.markers else []
        ran = (blocks[id] for end in records.of(End) for id in end.blocks if id < len(blocks))
        return {(file, block.line) for file, block in ran if block.is_function}

    def blocks_holding(self, words: re.Pattern[bytes]) -> set[int]:
        """The innermost block around each match. Code outside any block counts as -1."""
        found, markers = set(), self.markers
        for file, first in markers.first_ids.items() if markers else ():
            code, blocks = self._files[file], blocks_of(self._files[file])
            for match in words.finditer(code):
                line = code.count(b"\n", 0, match.start()) + 1
                around = (
                    n for n, b in enumerate(blocks) if b.at <= match.start() and line <= b.last_line
                )
                found.add(max((first + number for number in around), default=-1))
        return found

    def passed_by(self, ran: set[int]) -> set[int]:
        """The blocks that did not run with these, although they have run at other times."""
        markers, passed = self.markers, set()
        for id in self.reached - ran if markers else ():
            assert markers
            file, block = markers.blocks[id]
            if block.parent is not None and markers.first_ids[file] + block.parent in ran:
                passed.add(id)
        return passed

    def has_entered(self, records: Records, file: str, line: int) -> bool:
        """Whether these requests ran the innermost block around this line."""
        block = self._block_around(file, line)
        return any(block in end.blocks for end in records.of(End))

    def has_reached(self, file: str, line: int) -> bool:
        return self._block_around(file, line) in self.reached

    def _block_around(self, file: str, line: int) -> int | None:
        around = [
            id
            for id, (name, block) in enumerate(self.markers.blocks if self.markers else [])
            if name == file and block.first_statement_line <= line <= block.last_line
        ]
        return around[-1] if around else None

    def _blocks_in(self, file: str) -> Iterator[tuple[Block, bool]]:
        if file.endswith(".php") and file in self._files and is_own_code(file):
            first = self.markers.first_ids.get(file) if self.markers else None
            for position, block in enumerate(blocks_of(self._files[file])):
                yield block, first is not None and first + position in self.reached
