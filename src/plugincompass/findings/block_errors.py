"""What goes wrong with a block in the editor."""

from plugincompass.findings.finding_type import FindingType

BLOCK_NOT_REGISTERED = FindingType(
    "block_not_registered",
    "behaviour",
    "error",
    "One of the plugin's blocks is not registered in the editor, so nobody can insert it.",
    "Load the block's editor script, and have it call registerBlockType() with the name in "
    "block.json. The name needs a namespace and lower case, and the block needs a title.",
)
BLOCK_CRASHES = FindingType(
    "block_crashes",
    "crash",
    "error",
    "A block crashes in the editor, or its preview does not load.",
    "Correct the block's edit() or save(). React's error 130 means that a component is "
    "undefined: check which package it is taken from.",
)
BLOCK_INVALID = FindingType(
    "block_invalid",
    "behaviour",
    "error",
    "After a reload, the editor says that a saved block has unexpected or invalid content.",
    "Make each attribute's type, source and selector fit what save() writes, and let save() "
    "depend on nothing but the attributes.",
)
EDITOR_UNTESTED = FindingType(
    "editor_untested",
    "setup",
    "warning",
    "The plugin has scripts for the block editor, and the run had no browser to try them in.",
    "Set test_mode to both (--mode both), or leave it out.",
    "request",
)
