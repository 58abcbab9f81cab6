"""A plugin's header, read by the rules of WordPress's get_file_data()."""

import re

HEADER_BYTES = 8 * 1024

_NAMES = (
    "Plugin Name",
    "Plugin URI",
    "Version",
    "Description",
    "Author",
    "Author URI",
    "Text Domain",
    "Domain Path",
    "Network",
    "Requires at least",
    "Requires PHP",
    "Update URI",
    "Requires Plugins",
)
_TRIMMED_BY_PHP = b" \t\n\r\0\x0b"


def read_headers(content: bytes) -> dict[str, str]:
    """The headers that have a value. Without "Plugin Name", WordPress sees no plugin."""
    head = content[:HEADER_BYTES].replace(b"\r", b"\n")
    headers = {}
    for name in _NAMES:
        pattern = rb"^(?:[ \t]*<\?php)?[ \t/*#@]*" + name.encode() + rb":(.*)$"
        if match := re.search(pattern, head, re.MULTILINE | re.IGNORECASE):
            value = re.split(rb"\*/|\?>", match[1])[0].strip(_TRIMMED_BY_PHP)
            if value:
                headers[name] = value.decode(errors="replace")
    # PHP takes "0" for empty.
    if headers.get("Plugin Name") == "0":
        del headers["Plugin Name"]
    return headers


def may_be_main_file(name: str) -> bool:
    """Whether get_plugins() opens a file of this name."""
    return name.endswith(".php") and not name.startswith(".")
