"""A client that is killed as a phase begins: `python -m tests.ssh.doomed_client PLUGIN PHASE`."""

import asyncio
import signal
import sys

from plugincompass import run_test


def main(plugin, phase):
    def on_event(event):
        if getattr(event, "phase", None) == phase:
            signal.raise_signal(signal.SIGKILL)

    request = {"plugin_path": plugin, "audit": False, "auto_fix": False}
    print(asyncio.run(run_test(request, on_event=on_event)).errors)


if __name__ == "__main__":
    main(*sys.argv[1:])
