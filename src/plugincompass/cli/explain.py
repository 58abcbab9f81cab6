"""`plugincompass explain`."""

from typing import Annotated

import typer


def explain(
    code: Annotated[str, typer.Argument(metavar="CODE", help="Such as php_fatal.")],
) -> None:
    """Say what a finding means, show an example, and give the remedy."""
    from plugincompass.checks.registry import all_finding_types, nearest
    from plugincompass.cli.problems import exit_on_problem
    from plugincompass.models.problems import InvalidRequest
    from plugincompass.reports.explanation import render_explanation

    kinds = all_finding_types()
    kind = kinds.get(code.partition(".")[0]) or kinds.get(code.lower().replace("-", "_"))
    with exit_on_problem():
        if not kind:
            raise InvalidRequest(
                "unknown_code",
                f"No finding has the code {code[:80]!r}. Did you mean {nearest(code, [*kinds])!r}?",
                "Use the code that a report shows at the start of a finding.",
            )
    typer.echo(render_explanation(kind))
