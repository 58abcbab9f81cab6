"""The two ways a run ends without a verdict on the plugin."""

from typing import ClassVar

from plugincompass.models.result import Finding, Source


class Problem(Exception):
    """Something that is not the plugin's fault, with its cause and remedy."""

    source: ClassVar[Source]

    def __init__(self, code: str, message: str, hint: str) -> None:
        super().__init__(f"{message} {hint}")
        self.code = code
        self.message = message
        self.hint = hint

    def finding(self) -> Finding:
        return Finding(code=self.code, message=self.message, hint=self.hint, source=self.source)


class InvalidRequest(Problem):
    """The request or the settings are wrong: `status` is `invalid`."""

    source = "request"


class HostError(Problem):
    """The host could not do its part: `status` is `error`."""

    source = "host"
