"""Whose code a stack points to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import unquote, urlsplit

from plugincompass.findings.records import Frame
from plugincompass.hosts.base import SiteFacts
from plugincompass.models.result import Finding, Source
from plugincompass.plugins.bundle import Bundle

_ANY_PLUGIN = re.compile(r"/wp-content/plugins/[^/]+/")
_TRACE_LINE = re.compile(r"^#\d+ (.+?)\((\d+)\): ", re.M)
_DISPATCHER = "/wp-includes/class-wp-hook.php"


@dataclass(frozen=True)
class Origin:
    source: Source
    file: str | None = None
    line: int | None = None

    def finding(self, code: str, message: str, hint: str | None) -> Finding:
        return Finding(
            code=code,
            message=message,
            hint=hint,
            source=self.source,
            file=self.file,
            line=self.line,
        )


def thrown_from(message: str) -> list[Frame]:
    """The stack that PHP writes into an uncaught exception's message."""
    return [Frame(file, int(line)) for file, line in _TRACE_LINE.findall(message)]


class Blame:
    def __init__(self, site: SiteFacts, plugin: Bundle) -> None:
        self.site = site
        self.plugin = plugin
        self._folder = f"{site.content_dir}/plugins/{plugin.slug}/"
        self.main_file = Origin("plugin", plugin.main_file)

    def of_frame(self, frame: Frame) -> Origin:
        if frame.file.startswith(self._folder):
            name = frame.file.removeprefix(self._folder)
            if evaluated := re.match(r"(.+?)\((\d+)\) : eval\(\)'d code", name):
                return Origin("plugin", evaluated[1], int(evaluated[2]))
            return Origin("plugin", name, frame.line)
        return Origin("dependency" if _ANY_PLUGIN.search(frame.file) else "core")

    def of_stack(self, stack: Sequence[Frame], *, is_fatal: bool = False) -> Origin:
        """The innermost code that is not WordPress's own.

        Firing a hook does not make the plugin answerable for what others do on it. But a call
        that kills the request is its fault, even when the failure lies in what it called.
        """
        inner: Source = "core"
        for frame in stack:
            origin = self.of_frame(frame)
            if origin.source == "plugin":
                return origin
            if origin.source == "dependency":
                inner = "dependency"
                if not is_fatal:
                    break
            elif frame.file.endswith(_DISPATCHER) and (inner == "dependency" or not is_fatal):
                break
        return Origin(inner)

    def of_url(self, url: str, line: int) -> Origin:
        path = unquote(urlsplit(url).path)
        _, is_own, name = path.partition(f"/wp-content/plugins/{self.plugin.slug}/")
        if is_own:
            return Origin("plugin", name, line or None)
        return Origin("dependency" if _ANY_PLUGIN.search(path) else "core")

    def shorten_url(self, url: str) -> str:
        url = url.partition("?")[0].replace(
            f"{self.site.content_url}/plugins/{self.plugin.slug}/", ""
        )
        return self.shorten(
            url.replace(self.site.content_url, "/wp-content").removeprefix(self.site.url)
        )

    def of_callback(self, callback: dict[str, Any]) -> Origin:
        return self.of_frame(Frame(callback["file"], callback["line"]))

    def of_text(self, *patterns: str) -> Origin | None:
        """The first line of the plugin's PHP that matches, trying each pattern in turn."""
        for pattern in patterns:
            search = re.compile(pattern.encode()).search
            for name, content in self._php_files:
                if found := search(content):
                    return Origin("plugin", name, content.count(b"\n", 0, found.start()) + 1)
        return None

    @cached_property
    def _php_files(self) -> list[tuple[str, bytes]]:
        files = (file for file in self.plugin.files.items() if file[0].endswith(".php"))
        return sorted(files, key=lambda file: ("vendor/" in file[0], file[0].count("/")))

    def of_name(self, name: str) -> Origin | None:
        """Where the plugin gives this name as a string."""
        # Most names are nowhere, which a plain search shows many times sooner.
        if not any(name.encode() in content for _, content in self._php_files):
            return None
        return self.of_text(rf"""['"](?:[\w\\]*(?:\\|::))?{re.escape(name)}['"]""")

    def shorten(self, text: str) -> str:
        """Paths as their reader knows them."""
        text = text.replace(self._folder, "").replace(self._folder.rstrip("/"), ".")
        text = text.replace(f"{self.site.content_dir}/", "wp-content/")
        return text.replace(f"{self.site.core_dir}/", "")
