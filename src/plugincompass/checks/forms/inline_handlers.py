"""What a field's `onclick` or `onchange` does: set other fields, or send a request."""

import re
from collections.abc import Iterable, Mapping

from plugincompass.source.tree import name_of, parse, text, within

SETS_A_FIELD = re.compile(
    r"(?<!\bthis)\.(value|checked|selected(Index)?)\s*=(?!=)"
    r"|(?<!\(this\))\.(val\(\s*[^\s)]|(prop|attr)\(\s*['\"](value|checked|selected)['\"]\s*,)"
)
SENDS = re.compile(r"fetch\s*\(|ajax|XMLHttpRequest|sendBeacon|\.post\s*\(", re.I)
_CALLED = re.compile(r"(?<![\w$])([\w$]+)\s*\(")


def functions_in(scripts: Iterable[str]) -> dict[str, str]:
    """The code of each named function, by its name."""
    found = {}
    for script in scripts:
        root = parse(script.encode(errors="replace"), is_php=False)
        for node in within(root, "function_declaration", "variable_declarator"):
            found[name_of(node)] = text(node)
    return found


def leads_to(deed: re.Pattern[str], handler: str, functions: Mapping[str, str]) -> bool:
    ahead, seen = [handler], set[str]()
    while ahead:
        code = ahead.pop()
        if deed.search(code):
            return True
        called = (functions.keys() & _CALLED.findall(code)) - seen
        seen |= called
        ahead += [functions[name] for name in called]
    return False
