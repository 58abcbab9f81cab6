"""The stack's temporary folder, and the configuration that is written into it."""

import re
import subprocess
import tempfile
from pathlib import Path

_TEMPLATES = Path(__file__).parent / "config"
# The pause lets the servers, which notice our death at the same moment, stop writing.
_JANITOR = 'read -r _ || sleep 3; chmod -R u+rwX "$1"; rm -rf "$1"'


class Folder:
    def __init__(self):
        # Not TMPDIR: other users must get through, and a socket's path must be short.
        self.path = Path(tempfile.mkdtemp(prefix="wp-host-", dir="/tmp"))
        self.path.chmod(0o755)
        self._janitor = subprocess.Popen(
            ["sh", "-c", _JANITOR, "sh", self.path], stdin=subprocess.PIPE, start_new_session=True
        )

    def __truediv__(self, name):
        return self.path / name

    def make(self, name):
        (self / name).mkdir()
        (self / name).chmod(0o755)
        return self / name

    def render(self, template, to=None, **values):
        """Fill in a template's `@name@` marks."""
        values["root"] = self.path
        text = (_TEMPLATES / template).read_text()
        file = self / (to or template)
        file.write_text(re.sub(r"@(\w+)@", lambda mark: str(values[mark[1]]), text))
        file.chmod(0o644)
        return file

    def remove(self):
        self._janitor.communicate(b"\n")
