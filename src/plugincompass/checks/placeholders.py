"""Filling {plugin_slug} and its like into scenarios."""

import re
import shlex
from collections.abc import Mapping
from typing import Any, TypeVar

from plugincompass.hosts.base import SiteFacts

Value = TypeVar("Value")


def placeholders(
    site: SiteFacts, slug: str, captured: Mapping[str, str | None] | None = None
) -> dict[str, str]:
    return {
        **{f"{{{name}}}": text for name, text in (captured or {}).items() if text is not None},
        "{plugin_slug}": slug,
        "{site_url}": site.url,
        "{table_prefix}": site.table_prefix,
        "{error_log}": site.error_log,
        # A log that all sites shared could not tell whose error it holds.
        "/var/log/wp-errors.log": site.error_log,
    }


def _any_of(values: Mapping[str, str]) -> str:
    return "|".join(map(re.escape, values))


def fill(value: Value, values: Mapping[str, str]) -> Value:
    """Fill every string in a JSON-like value."""
    filled: Any = value
    if isinstance(value, str):
        filled = re.sub(_any_of(values), lambda found: values[found[0]], value)
    elif isinstance(value, list):
        filled = [fill(item, values) for item in value]
    elif isinstance(value, dict):
        filled = {fill(key, values): fill(item, values) for key, item in value.items()}
    result: Value = filled
    return result


def fill_shell_line(line: str, values: Mapping[str, str]) -> str:
    """Quote each value for the quotes that it lands in, so a path with spaces stays one word."""
    within = [""]

    def replace(found: re.Match[str]) -> str:
        token, quote = found[0], within[-1]
        if token in values:
            return _quoted(values[token], quote)
        if quote == "'":
            if token.endswith("'"):
                within.pop()
        elif token == quote or (token == ")" and quote == "("):
            within.pop()
        elif token == "$(" or (token == "(" and quote != '"'):
            within.append("(")
        elif token in ("'", '"') and quote != '"':
            within.append(token)
        return token

    return re.sub(rf"""{_any_of(values)}|\\[\\'"$()]|\$\(|['"()]""", replace, line)


def _quoted(value: str, quote: str) -> str:
    if quote == "'":
        return value.replace("'", "'\\''")
    if quote == '"':
        return re.sub(r'([\\"$`])', r"\\\1", value)
    return shlex.quote(value)
