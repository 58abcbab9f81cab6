"""The command line. Each command imports what it needs when it runs, to keep start-up short."""

from plugincompass.cli.app import main

__all__ = ["main"]
