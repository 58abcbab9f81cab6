"""`plugincompass test`: its flags."""

import gc
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option


def test(
    plugin: Annotated[
        str, Argument(metavar="PLUGIN", help="A plugin's folder, zip or single PHP file.")
    ],
    spec: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            readable=False,
            help="The request as YAML or JSON. Default: the plugin's plugincompass.yml.",
        ),
    ] = None,
    mode: Annotated[
        str | None, Option("--mode", metavar="cli|visual|both", help="Which tests to run.")
    ] = None,
    require: Annotated[
        list[str] | None,
        Option(metavar="SLUG[@RANGE]|URL|PATH", help="A plugin to install first. Repeatable."),
    ] = None,
    fix: Annotated[
        bool | None, Option("--fix/--no-fix", help="Allow repairs to the plugin's files.")
    ] = None,
    strict: Annotated[
        bool | None, Option("--strict/--no-strict", help="Fail on the plugin's warnings too.")
    ] = None,
    wp: Annotated[
        list[str] | None, Option(metavar="VERSION", help="A WordPress version. Repeatable.")
    ] = None,
    php: Annotated[
        list[str] | None, Option(metavar="VERSION", help="A PHP version. Repeatable.")
    ] = None,
    audit: Annotated[
        bool | None, Option("--audit/--no-audit", help="Run the checks that need no scenarios.")
    ] = None,
    coverage: Annotated[
        bool | None,
        Option("--coverage/--no-coverage", help="Measure what ran. On with the audit."),
    ] = None,
    enable: Annotated[
        list[str] | None, Option(metavar="ID", help="Turn on a check or category. Repeatable.")
    ] = None,
    disable: Annotated[
        list[str] | None, Option(metavar="ID", help="Turn off a check or category. Repeatable.")
    ] = None,
    upgrade_from: Annotated[
        str | None, Option(metavar="PATH|VERSION", help="Test an update from this release.")
    ] = None,
    timeout: Annotated[
        str | None, Option(metavar="SECONDS", help="The limit for the whole run.")
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print only the result, as JSON, on stdout.")
    ] = False,
    junit: Annotated[
        Path | None, Option(metavar="FILE", readable=False, help="Also write JUnit XML.")
    ] = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", readable=False, help="Also write a report as one page.")
    ] = None,
    lcov: Annotated[
        Path | None, Option(metavar="FILE", readable=False, help="Also write coverage as LCOV.")
    ] = None,
) -> None:
    """Test a plugin on a fresh WordPress site.

    Exit status: 0 passed, 1 failed, 2 invalid request or setting, 3 no verdict.
    """
    from plugincompass.cli.flags import Flags
    from plugincompass.cli.runner import run_and_report

    # Modules are no garbage, so later collections, and the one at exit, can pass them by.
    gc.freeze()

    flags = Flags(
        plugin=plugin,
        spec=spec,
        mode=mode,
        require=require or [],
        fix=fix,
        strict=strict,
        wp=wp or [],
        php=php or [],
        audit=audit,
        coverage=coverage,
        lcov=lcov,
        enable=enable or [],
        disable=disable or [],
        timeout=timeout,
        upgrade_from=upgrade_from,
    )
    raise Exit(run_and_report(flags, as_json=as_json, junit=junit, html=html))
