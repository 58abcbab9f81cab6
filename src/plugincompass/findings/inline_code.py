"""Where the plugin's PHP prints a page's inline script or event handler."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

from plugincompass.findings.blame import Blame
from plugincompass.findings.fault import Origin

# A browser and our own reading word one syntax error differently, and it is still one fault.
SYNTAX_ERROR = "SyntaxError"
SYNTAX_HINT = (
    "Correct the JavaScript that this line prints: none of it runs. "
    "Put values into it with wp_json_encode(), and in an attribute with esc_attr() too."
)
_SHORTEST_MATCH = 7
_LINES_OF_A_TAG = 8
_SCRIPT = re.compile(r"<script\b[^>]*>(.*?)</script", re.S | re.I)
_HANDLER = re.compile(r"""\son[a-z]+\s*=\s*(?:"[^"]*"|'[^']*')""", re.I)


def _squeezed(code: str) -> str:
    """Without what differs between a PHP string and what it prints."""
    return re.sub(r"\\[nrt]|[\\\s]", "", html.unescape(code))


@lru_cache(maxsize=512)
def _searchable(content: bytes) -> tuple[str, list[int]]:
    """The file squeezed, and where each of its lines ends in that."""
    lines = [_squeezed(line) for line in content.decode(errors="replace").split("\n")]
    return "".join(lines), list(accumulate(map(len, lines)))


def _find(squeezed: str, blame: Blame, offset: int = 0) -> Origin | None:
    for file in blame.source.php_files if len(squeezed) >= _SHORTEST_MATCH else ():
        text, ends = _searchable(blame.plugin.files[file])
        if (at := text.find(squeezed)) >= 0:
            return Origin("plugin", file, bisect_right(ends, at + offset) + 1)
    return None


def written_whole(code: str, line: int, blame: Blame) -> Origin | None:
    """The place of one line of the code, if the plugin holds all of the code as it stands."""
    before = _squeezed("\n".join(code.split("\n")[: line - 1]))
    return _find(_squeezed(code), blame, len(before))


def _longest_start(code: str, blame: Blame) -> str:
    lengths = range(_SHORTEST_MATCH, len(code) + 1)
    found = bisect_left(lengths, True, key=lambda length: not _find(code[:length], blame))
    return code[: lengths[found - 1]] if found else ""


def written_in_part(pieces: Iterable[str], blame: Blame) -> Origin | None:
    """Where the first piece begins that the plugin holds the start of. It proves no ownership."""
    starts = (_longest_start(_squeezed(piece)[:200], blame) for piece in pieces)
    return _find(next(filter(None, starts), ""), blame)


def printer_of(page: str, line: int, blame: Blame) -> Origin:
    """For code on this line of a page that is known to be the plugin's doing."""
    pieces = list(_code_near(page, line))[:40]
    return written_in_part(pieces, blame) or blame.main_file


def _code_near(page: str, line: int) -> Iterator[str]:
    for script in _SCRIPT.finditer(page):
        first, lines = page.count("\n", 0, script.start(1)) + 1, script[1].split("\n")
        if first <= line < first + len(lines):
            yield from lines[line - first :: -1]
            yield script[0]
    # A handler's line is the one on which its tag ends.
    yield from _HANDLER.findall("\n".join(page.split("\n")[:line][-_LINES_OF_A_TAG:]))[::-1]
