"""A site that exists only as paths, for tests that start from journal records."""

from plugincompass.findings.blame import Blame
from plugincompass.findings.interpret import interpret
from plugincompass.findings.records import Fatal, Frame, PhpError, Records
from plugincompass.hosts.base import SiteFacts
from plugincompass.plugins.bundle import Bundle
from plugincompass.source.plugin_source import PluginSource

SITE = SiteFacts(
    "id", "http://s", "secret", False, "wp_", "/core", "/code", "/c/wp-content", "", ""
)
OTHER = Frame("/c/wp-content/plugins/b/b.php", 5)
CORE = Frame("/core/wp-includes/post.php", 7)
HOOK = Frame("/core/wp-includes/class-wp-hook.php", 9)


def own(line=3):
    return Frame("/c/wp-content/plugins/a/a.php", line)


def source_of(code="", **files):
    named = {
        f"{name}.php": f"<?php\n{text}".encode() for name, text in {"a": code, **files}.items()
    }
    return PluginSource(Bundle("a", "a.php", {}, named))


def blame_for(code=""):
    return Blame(SITE, source_of(code))


def fatal(message, *stack):
    return Fatal(label="Fatal error", message=message, stack=stack or [own()])


def warning(message, *stack):
    return PhpError(label="Warning", message=message, stack=stack or [own()])


def faults_of(*records, code=""):
    return list(interpret(Records(records), blame_for(code)))
