"""From proven fixes to the verdict on the files as they then are on disk."""

from pathlib import Path

from plugincompass.models.result import Fix, RunResult
from plugincompass.plugins.bundle import Bundle
from plugincompass.plugins.writing import write_fixes
from plugincompass.storage.listings import save_listings

_ONLY_PROPOSED = (
    "A plugin's own spec file can only propose a fix. To have it written, pass --fix, or set "
    "auto_fix in the request."
)
Tested = tuple[Bundle, RunResult]


def apply_fixes(
    original: Tested, repaired: Tested, fixes: list[Fix], folder: Path, *, may_write: bool = True
) -> RunResult:
    originals = folder / "originals"
    obstacle = write_fixes(original[0], repaired[0], originals) if may_write else _ONLY_PROPOSED
    for fix in filter(lambda fix: fix.proven, fixes):
        fix.applied = not obstacle
        fix.note = (
            f"A re-test proved it. {obstacle}" if obstacle else f"The originals are in {originals}."
        )
    result = original[1] if obstacle else repaired[1]
    result.fixes = fixes
    result._unrepaired = None if obstacle else original[1]
    if not obstacle:
        save_listings(folder, result, repaired[0].files)
    return result
