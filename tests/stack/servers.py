"""Server processes that cannot outlive us."""

import os
import random
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
# Our end of the pipe closes however we die, and the watcher then ends the server's group.
_WATCHED = 'exec 3<&0; (read -r _ <&3; kill 0) & exec "$@" </dev/null 3<&-'


def program(name):
    if found := shutil.which(name, path=PATH):
        return found
    raise RuntimeError(f"{name} is not installed: run scripts/install-test-packages")


def call(*command, **arguments):
    done = subprocess.run(
        list(map(str, command)),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
        **arguments,
    )
    if done.returncode:
        raise RuntimeError(f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout.strip()


def free_port():
    """Below the ports that clients are given, so that it stays free while its server is down."""
    while True:
        port = random.SystemRandom().randrange(12000, 32000)
        with socket.socket() as trial, suppress(OSError):
            trial.bind(("127.0.0.1", port))
            return port


class Server:
    def __init__(self, command, address: int | Path, log: Path):
        self.command = list(map(str, command))
        self.address = address
        self.log = log
        self.process = None

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                ["sh", "-c", _WATCHED, "sh", *self.command],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                cwd="/",
                env={"PATH": PATH},
                umask=0o022,
                start_new_session=True,
            )
        deadline = time.monotonic() + 60
        while not self._answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{self.command[0]} did not start:\n{self.log.read_text()}")
            time.sleep(0.02)

    def stop(self):
        if not (process := self.process):
            return
        self.process = None
        process.stdin.close()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, 9)
            process.wait()

    def _answers(self):
        on_port = isinstance(self.address, int)
        with socket.socket(socket.AF_INET if on_port else socket.AF_UNIX) as client:
            address = ("127.0.0.1", self.address) if on_port else str(self.address)
            return client.connect_ex(address) == 0
