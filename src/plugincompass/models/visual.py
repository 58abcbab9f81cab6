"""A visual test: what to do in the browser, and what must then be on the page."""

from typing import Literal

from pydantic import Field

from plugincompass.models.scenario import SiteUrl, Text
from plugincompass.models.strict import StrictModel


class VisualAction(StrictModel):
    action: Literal["goto", "click", "fill", "wait", "screenshot", "evaluate"]
    selector: Text | None = Field(None, description="The element to act on or wait for.")
    value: str | None = Field(None, description="The text to fill in, or the script to evaluate.")
    url: SiteUrl | None = Field(None, description="Where to go, or the URL to wait for.")
    name: Text | None = Field(None, description="A screenshot's name.")
    timeout: float | None = Field(None, ge=0, description="Milliseconds.")


class VisualAssertions(StrictModel):
    visible: list[Text] = Field([], description="Selectors with at least one visible match.")
    hidden: list[Text] = Field([], description="Selectors with no visible match.")
    text_contains: list[Text] = Field([], description="Text that the page must show.")
    no_console_errors: bool = Field(False, description="Fail on an error in the console.")


class VisualTest(StrictModel):
    name: Text = Field("Visual test", description="What the test shows.")
    url: SiteUrl | None = Field(None, description="Opened first. Relative to the site.")
    actions: list[VisualAction] = Field([], description="Done in order.")
    assertions: VisualAssertions = Field(
        default_factory=VisualAssertions, description="What must hold after the actions."
    )
