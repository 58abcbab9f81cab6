"""What a request will really do, decided before any site is made."""

import json
from dataclasses import dataclass
from typing import Any

from plugincompass.checks.html import require_valid_selector
from plugincompass.checks.registry import all_finding_types, nearest, select_checks
from plugincompass.hosts.proxy import AllowedHosts
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.request import RunRequest
from plugincompass.models.scenario import Scenario
from plugincompass.models.settings import Settings
from plugincompass.plugins.bundle import Bundle
from plugincompass.source.plugin_source import PluginSource
from plugincompass.source.script_use import has_scripts


@dataclass
class Plan:
    request: RunRequest

    def __post_init__(self) -> None:
        request = self.request
        runs = [scenario for scenario in request.test_scenarios if self.includes(scenario)]
        runs_any = runs or (request.visual_tests and self.uses_browser)
        if (request.test_scenarios or request.visual_tests) and not runs_any:
            raise InvalidRequest(
                "nothing_to_run",
                f"test_mode {request.test_mode} leaves out every test that was given.",
                "Set test_mode to both.",
            )
        for scenario in runs:
            if scenario.css_selector and scenario.type != "visual":
                require_valid_selector(scenario.css_selector)
        for entry in request.ignore:
            _require_ignorable(entry.code)
        self.checks = select_checks(request)

    @property
    def uses_browser(self) -> bool:
        return self.request.test_mode in ("visual", "both")

    def may_use_browser(self, plugin: Bundle, settings: Settings) -> bool:
        """Unless a mode is given, the audit starts one where the plugin's own scripts load."""
        is_free = not self.request.names_mode and settings.enable_visual
        has_use = any(map(self.checks.has, ("browser-buttons", "block-editor")))
        return self.uses_browser or (is_free and has_use and has_scripts(PluginSource(plugin)))

    @property
    def measures_coverage(self) -> bool:
        return self.request.audit if self.request.coverage is None else self.request.coverage

    @property
    def marks_blocks(self) -> bool:
        """The audit steers and judges by what ran, also where coverage is not reported."""
        return self.measures_coverage or (
            self.request.coverage is None and bool(self.checks.chosen)
        )

    @property
    def allowed_hosts(self) -> AllowedHosts:
        return AllowedHosts(self.request.allow_http, "allow_http" in self.request.from_own_spec)

    def require_allowed(self, settings: Settings) -> None:
        if self.uses_browser and not settings.enable_visual:
            raise InvalidRequest(
                "visual_disabled",
                f"test_mode is {self.request.test_mode}, and visual testing is switched off.",
                "Set TEST_ENABLE_VISUAL=true, or test_mode to cli.",
            )

    def includes(self, scenario: Scenario) -> bool:
        return self.uses_browser if scenario.needs_browser else self.request.test_mode != "visual"

    def probe_settings(self, plugin: Bundle) -> dict[str, Any]:
        mocks = []
        for mock in self.request.http_mocks:
            reply = mock.model_dump(exclude={"json_body"})
            if mock.json_body is not None:
                reply["body"] = json.dumps(mock.json_body)
                reply["headers"] = {"content-type": "application/json", **mock.headers}
            mocks.append(reply)
        allowed = self.allowed_hosts
        return {
            "plugin": plugin.basename,
            "allow_http": allowed.patterns,
            "only_public": allowed.only_public,
            "http_mocks": mocks,
        }


def _require_ignorable(code: str) -> None:
    """Ignoring what kept a run from its verdict would pass a plugin that was never tested."""
    codes = [
        kind.code
        for kind in all_finding_types().values()
        if kind.source == "plugin" or kind.severity != "error"
    ]
    if code not in codes and not code.startswith("plugin_check."):
        raise InvalidRequest(
            "unknown_code",
            f"ignore names {code[:80]!r}, which is no finding that can be ignored. Did you mean "
            f"{nearest(code, codes)!r}?",
            "Use the code that the report shows for one of the plugin's findings.",
        )
