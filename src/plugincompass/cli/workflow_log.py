"""Under GitHub Actions, the runner obeys some lines of our output. Only we may write those."""

import io
import re
import sys
from collections.abc import Iterable
from typing import TextIO

# A command begins a line with two colons. In its older form it may begin anywhere.
_COMMAND = re.compile(r"(?:\A|(?<=[\r\n]))[^\S\r\n]*::|##\[")


def defused(text: str) -> str:
    """Spells out the last character of each marker, in a way that JSON reads back as it was."""
    return _COMMAND.sub(lambda found: f"{found[0][:-1]}\\u{ord(found[0][-1]):04x}", text)


class GuardedStream(io.TextIOWrapper):
    """Used in place of ::stop-commands::, since the runner reads two streams in no fixed order."""

    # Enough of the unfinished line to see a marker that arrives in pieces.
    _begun = ""

    def write(self, text: str) -> int:
        whole = defused(self._begun + text)
        super().write(whole[len(self._begun) :])
        line = re.split(r"[\r\n]", whole)[-1].lstrip()
        self._begun = line if len(line) <= 3 else f"-{line[-2:]}"
        return len(text)


def guard_streams() -> None:
    sys.stdout, sys.stderr = _guarded(sys.stdout), _guarded(sys.stderr)


def _guarded(stream: TextIO) -> TextIO:
    buffer = io.BufferedWriter(io.FileIO(stream.fileno(), "w", closefd=False))
    return GuardedStream(buffer, stream.encoding, stream.errors, line_buffering=True)


def send_commands(lines: Iterable[str]) -> None:
    """On stderr, so that stdout stays JSON under --json."""
    sys.stderr.flush()
    sys.stderr.buffer.write("".join(f"{line}\n" for line in lines).encode())
    sys.stderr.buffer.flush()
