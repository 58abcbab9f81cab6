"""A stylesheet that never loads, where a test failed for want of it: enqueue it."""

from collections.abc import Iterator

from plugincompass.findings.fault import Fault
from plugincompass.fixes.editing import Change, php_sources, source_of
from plugincompass.models.result import RunResult
from plugincompass.plugins.bundle import Bundle
from plugincompass.source.tree import argument, calls, php_string, string_value, text


def enqueue_stylesheet(fault: Fault, plugin: Bundle, result: RunResult) -> Iterator[Change]:
    sheet = fault.subject
    base = sheet.rpartition("/")[2]
    handle = _registered_handle(plugin, base) or f"{plugin.slug}-{base.removesuffix('.css')}"
    tests = result.test_results
    failed = [
        step
        for step in (*tests.cli_tests.results, *tests.visual_tests.results)
        if step.status == "failed"
        and (step.type == "visual" or any(name in str(step.assertions) for name in (base, handle)))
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
    for source in php_sources(plugin, base):
        for call in calls(source.root, "wp_register_style", "wp_enqueue_style"):
            if base in text(call) and (handle := string_value(argument(call, 0))):
                return handle
    return None
