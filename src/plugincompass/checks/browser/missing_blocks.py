"""Blocks that the editor lacks, and whether that is a fault."""

import posixpath
import re

from plugincompass.checks.browser.editor_findings import EditorJudge
from plugincompass.findings.block_errors import BLOCK_NOT_REGISTERED
from plugincompass.findings.fault import Fault, Origin
from plugincompass.plugins.bundle import DOES_NOT_SHIP, Bundle

_LOOKS_AT_THE_SCREEN = re.compile(
    rb"pagenow|typenow|adminpage|getCurrentPostType|edit-(site|widgets)"
)


def _names(plugin: Bundle, file: str, block: str) -> bool:
    return bool(
        re.search(rb"[\"'`]%s[\"'`]" % re.escape(block.encode()), plugin.files.get(file, b""))
    )


def script_registering(plugin: Bundle, block: str) -> str | None:
    scripts = (
        f for f, code in plugin.files.items() if f.endswith(".js") and b"registerBlockType" in code
    )
    return next((file for file in scripts if _names(plugin, file, block)), None)


def refused_blocks(judge: EditorJudge) -> list[str]:
    """Those that the plugin's script tried to register, in vain."""
    contents = judge.editor.contents
    refused = (
        call.name for call in contents.calls if call.library == "blocks" and not call.accepted
    )
    accepted = {call.name for call in contents.calls if call.accepted} | {*contents.registered}
    return [n for n in dict.fromkeys(refused) if n not in accepted and judge.registered_at(n)]


def is_withheld(judge: EditorJudge, block: str) -> bool:
    """Whether the script took it out again, or keeps it for another screen."""
    plugin = judge.blame.plugin
    return any(call.name == block and call.accepted for call in judge.editor.contents.calls) or any(
        _names(plugin, file, block) and _LOOKS_AT_THE_SCREEN.search(plugin.files[file])
        for file in judge.own_scripts
    )


def not_registered(judge: EditorJudge, block: str) -> Fault:
    refused = refused_blocks(judge)
    message, hint = f"The block {block} is not registered in the editor", None
    if block in refused:
        origin = judge.registered_at(block)
        message += ": WordPress refused this call of registerBlockType()."
    elif refused:
        origin = judge.registered_at(refused[0])
        message += f": the script asks for {refused[0]}, which WordPress refused."
    else:
        origin = _declared_at(judge, block)
        message += ": no script that the editor loaded registers that name."
        if origin and (script := _script_left_out(judge.blame.plugin, origin.file or "")):
            message, hint = f"The block {block} lacks its editor script, {script}.", DOES_NOT_SHIP
    return Fault(BLOCK_NOT_REGISTERED, origin or judge.blame.main_file, message, hint, block)


def _script_left_out(plugin: Bundle, block_json: str) -> str | None:
    named = re.search(rb'"editorScript"\s*:\s*"file:([^"]+)"', plugin.files.get(block_json, b""))
    relative = named[1].decode(errors="replace") if named else ""
    script = posixpath.normpath(posixpath.join(posixpath.dirname(block_json), relative))
    return script if plugin.leaves_out(script) else None


def _declared_at(judge: EditorJudge, block: str) -> Origin | None:
    plugin = judge.blame.plugin
    for file in sorted(plugin.files, key=lambda name: "src/" in name):
        if file.endswith("block.json"):
            code = plugin.files[file]
            if re.search(rb'"name"\s*:\s*"%s"' % re.escape(block.encode()), code):
                at = re.search(rb'"editor_?script"', code, re.I) or re.search(rb'"name"', code)
                return Origin("plugin", file, code.count(b"\n", 0, at.start() if at else 0) + 1)
    return judge.blame.of_name(block)
