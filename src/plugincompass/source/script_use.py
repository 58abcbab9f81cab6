"""Whether a plugin has scripts that a browser could run."""

from plugincompass.source.plugin_source import PluginSource

_INLINE_SCRIPTS = ("<script", "onclick", "onchange", "onsubmit", "inline_script", "javascript:")


def has_scripts(source: PluginSource) -> bool:
    has_files = any(name.endswith((".js", ".mjs")) for name in source.plugin.files)
    return has_files or bool(source.find_text(*_INLINE_SCRIPTS))
