"""Our lines in a host's wp-config.php. Each is marked, so that it can be taken out exactly."""

import re
from collections.abc import Mapping

from plugincompass.models.problems import HostError

HOOK_MARK = "/* PluginCompass hook */"
NETWORK_MARK = "/* PluginCompass network */"

# Comments and strings are matched first, so that what they hold is passed over.
_SKIPPED = r"""/\*.*?\*/|(?://|\#)[^\r\n]*|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_LOADS_WORDPRESS = re.compile(
    rf"{_SKIPPED}|(?P<load>\b(?:require|include)(?:_once)?\b[^;\n]*wp-settings\.php)", re.S
)
# PHP wants declare and namespace before any other statement.
_OPENING = re.compile(
    r"<\?php(?:(?:\s|/\*.*?\*/|(?://|\#)[^\r\n]*)*+(?:declare\s*\([^)]*\)|namespace\s[^;{]*)\s*;)*",
    re.S,
)


def _literal(value: str | int | bool) -> str:
    if isinstance(value, str):
        return "'" + re.sub(r"([\\'])", r"\\\1", value) + "'"
    return str(value).lower()


def _newline(config: str) -> str:
    return "\r\n" if "\r\n" in config else "\n"


def without(config: str, mark: str) -> str:
    return re.sub(rf"\r?\n{re.escape(mark)}[^\r\n]*\r?\n", "", config)


def _before_wordpress(config: str, statement: str, mark: str) -> str:
    load = next((found for found in _LOADS_WORDPRESS.finditer(config) if found["load"]), None)
    if not load:
        raise HostError(
            "wp_config_unusual",
            "The host's wp-config.php has no line that requires wp-settings.php.",
            "Move that line into wp-config.php itself, as WP-CLI also needs.",
        )
    return _insert(config, load.start(), statement, mark)


def _insert(config: str, at: int, statement: str, mark: str) -> str:
    newline = _newline(config)
    return f"{config[:at]}{newline}{mark} {statement}{newline}{config[at:]}"


def with_hooks(config: str, gate_file: str) -> str:
    gate = _literal(gate_file)
    statement = f"if ( is_file( {gate} ) ) {{ require_once {gate}; }}"
    if config.count(HOOK_MARK) == 2 and statement in config:
        return config
    config = _before_wordpress(
        without(config, HOOK_MARK),
        "if ( function_exists( 'plugincompass_table_prefix' ) ) "
        "{ $table_prefix = plugincompass_table_prefix(); }",
        HOOK_MARK,
    )
    opening = _OPENING.search(config)
    return _insert(config, opening.end() if opening else 0, statement, HOOK_MARK)


def with_network(config: str, constants: Mapping[str, str | int | bool]) -> str:
    statement = " ".join(
        f"defined( '{name}' ) || define( '{name}', {_literal(value)} );"
        for name, value in constants.items()
    )
    return _before_wordpress(without(config, NETWORK_MARK), statement, NETWORK_MARK)
