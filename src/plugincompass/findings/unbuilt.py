"""A checkout that has not been built. Such a plugin may only show a notice, and so pass."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.plugins.bundle import Bundle
from plugincompass.source.plugin_source import PluginSource, is_own_code

# A string such as '/build' or 'assets/dist/app.js', on a line that starts from the plugin's folder.
_BUILT_PATH = re.compile(
    rb"""['"](?=[^'"]*/)(?:\.?/)?(?:(?!node_modules|vendor|wp-)[\w-]+/)*(build|dist)['"/]"""
)
_OWN_FOLDER = re.compile(rb"__DIR__|__FILE__|\b(?!WP_)[A-Z_]+_(DIR|PATH|URL)\b")
_LOADS_IF_THERE = re.compile(
    rb"if\s*\(\s*(file_exists|is_readable|is_file)\b[^{;]*\{[^{}]*\b(require|include)[^{}]*\}(?!\s*else)"
)
_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}


PLUGIN_NOT_BUILT = FindingType(
    "plugin_not_built",
    "setup",
    "error",
    "The plugin is a checkout whose code loads files that Composer or its build has not yet made.",
    "Run the command that the hint names in the plugin's folder, or test a built release.",
)


class _Step(NamedTuple):
    folder: str
    command: str
    origin: Origin


def unbuilt(plugin: Bundle) -> Fault | None:
    if not (steps := list(filter(None, (_composer_step(plugin), _build_step(plugin))))):
        return None
    folders = " and ".join(f"{step.folder}/" for step in steps)
    commands = " and ".join(f"`{step.command}`" for step in steps)
    return Fault(
        PLUGIN_NOT_BUILT,
        steps[0].origin,
        f"The plugin loads files from {folders}, which it does not have, so it was not started.",
        f"Run {commands} in the plugin's folder, or test a built release.",
    )


def _composer_step(plugin: Bundle) -> _Step | None:
    manifest = _manifest(plugin, "composer.json")
    folder = str(_section(manifest, "config").get("vendor-dir", "vendor")).strip("./")
    # Some load Composer's files only while they are developed, and ship another loader.
    if (
        not manifest
        or _has(plugin, folder)
        or any(n.endswith("/autoload.php") for n in plugin.files)
    ):
        return None
    packages = [n for n in _section(manifest, "require") if "/" in n and n != "composer/installers"]
    own = {} if _place_of(plugin, "spl_autoload_register") else _section(manifest, "autoload")
    origin = _place_of(plugin, f"{folder}/autoload")
    if not (origin and (packages or own)):
        return None
    is_optional = not own.keys() & {"psr-4", "psr-0"} and _does_without(plugin, origin)
    return None if is_optional else _Step(folder, "composer install", origin)


def _does_without(plugin: Bundle, loading: Origin) -> bool:
    """Whether it loads the packages only if they are there, and then asks for a class of theirs."""
    lines = plugin.files[loading.file or ""].split(b"\n")[(loading.line or 1) - 1 :]
    asking = (line.decode(errors="replace") for _, line in _lines_holding(plugin, "class_exists"))
    names = [name for line in asking for name in re.findall(r"\w\\+(\w+)(?:['\"]|::class)", line)]
    is_foreign = not all(_place_of(plugin, f"class {name}") for name in names)
    return bool(is_foreign and _LOADS_IF_THERE.search(b"\n".join(lines[:8])))


def _build_step(plugin: Bundle) -> _Step | None:
    if "build" not in _section(_manifest(plugin, "package.json"), "scripts"):
        return None
    lacking = [folder for folder in ("build", "dist") if not _has(plugin, folder)]
    tool = next((tool for lock, tool in _LOCK_FILES.items() if _has(plugin, lock)), "npm")
    for folder in lacking:
        for origin, line in _lines_holding(plugin, folder):
            if folder.encode() in _BUILT_PATH.findall(line) and _OWN_FOLDER.search(line):
                return _Step(folder, f"{tool} install && {tool} run build", origin)
    return None


def _lines_holding(plugin: Bundle, words: str) -> Iterator[tuple[Origin, bytes]]:
    for file, number in PluginSource(plugin).lines_holding(words):
        if is_own_code(file):
            yield Origin("plugin", file, number), plugin.files[file].split(b"\n")[number - 1]


def _place_of(plugin: Bundle, words: str) -> Origin | None:
    return next((origin for origin, _ in _lines_holding(plugin, words)), None)


def _has(plugin: Bundle, name: str) -> bool:
    """At any depth, or where only .distignore leaves it out."""
    is_shipped = any(f"/{name}/" in f"/{file}/" for file in plugin.files)
    return is_shipped or bool(plugin.folder and (plugin.folder / name).exists())


def _manifest(plugin: Bundle, name: str) -> dict[str, Any]:
    """.distignore often names it. One that cannot be read tells nothing."""
    with suppress(OSError, ValueError, RecursionError):
        content = plugin.files.get(name)
        if not content and plugin.folder:
            file = plugin.folder / name
            content = file.read_bytes() if file.is_file() and not file.is_symlink() else None
        if isinstance(manifest := json.loads(content or "{}"), dict):
            return manifest
    return {}


def _section(manifest: dict[str, Any], key: str) -> dict[str, Any]:
    return section if isinstance(section := manifest.get(key), dict) else {}
