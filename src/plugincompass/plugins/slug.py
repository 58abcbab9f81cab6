"""Turning the name of a folder or file into a plugin's folder name on the site."""

import re
import unicodedata

_LONGEST = 100


def is_slug(name: str) -> bool:
    return len(name) <= _LONGEST and bool(re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9._-]*", name))


def make_slug(*names: str) -> str:
    """A slug from the first name with Latin letters or digits in it."""
    for name in names:
        if is_slug(name):
            return name
        letters = unicodedata.normalize("NFKD", name.casefold())
        plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
        if slug := "-".join(re.findall(r"[a-z0-9_]+", plain))[:_LONGEST].rstrip("-"):
            return slug
    return "plugin"


def without_version(stem: str) -> str:
    """Drop what a release or a second download adds, but not the 7 of contact-form-7."""
    stem = re.sub(r" ?\(\d+\)$", "", stem)
    # wordpress.org joins with a dot, so contact-form-7.6.0.1 is version 6.0.1 of contact-form-7.
    suffix = r"(?:[-+]?[a-zA-Z][\w.]*)?"
    if released := re.fullmatch(rf"([^.]+-\d+)\.\d+\.\d+\.\d+{suffix}", stem):
        return released[1]
    return re.sub(rf"(?<=.)[-_. ]v?\d+(?:\.\d+)+{suffix}$", "", stem)
