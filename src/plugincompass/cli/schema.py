"""`plugincompass schema`."""

import typer


def schema() -> None:
    """Print the JSON Schema of plugincompass.yml, for your editor."""
    from plugincompass.reports.spec_schema import render_spec_schema

    typer.echo(render_spec_schema(), nl=False)
