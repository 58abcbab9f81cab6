"""`plugincompass checks`."""

from typing import Annotated

import typer


def checks(
    as_json: Annotated[bool, typer.Option("--json", help="Print them as JSON.")] = False,
) -> None:
    """List the audit's checks. Turn one on or off with --enable or --disable."""
    import json

    from plugincompass.checks.registry import all_checks

    if as_json:
        fields = ("id", "category", "description", "needs", "is_on_by_default")
        listed = [{name: getattr(check, name) for name in fields} for check in all_checks()]
        typer.echo(json.dumps(listed, indent=2))
        return
    width = max(len(check.id) for check in all_checks())
    for check in all_checks():
        typer.echo(f"{check.id:<{width}}  {check.category:<13}  {check.summary}")
