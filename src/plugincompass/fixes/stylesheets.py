"""A stylesheet that never loads, where a test failed for want of it: enqueue it."""

import re
from collections.abc import Iterator

from plugincompass.fixes.source import (
    Change,
    arguments,
    calls,
    php_sources,
    php_string,
    source_of,
    text,
)
from plugincompass.models.result import Finding, RunResult
from plugincompass.plugins.bundle import Bundle


def enqueue_stylesheet(finding: Finding, plugin: Bundle, result: RunResult) -> Iterator[Change]:
    sheet = finding.message.partition(" did not load")[0]
    base = sheet.rpartition("/")[2]
    handle = _registered_handle(plugin, base) or f"{plugin.slug}-{base.removesuffix('.css')}"
    tests = result.test_results
    failed = [
        step
        for step in (*tests.cli_tests.results, *tests.visual_tests.results)
        if step.status == "failed"
        and (step.type == "visual" or any(base in said or handle in said for said in step.failures))
    ]
    main = source_of(plugin, plugin.main_file)
    url = f"plugins_url( {php_string(sheet)}, __FILE__ )"
    enqueue = (
        f"wp_enqueue_style( {php_string(handle)}, {url}, array(), {php_string(plugin.version)} );"
    )
    if not failed or enqueue.encode("latin-1") in main.content:
        return
    for hook in sorted({_hook_for(step.command) for step in failed}):
        # Late, so that the plugin's own registration, with its dependencies, comes first.
        main.insert_at_top(f"add_action( '{hook}', function () {{\n\t{enqueue}\n}}, 20 );")
    yield main.change()


def _hook_for(request: str) -> str:
    if "wp-login.php" in request:
        return "login_enqueue_scripts"
    return "admin_enqueue_scripts" if "wp-admin" in request else "wp_enqueue_scripts"


def _registered_handle(plugin: Bundle, base: str) -> str | None:
    for source in php_sources(plugin, re.escape(base)):
        for call in calls(source.root, "wp_register_style", "wp_enqueue_style"):
            if base in text(call) and (
                name := re.fullmatch(r"""['"]([\w.-]+)['"]""", text(arguments(call)[0]))
            ):
                return name[1]
    return None
