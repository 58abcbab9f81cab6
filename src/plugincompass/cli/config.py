"""`plugincompass config`."""

from typing import Annotated

import typer


def config(
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
) -> None:
    """Show the settings in force, and whether the host is ready."""
    import asyncio
    import json

    from plugincompass.cli.output import EXIT_CODES, show_result
    from plugincompass.models.problems import Problem
    from plugincompass.models.settings import load_settings
    from plugincompass.reports.config_text import render_config
    from plugincompass.run.readiness import describe_host
    from plugincompass.run.verdict import refusal

    try:
        settings = load_settings()
        host = asyncio.run(describe_host(settings))
    except Problem as problem:
        result = refusal(problem)
        show_result(result, as_json=as_json)
        raise typer.Exit(EXIT_CODES[result.status]) from None
    if as_json:
        report = {"settings": settings.masked(), "host": host.model_dump(mode="json")}
        typer.echo(json.dumps(report, indent=2))
    else:
        typer.echo(render_config(settings, host.kind, host.ready, host.detail))
