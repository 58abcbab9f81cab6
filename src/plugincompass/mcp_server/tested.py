"""What a verdict is about, so that a later test can be held against it."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, Self

from pydantic import BaseModel

from plugincompass.models.problems import Problem
from plugincompass.models.request import RunRequest, parse_request
from plugincompass.models.scenario import Scenario
from plugincompass.models.visual import VisualTest


class Tested(BaseModel):
    # Of the plugin's files and its spec file. Empty if that is not known.
    digest: str = ""
    # What the request added to a plain run. A check may fail only under one of these.
    conditions: list[str] = []
    # By name, a digest of each test that the request itself gave.
    tests: dict[str, str] = {}
    on_kept_site: bool = False

    @classmethod
    def of(cls, arguments: Mapping[str, Any], digest: str) -> Self:
        tested = cls(digest=digest, on_kept_site="site_id" in arguments)
        known = {key: value for key, value in arguments.items() if key in RunRequest.model_fields}
        # A request that is not valid has tested nothing.
        with suppress(Problem):
            request = parse_request({**known, "plugin_path": "."})
            tested.conditions = sorted(_conditions_of(request))
            tests: list[Scenario | VisualTest] = [*request.test_scenarios, *request.visual_tests]
            for test in tests:
                written = ascii(test.model_dump()).encode()
                tested.tests[test.name] = hashlib.sha256(written).hexdigest()[:16]
        return tested


def _conditions_of(request: RunRequest) -> Iterator[str]:
    for key in ("php_version", "wordpress_version", "upgrade_from", "enable_checks"):
        given = getattr(request, key) or []
        yield from (f"{key} {one}" for one in ([given] if isinstance(given, str) else given))
    yield from (f"site {key} {value}" for key, value in request.site.given.items())
    yield from (f"plugin {required.plugin_slug}" for required in request.required_plugins)
    yield from [f"database {request.database}"] * (request.database != "auto")
    # Their wording may be corrected.
    yield from (key for key in ("setup", "http_mocks") if getattr(request, key))
    # It may set any of those.
    yield from ["spec file"] * request.use_spec_file
