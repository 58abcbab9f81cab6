"""A visual test: what to do in the browser, and what must then be on the page."""

import re
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from plugincompass.models.strict import StrictModel
from plugincompass.models.texts import SiteUrl, Text, require_site_url
from plugincompass.models.upload import Upload

Action = Literal[
    "goto",
    "click",
    "fill",
    "wait",
    "screenshot",
    "evaluate",
    "select",
    "check",
    "press",
    "hover",
    "upload",
    "download",
]
# For each action: the keys that it needs, and those that it may have besides `timeout` and `name`.
_KEYS: dict[str, tuple[set[str], set[str]]] = {
    "goto": ({"url"}, {"expect"}),
    "click": ({"selector"}, set()),
    "hover": ({"selector"}, set()),
    "check": ({"selector"}, {"value"}),
    "fill": ({"selector", "value"}, set()),
    "select": ({"selector", "value"}, set()),
    "press": ({"value"}, {"selector"}),
    "evaluate": ({"value"}, {"expect"}),
    "wait": (set(), {"selector", "url", "expect"}),
    "upload": ({"selector", "file"}, set()),
    "download": ({"selector"}, {"expect"}),
    "screenshot": (set(), {"selector", "value"}),
}
VIEWPORTS = {"desktop": (1280, 800), "mobile": (390, 844)}


class VisualAction(StrictModel):
    action: Action = Field(description="What to do.")
    selector: Text | None = Field(None, description="The element to act on or wait for.")
    value: str | None = Field(
        None,
        description="fill: the text. select: the option. press: the key. evaluate: the script. "
        "check: false to uncheck.",
    )
    url: SiteUrl | None = Field(None, description="goto: where to. wait: the URL to wait for.")
    name: Text | None = Field(None, description="A screenshot's or download's name.")
    file: Text | Upload | None = Field(None, description="upload: a path, or {name, content}.")
    expect: str | None = Field(
        None,
        description="goto: the status. wait: the field's value. evaluate: the result. "
        "download: text in the file.",
    )
    timeout: float | None = Field(
        None, ge=0, description="Milliseconds: the limit, or for a bare wait how long."
    )

    @field_validator("value", "expect", mode="before")
    @classmethod
    def _booleans_as_text(cls, value: Any) -> Any:
        return str(value).lower() if isinstance(value, bool) else value

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        # Agents often put these in value.
        if self.action == "goto" and self.value and not self.url:
            self.url, self.value = require_site_url(self.value), None
        if self.action == "wait" and (self.value or "").isdigit() and self.timeout is None:
            self.timeout, self.value = float(self.value or 0), None
        if self.action == "upload" and self.value and not self.file:
            self.file, self.value = self.value, None
        needed, allowed = _KEYS[self.action]
        keys = ("selector", "value", "url", "file", "expect")
        given = {key for key in keys if getattr(self, key) is not None}
        if missing := needed - given:
            raise ValueError(f"{self.action} needs '{min(missing)}'")
        if extra := given - needed - allowed:
            raise ValueError(f"'{min(extra)}' has no effect on {self.action}; remove it")
        if self.action == "wait" and not given and self.timeout is None:
            raise ValueError("wait needs 'selector', 'url' or 'timeout'")
        if self.action == "check" and self.value not in (None, "true", "false"):
            raise ValueError("check takes the value true or false")
        return self

    @model_validator(mode="after")
    def _expects_what_can_be_checked(self) -> Self:
        if self.expect is None:
            return self
        if self.action == "goto" and not re.fullmatch(r"[245][0-9][0-9]", self.expect):
            raise ValueError("goto expects the status after any redirects, such as 403")
        if self.action == "wait" and not self.selector:
            raise ValueError("wait needs a field's 'selector' to expect its value")
        if self.action == "download" and not self.expect:
            raise ValueError("download expects text that the file holds; give some")
        return self

    def __str__(self) -> str:
        parts = (self.action, self.selector, self.url, self.name)
        # What is typed may be a password.
        value = repr(self.value[:60]) if self.value and self.action != "fill" else None
        return " ".join(filter(None, (*parts, value)))


class VisualAssertions(StrictModel):
    visible: list[Text] = Field([], description="Selectors with at least one visible match.")
    hidden: list[Text] = Field([], description="Selectors with no visible match.")
    text_contains: list[Text] = Field([], description="Text that the page must show.")
    no_console_errors: bool = Field(False, description="Fail on the plugin's console errors.")


class Size(StrictModel):
    width: int = Field(ge=200, le=4000, description="Pixels.")
    height: int = Field(ge=200, le=4000, description="Pixels.")


class VisualTest(StrictModel):
    name: Text = Field("Visual test", description="What the test shows.")
    url: SiteUrl | None = Field(None, description="Opened first. Relative to the site.")
    user: Text | None = Field(
        None, description="A role or anonymous. By default administrator in wp-admin."
    )
    viewport: Text | Size = Field("desktop", description="desktop, mobile, or a size: 800x600.")
    actions: list[VisualAction] = Field([], max_length=200, description="Done in order.")
    assertions: VisualAssertions = Field(
        default_factory=VisualAssertions, description="What must hold after the actions."
    )

    @field_validator("viewport")
    @classmethod
    def _known_viewport(cls, viewport: str | Size) -> str | Size:
        if isinstance(viewport, Size) or viewport in VIEWPORTS:
            return viewport
        if not (size := re.fullmatch(r"(\d+) ?x ?(\d+)", viewport)):
            raise ValueError("must be desktop, mobile, or a size such as 800x600")
        return Size(width=int(size[1]), height=int(size[2]))

    @model_validator(mode="after")
    def _opens_a_page(self) -> Self:
        if not (self.url or (self.actions and self.actions[0].action == "goto")):
            raise ValueError("a visual test needs a 'url', or goto as its first action")
        return self

    @property
    def size(self) -> tuple[int, int]:
        viewport = self.viewport
        return (
            (viewport.width, viewport.height) if isinstance(viewport, Size) else VIEWPORTS[viewport]
        )
