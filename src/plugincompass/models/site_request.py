"""What a caller asks of a site that a run has kept."""

from typing import Self

from pydantic import Field, model_validator

from plugincompass.models.scenario import Scenario
from plugincompass.models.strict import StrictModel
from plugincompass.models.visual import VisualTest


class SiteRequest(StrictModel):
    site_id: str = Field(pattern=r"^[A-Za-z0-9-]{1,64}$", description="From a run's result.")
    test_scenarios: list[Scenario] = Field([], description="Run in order.")
    visual_tests: list[VisualTest] = Field([], description="Run after the scenarios.")
    sync: bool = Field(True, description="First copy the plugin's files again.")
    timeout: float | None = Field(None, gt=0, description="Seconds.")

    @model_validator(mode="after")
    def _has_a_test(self) -> Self:
        if not (self.test_scenarios or self.visual_tests):
            raise ValueError("give at least one scenario in 'test_scenarios'")
        return self
