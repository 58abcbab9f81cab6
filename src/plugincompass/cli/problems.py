"""How the commands that look after a host end when they cannot do their work."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

from plugincompass.cli.output import EXIT_CODES, complain
from plugincompass.cli.signals import Interrupted
from plugincompass.models.problems import InvalidRequest, Problem


@contextmanager
def exit_on_problem() -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        raise typer.Exit(report(problem)) from None
    except Interrupted as stop:
        complain(f"Stopped by {stop.signal.name}. It is safe to run the command again.")
        raise typer.Exit(128 + stop.signal) from None


def report(problem: Problem) -> int:
    """Print the cause and the remedy, and give the exit status."""
    complain(f"{problem.message}\n{problem.hint}")
    return EXIT_CODES["invalid" if isinstance(problem, InvalidRequest) else "error"]
