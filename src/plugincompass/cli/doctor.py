"""`plugincompass doctor`."""

from typing import Annotated

import typer


def doctor(
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
) -> None:
    """Check the host, and say how to mend what is wrong.

    Exit status: 0 healthy, 2 a wrong setting, 3 a check failed.
    """
    from plugincompass.cli.output import EXIT_CODES
    from plugincompass.cli.problems import exit_on_problem
    from plugincompass.cli.signals import run_until_signal
    from plugincompass.models.health import Check, Health
    from plugincompass.models.problems import Problem
    from plugincompass.models.settings import load_settings
    from plugincompass.reports.host_text import render_health
    from plugincompass.run.doctor import examine

    with exit_on_problem():
        try:
            health = run_until_signal(examine(load_settings()))
        except Problem as problem:
            if as_json:
                health = Health(checks=[Check.failing(problem.code, problem)])
                typer.echo(health.model_dump_json(indent=2, ensure_ascii=True))
            raise
    if as_json:
        typer.echo(health.model_dump_json(indent=2, ensure_ascii=True))
    else:
        typer.echo(render_health(health))
    raise typer.Exit(0 if health.ok else EXIT_CODES["error"])
