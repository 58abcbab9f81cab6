"""The files that hold settings. The user's own is trusted, and a `.env` only once it is allowed.

A `.env` may have come with a plugin, and its settings could name a program to run or a host to
send things to.
"""

import hashlib
import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import platformdirs
from dotenv import dotenv_values

from plugincompass.models.problems import InvalidRequest

Values = Mapping[str, str | None]
# These name nothing, lift no protection, and remove nothing that is stored.
_HARMLESS = {
    *("TEST_TIMEOUT", "TEST_STEP_TIMEOUT", "TEST_QUEUE_TIMEOUT", "TEST_MAX_CONCURRENT"),
    *("TEST_AUTO_CLEANUP", "TEST_CLEANUP_DELAY", "TEST_WP_MULTISITE", "TEST_ENABLE_VISUAL"),
    *("TEST_VISUAL_BROWSER", "TEST_BROWSER_HEADLESS", "TEST_BROWSER_TIMEOUT"),
}


def user_settings_file() -> Path:
    return platformdirs.user_config_path("plugincompass") / "settings.env"


def user_settings() -> Values:
    return dotenv_values(stream=io.StringIO(_text_of(user_settings_file())))


class EnvFile:
    def __init__(self, path: Path, settings: Sequence[Sequence[str]]) -> None:
        """`settings` has the spellings of each."""
        self.path, self._settings = path.absolute(), settings
        self._text = _text_of(path)
        written = dotenv_values(stream=io.StringIO(self._text), interpolate=False)
        # Other programs keep their variables here too.
        self.values = {k: written[k] or "" for names in settings for k in names if k in written}

    def expanded(self) -> Values:
        return dotenv_values(stream=io.StringIO(self._text))

    def permitted(self, environ: Values, own: Values) -> Values:
        """Refuses what it may not set: to pass over that could move a run to another host."""
        with suppress(OSError):
            if self._permission.read_text() == self._digest:
                return self.expanded()
        withheld = [
            key
            for names in self._settings
            for key in self.values.keys() & names
            if not environ.keys() & names and (self.values[key] or own.keys() & names)
            if names[0] not in _HARMLESS or "${" in self.values[key]
        ]
        if withheld:
            raise InvalidRequest(
                "env_file_not_allowed",
                f"{self.path} sets {', '.join(withheld)}, and you have not allowed it as it is now.",
                "If the file is yours, run `plugincompass allow-env` in its folder. If it came "
                "with the plugin, run from another folder.",
            )
        return self.values

    def allow(self) -> None:
        self._permission.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._permission.write_text(self._digest)

    def revoke(self) -> None:
        self._permission.unlink(missing_ok=True)

    @property
    def _permission(self) -> Path:
        name = hashlib.sha256(bytes(self.path)).hexdigest()
        return user_settings_file().with_name("allowed") / name

    @property
    def _digest(self) -> str:
        """Other programs' variables may change freely, unless ours are made from them."""
        has_variables = any("${" in value for value in self.values.values())
        allowed = self._text if has_variables else repr(sorted(self.values.items()))
        return hashlib.sha256(allowed.encode()).hexdigest()


def _text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    except (OSError, UnicodeDecodeError) as error:
        raise InvalidRequest(
            "invalid_setting", f"{path} cannot be read: {error}", "Save it as UTF-8 text."
        ) from error
