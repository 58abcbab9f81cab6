"""The pieces of an answer that the plugin has put together, where its logic shows."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, zip_longest

from plugincompass.checks.forms.sample_values import TOKEN
from plugincompass.plugins.bundle import Bundle

_INLINE_CODE = re.compile(r"<(script|style)\b([^>]*)>(.*?)</\1>", re.S)
_ADMIN_CONTENT = re.compile(r'id="wpbody-content"(.*)id="wpfooter"', re.S)
_STATEMENT_END = re.compile(r'[;\n{}]|,(?=")')
# In JSON a quote has a backslash before it.
_ATTRIBUTE = re.compile(r"""(?<=\s)([a-z][\w-]*)=(\\?["'])([^<>{}\n]*?)\2""", re.I)
# These name an element, and a selector tells what a field holds.
_NAMING = ("id", "for", "name", "value", "src")
_FIGURE = re.compile(r"<?[^\s<>]{1,30}>[^\w<>\n]{0,3}(?:\d[^<>\n]{0,12}|&\w+;)(?=<)")
_UNSPELLED = re.compile(r"""[\s\\"']""")


class Code:
    """What the plugin's files spell out."""

    def __init__(self, plugin: Bundle) -> None:
        files = (text for name, text in plugin.files.items() if name.endswith((".php", ".js")))
        self._text = b"\0".join(files).decode(errors="replace")
        self._version = plugin.version

    def __contains__(self, text: str) -> bool:
        return text in self._text

    @cached_property
    def _squeezed(self) -> str:
        return _squeezed(self._text)

    def spells(self, text: str) -> bool:
        """With any quotes, spaces and entities."""
        return _squeezed(text) in self._squeezed

    def has_worked_out(self, piece: str) -> bool:
        """It has each of the words, and has put them together or added numbers."""
        words = re.findall(r"[A-Za-z]{3,}", TOKEN.sub("", html.unescape(piece)))
        return not self.spells(piece) and all(word in self for word in words)

    def names_version(self, text: str) -> bool:
        """Such a text would fail the next release."""
        return "." in self._version and self._version in text

    def pieces_in(self, answer: str) -> list[str]:
        """Its attributes, its figures with their tag, and the statements of its inline code."""
        content = admin_content(answer) or answer
        # WordPress links to the page by its id, which depends on the scenarios before.
        markup = re.sub(r"<link\b[^>]*>|<body\b[^>]*>", "", _INLINE_CODE.sub("", content))
        attributes = (found for found in _ATTRIBUTE.finditer(markup) if found[1] not in _NAMING)
        return [
            *(found[0] for found in attributes if self._may_work_out(found[1], found[3])),
            *(f"{figure}<" for figure in _FIGURE.findall(markup)),
            *self._statements_in(answer, content),
        ]

    def _may_work_out(self, attribute: str, value: str) -> bool:
        return f"{attribute}=" in self and not (attribute == "href" and value in self)

    def _statements_in(self, answer: str, content: str) -> Iterator[str]:
        for _, attributes, code in _INLINE_CODE.findall(answer):
            handle = re.search(r"""id=["']([\w-]+?)(-js-\w+|-inline-css)?["']""", attributes)
            if handle[1] in self if handle else code in content:
                parts = map(str.strip, _STATEMENT_END.split(code))
                yield from (part for part in parts if re.search(r"[A-Za-z]{3}.*[:=]", part))


def admin_content(page: str) -> str:
    """As it was sent, without wp-admin's frame. Empty for any other page."""
    return "".join(_ADMIN_CONTENT.findall(page))


def _squeezed(text: str) -> str:
    return _UNSPELLED.sub("", html.unescape(text))


def varied(pieces: Sequence[str], most: int) -> list[str]:
    """Of each kind in turn, since pieces that start alike mostly come from the same lines."""
    kinds: dict[str, list[str]] = {}
    for piece in pieces:
        kinds.setdefault(re.split(r"[=:>]", piece)[0], []).append(piece)
    from_both_ends = (chain(*zip(kind, kind[::-1], strict=True)) for kind in kinds.values())
    in_turn = dict.fromkeys(filter(None, chain(*zip_longest(*from_both_ends))))
    chosen = {*[*in_turn][:most]}
    return [piece for piece in pieces if piece in chosen]
