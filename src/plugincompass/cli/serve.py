"""`plugincompass serve`."""

from typing import Annotated

from typer import Option


def serve(
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8420,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A name that this server is reached by. Repeatable."),
    ] = None,
) -> None:
    """Serve the Builder, the runs, health and metrics, the API and MCP over HTTP."""
    from plugincompass.cli.output import log_to_stderr
    from plugincompass.cli.problems import exit_on_problem
    from plugincompass.models.settings import load_settings
    from plugincompass.web.server import run_server

    log_to_stderr()
    with exit_on_problem():
        run_server(load_settings(), host, port, allow_host or [])
