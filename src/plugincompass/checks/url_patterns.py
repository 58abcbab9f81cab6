"""Guessing a URL that a rewrite rule or REST route matches."""

import re
from collections.abc import Callable


def sample_path(
    pattern: str, prefers: Callable[[str], bool] = lambda _: False, name: str = "1"
) -> str | None:
    """A path that a rule or route matches, where a simple guess does.

    `prefers` picks alternatives, and `name` goes wherever it fits.
    """

    def choose(group: re.Match[str]) -> str:
        alternatives = group[1].split("|")
        options = next(filter(prefers, alternatives[::-1]), alternatives[0])
        return options if re.fullmatch(r"[\w/-]*", options) else guess(options)

    def guess(inner: str) -> str:
        tries = (name, "1", "2024", "01", "sample", "ab")
        return next((text for text in tries if _matches(inner, text)), "1")

    path = pattern.removeprefix("^").removesuffix("$").replace("/?", "/")
    for _ in range(5):
        path = re.sub(r"\((?:\?P?<\w+>|\?:)?([^()]*)\)\??", choose, path)
    path = re.sub(r"\\(\W)|\?$", lambda found: found[1] or "", path)
    return (
        path
        if any(_matches(pattern, text, whole=False) for text in (path, path.rstrip("/")))
        else None
    )


def _matches(pattern: str, text: str, *, whole: bool = True) -> bool:
    try:
        compiled = re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", pattern).replace("[\\w-", "[\\w\\-"))
    except re.error:
        return False
    return bool(compiled.fullmatch(text) if whole else compiled.match(text))
