"""`plugincompass worker`."""

from typing import Annotated

from typer import Option


def worker(
    name: Annotated[
        str | None, Option(help="What doctor calls it. Default: this machine and process.")
    ] = None,
) -> None:
    """Do a fleet's runs on this machine's host. Ctrl-C lets those in progress finish."""
    import os
    import re
    import socket
    from contextlib import suppress

    from plugincompass.cli.output import log_to_stderr
    from plugincompass.cli.problems import exit_on_problem
    from plugincompass.cli.signals import Interrupted, run_until_signal
    from plugincompass.models.problems import InvalidRequest
    from plugincompass.models.settings import load_settings

    with exit_on_problem(), suppress(Interrupted):
        settings = load_settings()
        if not settings.temporal_address:
            hint = "Set it, and TEST_ARTIFACT_URL, as the fleet's callers do."
            raise InvalidRequest("invalid_setting", "A worker needs TEST_TEMPORAL_ADDRESS.", hint)
        import plugincompass.fleet  # noqa: F401 (it explains a missing extra)
        from plugincompass.worker.loop import WorkerLoop

        log_to_stderr()
        plain_name = re.sub(r"[^A-Za-z0-9.-]", "-", name or f"{socket.gethostname()}-{os.getpid()}")
        run_until_signal(WorkerLoop(settings, plain_name).work())
