"""The statement by which a block of the deployed copy says that it ran."""

import re

from plugincompass.source.blocks import Block, blocks_of

# Also with its quotes escaped, as a plugin that shows its own source would print it.
_MARKER = re.compile(r"\$GLOBALS\[[^\s\[\]]{1,8}plugincompass_blocks[^\s\[\]]{1,8}\]\[\d+\]=1;")


class Markers:
    """Numbers the blocks of one plugin, file by file as it is instrumented."""

    def __init__(self) -> None:
        # With its file. A block's position here is the id that the probe reports.
        self.blocks: list[tuple[str, Block]] = []
        self.first_ids: dict[str, int] = {}

    def add(self, file: str, content: bytes) -> list[tuple[int, str]]:
        """Gives each marker with its byte offset. It needs no probe, and no variable in scope."""
        first = self.first_ids[file] = len(self.blocks)
        blocks = blocks_of(content)
        self.blocks += ((file, block) for block in blocks)
        return [
            (block.at, f"$GLOBALS['plugincompass_blocks'][{id}]=1;")
            for id, block in enumerate(blocks, first)
        ]


def without_markers(text: str) -> str:
    return _MARKER.sub("", text)
