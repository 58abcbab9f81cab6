"""Which packages in node_modules a plugin loads at run time."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress

_PATH = re.compile(rb"node_modules/((?:@[\w.-]+/)?[\w.-]+)?")
# A built script names the packages that it has bundled, and needs none of them.
_IMPORT = re.compile(rb"""(?:from|import)\s*\(?\s*['"][./]+node_modules/((?:@[\w.-]+/)?[\w.-]+)""")


def packages_used(files: Mapping[str, bytes]) -> set[str]:
    named: set[bytes] = set()
    for name, content in files.items():
        if name.endswith((".php", ".css", ".html", "block.json")):
            named.update(_PATH.findall(content))
        elif name.endswith((".js", ".mjs")) and b"node_modules" in content:
            named.update(_IMPORT.findall(content))
    packages = {name.decode() for name in named if name}
    # The rest of that path is put together as it runs, so any run-time dependency may be meant.
    if b"" in named:
        with suppress(ValueError, KeyError, TypeError):
            packages.update(json.loads(files["package.json"])["dependencies"])
        php = b"".join(content for name, content in files.items() if name.endswith(".php"))
        paths = re.findall(rb"""['"]/?((?:@[\w.-]+/)?[\w.-]+)/[\w./-]+\.(?:js|css)['"]""", php)
        packages.update(path.decode() for path in paths)
    return packages
