"""Mistakes that no JavaScript engine accepts, found without one.

A grammar of our own would lag behind the language. Quotes and brackets do not change.
"""

import re
from dataclasses import dataclass

_TOKEN = re.compile(
    r"""(?P<whole>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|//[^\n\u2028\u2029]*|/\*.*?\*/)"""
    r"""|(?P<unsure>[/`\\]|<!--|-->|\#!)|(?P<quote>["'])|[(){}\[\]]""",
    re.S,
)
_OPENER = {")": "(", "}": "{", "]": "["}


@dataclass(frozen=True)
class Mistake:
    words: str
    # Counted from 1, within the code.
    line: int


def certain_mistake(code: str) -> Mistake | None:
    """None also from where a regular expression or a template may begin: those take a parser."""
    code = re.sub(r"\r\n?", "\n", code)

    def at(token: re.Match[str], words: str) -> Mistake:
        return Mistake(words, code.count("\n", 0, token.start()) + 1)

    opened: list[re.Match[str]] = []
    for token in _TOKEN.finditer(code):
        if token["unsure"]:
            return None
        if token["quote"]:
            return at(token, "a string is not closed")
        if token[0] in _OPENER:
            if not opened or opened.pop()[0] != _OPENER[token[0]]:
                return at(token, f"{token[0]} has no {_OPENER[token[0]]} to match it")
        elif not token["whole"]:
            opened.append(token)
    return at(opened[-1], f"{opened[-1][0]} is not closed") if opened else None
