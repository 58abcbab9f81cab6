"""Versions and ranges, ordered as PHP and WordPress order them."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cmp_to_key
from itertools import pairwise
from typing import Protocol

from plugincompass.models.problems import InvalidRequest

# A php_version or wordpress_version of any other form is a path.
PHP_NUMBER = r"[0-9]{1,3}(\.[0-9]{1,3}){0,2}"
WORDPRESS_NUMBER = r"[0-9]{1,3}\.[0-9]{1,3}(\.[0-9]{1,3})?(-(beta|RC)[0-9]{1,2})?"
WORDPRESS_RELEASE = f"latest|{WORDPRESS_NUMBER}"

# A word ranks as the first of these that it starts with. # stands for any number.
_RANKS = {"dev": 0, "a": 1, "b": 2, "RC": 3, "rc": 3, "#": 4, "p": 5}
_ANY_NUMBER = "#N#"
_LARGEST_NUMBER = 2**63 - 1
_OPERATORS: dict[str, Callable[[int, int], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "!=": operator.ne,
    "==": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
}
_CONDITION = re.compile(rf"({'|'.join(_OPERATORS)})?v?([0-9][0-9A-Za-z._+-]*)")


class HasHeaders(Protocol):
    @property
    def headers(self) -> Mapping[str, str]: ...


def compare_versions(a: str, b: str) -> int:
    """-1, 0 or 1, as PHP's version_compare() gives. To it, 8.0 is less than 8.0.0."""
    if not a or not b:
        return _sign(len(a), len(b))
    left, right = _parts(a), _parts(b)
    while left not in ([], [""]) and right not in ([], [""]):
        if order := _compare_parts(left.pop(0), right.pop(0)):
            return order
    if left:
        return 1 if _is_number(left[0]) else compare_versions(".".join(left), _ANY_NUMBER)
    if right:
        return -1 if _is_number(right[0]) else compare_versions(_ANY_NUMBER, ".".join(right))
    return 0


def _sign(a: int, b: int) -> int:
    return (a > b) - (a < b)


def _is_number(part: str) -> bool:
    return "0" <= part[:1] <= "9"


def _parts(version: str) -> list[str]:
    if version.startswith("#"):
        return version.split(".")
    # PHP keeps the first character, and a sign that follows a digit, as the start of a word.
    text = version[0]
    for before, letter in pairwise(version):
        dot = "" if text.endswith(".") else "."
        if letter in "-_+.":
            text += dot
        elif before != "." and _is_number(before) != _is_number(letter):
            text += dot + letter
        else:
            text += letter if letter.isascii() and letter.isalnum() else dot
    return text.split(".")


def _compare_parts(a: str, b: str) -> int:
    if _is_number(a) and _is_number(b):
        return _sign(_value(a), _value(b))
    return _sign(_rank(a), _rank(b))


def _value(part: str) -> int:
    digits = re.split(r"[^0-9]", part)[0].lstrip("0")
    return min(int(digits[:20] or 0), _LARGEST_NUMBER)


def _rank(part: str) -> int:
    word = "#" if _is_number(part) else part
    return next((rank for start, rank in _RANKS.items() if word.startswith(start)), -1)


def _conditions(wanted: str | None) -> list[tuple[str, str]]:
    if wanted is None or wanted.strip().lower() in ("latest", "*"):
        return []
    if wanted.strip() == "trunk":
        return [("=", "trunk")]
    words = re.split(r"\s*,\s*|\s+", re.sub(r"(?<=[<>=])\s+", "", wanted.strip()))
    matches = [match for word in words if (match := _CONDITION.fullmatch(word))]
    if len(matches) < len(words) or any(re.search(r"\.[xX]?$|\.[xX]\.", word) for word in words):
        raise InvalidRequest(
            "invalid_version_range",
            f"{wanted[:80]!r} is not a version or a range.",
            "Write a version (6.2.0), a range (>=8.0 or >=8.0,<9) or latest.",
        )
    return [(match[1] or "=", match[2]) for match in matches]


def fits(version: str, wanted: str | None) -> bool:
    return all(
        _OPERATORS[sign](compare_versions(version, bound), 0) for sign, bound in _conditions(wanted)
    )


def exact_version(wanted: str | None) -> str | None:
    """The one version that `wanted` names, if it is not a range."""
    conditions = _conditions(wanted)
    return conditions[0][1] if len(conditions) == 1 and conditions[0][0] in ("=", "==") else None


def is_stable(version: str) -> bool:
    return bool(re.fullmatch(r"[0-9]+(\.[0-9]+)*", version))


def newest_first(versions: Iterable[str]) -> list[str]:
    return sorted(versions, key=cmp_to_key(compare_versions), reverse=True)


def release_name(version: str) -> str:
    """WordPress calls its 6.4.0 release 6.4."""
    return version.removesuffix(".0") if version.count(".") > 1 else version


def unmet_requirements(
    bundle: HasHeaders, *, php: str, wordpress: str
) -> list[tuple[str, str, str]]:
    """Each header for which WordPress would refuse activation, what it needs, and what is there."""
    unmet = []
    needed = bundle.headers.get("Requires PHP")
    if needed and compare_versions(php, needed) < 0:
        unmet.append(("Requires PHP", needed, php))
    needed = bundle.headers.get("Requires at least")
    if needed and compare_versions(wordpress.partition("-")[0], release_name(needed)) < 0:
        unmet.append(("Requires at least", needed, wordpress))
    return unmet
