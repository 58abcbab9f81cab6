"""Start a host to try PluginCompass on, and print its settings."""

import argparse
import shlex
import signal
import sys
from contextlib import suppress

from tests.stack import Options, Stack


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.stack", description=__doc__)
    add = parser.add_argument
    add("--web", choices=["nginx", "apache"], default=Options.web)
    add("--workers", type=int, default=Options.workers, help="PHP-FPM's pm.max_children")
    add("--table-prefix", default=Options.table_prefix)
    add("--https", action="store_true", help="with a private certificate authority")
    add("--subdomains", action="store_true", help="already a subdomain network")
    add("--no-rewrite-rules", dest="rewrite_rules", action="store_false", help="single-site nginx")
    add("--extras", action="store_true", help="the host's own plugins and object cache")
    options = vars(parser.parse_args())
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), Stack(**options) as stack:
        for name, value in stack.env.items():
            print(f"export {name}={shlex.quote(value)}")
        print(f"# WordPress is at {stack.url}. Paste these lines in another terminal, then run")
        print("# `plugincompass host setup`. Ctrl-C here stops the host and deletes it.")
        sys.stdout.flush()
        while True:
            signal.pause()


if __name__ == "__main__":
    main()
