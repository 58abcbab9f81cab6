"""Who logs in, and who serves. They can differ only when we are root."""

import fcntl
import os
import pwd
import subprocess
from pathlib import Path

from tests.stack.servers import program

IS_ROOT = os.geteuid() == 0
_SSH_USER = "plugincompass-test"


def service_account(name):
    return pwd.getpwnam(name) if IS_ROOT else pwd.getpwuid(os.geteuid())


def ssh_account():
    if IS_ROOT:
        # Stacks that start together must not both add the user.
        with Path(__file__).open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            try:
                pwd.getpwnam(_SSH_USER)
            except KeyError:
                # No password matches "*", and unlike the default it lets sshd accept a key.
                details = ["--password", "*", "--shell", "/bin/bash", "--home-dir", "/nonexistent"]
                subprocess.run([program("useradd"), "--system", *details, _SSH_USER], check=True)
    return service_account(_SSH_USER)


def acting_as(account):
    """Arguments for `subprocess`."""
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []} if IS_ROOT else {}


def give(account, *paths):
    if IS_ROOT:
        subprocess.run(["chown", "-R", f"{account.pw_uid}:{account.pw_gid}", *paths], check=True)
