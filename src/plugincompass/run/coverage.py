"""From the blocks that ran to a result's `coverage`."""

import re
from collections.abc import Iterable, Sequence
from zlib import crc32

from plugincompass.checks.inventory import Survey
from plugincompass.checks.site.coverage import LiveCoverage
from plugincompass.models.result import Coverage, MeasuredBlock, RunResult, UnreachedCode
from plugincompass.plugins.bundle import Bundle
from plugincompass.source.markers import without_markers

MOST_UNREACHED = 50
_LINES_OF_A_LARGE_BRANCH = 5
_HANDLER_HOOKS = ("wp_ajax_", "admin_post_", "admin_action_", "wc_ajax_", "woocommerce_api_")
_HOOKING = re.compile(
    rb"""add_(action|filter|shortcode)\s*\(\s*['"]([\w/.-]+)['"]\s*,\s*"""
    rb"""(?:(?:static\s+)?(function)\b|[^;{]{0,120}?(\w+)['"])"""
)
# No scenario should reach it.
_DIRECT_ACCESS_GUARD = re.compile(r"if ?\( ?! ?defined ?\( ?.(ABSPATH|WPINC|WP_UNINSTALL_PLUGIN)")
# What a function serves, and whether users call it themselves.
Purpose = tuple[str, bool]


def measure(live: LiveCoverage, plugin: Bundle, survey: Survey) -> Coverage | None:
    if not live.markers:
        return None
    first_ids = live.markers.first_ids
    purposes = _written_purposes(plugin, first_ids) | _registered_purposes(survey)
    checksums = {file: crc32(plugin.files[file]) for file in first_ids}
    measured = []
    for id, (file, block) in enumerate(live.markers.blocks):
        keys = [(file, block.line), (file, block.name.rpartition("::")[2])]
        known = (purposes[key] for key in keys if block.is_function and key in purposes)
        serves, is_handler = next(known, ("", False))
        measured.append(
            MeasuredBlock(
                file=file,
                file_checksum=checksums[file],
                line=block.line,
                first_statement_line=block.first_statement_line,
                last_line=block.last_line,
                name=block.name,
                is_function=block.is_function,
                parent=None if block.parent is None else first_ids[file] + block.parent,
                serves=serves,
                is_handler=is_handler,
                has_run=id in live.reached,
            )
        )
    return _summary(measured)


def combined(coverages: Iterable[Coverage | None]) -> Coverage | None:
    """Of runs of the same files: a block counts if any of them ran it."""
    runs = [coverage._blocks for coverage in coverages if coverage]
    blocks = [
        max(same, key=lambda block: (block.has_run, block.is_handler, block.serves))
        for same in zip(*runs, strict=True)
    ]
    return _summary(blocks) if runs else None


def remove_markers(result: RunResult) -> None:
    """A plugin or a command can print the deployed source."""
    tests = result.test_results
    for step in (*tests.cli_tests.results, *tests.visual_tests.results):
        step.output = without_markers(step.output)
        step.failures = list(map(without_markers, step.failures))
    for finding in (*result.errors, *result.warnings, *result.ignored):
        finding.message = without_markers(finding.message)


def _registered_purposes(survey: Survey) -> dict[tuple[str, int | str], Purpose]:
    found: dict[tuple[str, int | str], Purpose] = {}
    for view in survey.views:
        for callback in view.hooks:
            is_handler = callback.hook.startswith(_HANDLER_HOOKS)
            if is_handler or (callback.file, callback.line) not in found:
                found[callback.file, callback.line] = (f"hook {callback.hook}", is_handler)
        for kind, callbacks in (
            ("shortcode", view.shortcodes),
            ("route", view.routes),
            ("block", view.renderers),
            ("page", view.admin_pages),
        ):
            found |= {(c.file, c.line): (f"{kind} {c.hook}", True) for c in callbacks}
    return found


def _written_purposes(plugin: Bundle, files: Iterable[str]) -> dict[tuple[str, int | str], Purpose]:
    """For hooks that the audit did not see added. A closure goes by its line, others by name."""
    found: dict[tuple[str, int | str], Purpose] = {}
    for file in files:
        content = plugin.files[file]
        for match in _HOOKING.finditer(content):
            hook, is_shortcode = match[2].decode(), match[1] == b"shortcode"
            key = content.count(b"\n", 0, match.end()) + 1 if match[3] else match[4].decode()
            found[file, key] = (
                f"{'shortcode' if is_shortcode else 'hook'} {hook}",
                is_shortcode or hook.startswith(_HANDLER_HOOKS),
            )
    return found


def _summary(blocks: list[MeasuredBlock]) -> Coverage:
    copies = _unused_copies(blocks)
    counted = [block for block in blocks if block.file not in copies]
    outermost = [
        block
        for block in counted
        if not block.has_run
        and (block.parent is None or blocks[block.parent].has_run)
        and not _DIRECT_ACCESS_GUARD.match(block.name)
    ]
    outermost.sort(key=_most_telling_first)
    coverage = Coverage(
        reached=sum(block.has_run for block in blocks),
        total=len(counted),
        unreached=[
            UnreachedCode(file=block.file, line=block.line, name=_name(block, blocks))
            for block in outermost[:MOST_UNREACHED]
        ],
    )
    coverage._blocks = blocks
    return coverage


def _unused_copies(blocks: list[MeasuredBlock]) -> set[str]:
    """A block's build copies its PHP from the source folder, and only one of the two can run."""
    files = {block.file: block.file_checksum or block.file for block in blocks}
    used = {block.file for block in blocks if block.has_run}
    first = dict[tuple[str, int | str], str]()
    for file in sorted(files, key=lambda file: file not in used):
        first.setdefault((file.rpartition("/")[2], files[file]), file)
    return files.keys() - used - {*first.values()}


def _most_telling_first(block: MeasuredBlock) -> tuple[object, ...]:
    lines = block.last_line - block.line + 1
    is_branch_of_what_ran = not block.is_function and block.parent is not None
    is_large_branch = is_branch_of_what_ran and lines >= _LINES_OF_A_LARGE_BRANCH
    return (not block.is_handler, not block.serves, not is_large_branch, -lines, block.file)


def _name(block: MeasuredBlock, blocks: Sequence[MeasuredBlock]) -> str:
    if block.is_function:
        return f"{block.name} ({block.serves[:100]})" if block.serves else block.name
    around = block
    while around.parent is not None and not around.is_function:
        around = blocks[around.parent]
    return f"{around.name}: {block.name}" if around.is_function else block.name
