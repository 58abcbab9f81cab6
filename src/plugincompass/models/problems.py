"""The two ways a run ends without a verdict on the plugin."""

from plugincompass.models.result import Finding, Source


class Problem(Exception):
    """Something that is not the plugin's fault, with its cause and remedy."""

    source: Source
    # The plugin's file and line that it concerns.
    place: tuple[str | None, int | None] = (None, None)

    def __init__(self, code: str, message: str, hint: str, source: Source | None = None) -> None:
        super().__init__(f"{message} {hint}")
        self.code = code
        self.message = message
        self.hint = hint
        self.source = source or self.source

    def finding(self) -> Finding:
        file, line = self.place
        said = {"code": self.code, "message": self.message, "hint": self.hint}
        return Finding(**said, source=self.source, category="setup", file=file, line=line)


class InvalidRequest(Problem):
    """The request or the settings are wrong: `status` is `invalid`."""

    source = "request"


class HostError(Problem):
    """The host, WordPress or a dependency could not do its part: `status` is `error`."""

    source = "host"


class NeedsMysql(HostError):
    """SQLite could not run a query that may be valid MySQL."""
