import pytest

from plugincompass.models.problems import InvalidRequest
from plugincompass.models.request import MAX_SCENARIOS, MAX_SPEC_BYTES, parse_request

PAGE = {"name": "Page", "type": "endpoint", "url": "/page"}
COMMAND = {
    "name": "Command",
    "type": "custom",
    "wp_cli_command": "wp plugin activate {plugin_slug}",
}

SCENARIOS = [
    COMMAND | {"assertions": {"wp_cli_success": True, "not_contains": ["Warning"]}},
    COMMAND | {"assertions": {"wp_cli_success": True, "contains": ["page"]}},
    COMMAND | {"wp_cli_command": "tail /var/log/wp-errors.log | grep -i 'x' || echo 'None'"},
    PAGE | {"assertions": {"status_code": 200, "contains": ["<form"], "not_contains": ["Fatal"]}},
    PAGE | {"wp_cli_command": "wp eval 'echo 1;'", "assertions": {"status_code": 200}},
    PAGE | {"type": "admin_page", "selector": "h1", "expected_text": "Settings"},
    PAGE | {"type": "ajax", "url": "/wp-admin/admin-ajax.php?action=save"},
    PAGE | {"type": "visual", "selector": "form"},
    {"name": "Tag", "type": "shortcode", "selector": "[tag]"},
    {"name": "Hook", "type": "hook", "selector": "init"},
]
VISUAL_TEST = {
    "name": "Cart",
    "url": "/shop",
    "actions": [
        {"action": "goto", "url": "/shop"},
        {"action": "click", "selector": "[data-id='1']"},
        {"action": "fill", "selector": "input", "value": "2"},
        {"action": "evaluate", "value": "document.forms[0].submit();"},
        {"action": "wait", "selector": "form"},
        {"action": "wait", "timeout": 2000},
        {"action": "wait", "url": "/wp-admin/admin.php?page=cart"},
        {"action": "screenshot", "name": "cart"},
    ],
    "assertions": {
        "visible": [".count"],
        "hidden": [".empty"],
        "text_contains": ["2 items"],
        "no_console_errors": True,
    },
}
REQUIRED = [
    {"plugin_slug": "shop", "activate": True},
    {"plugin_slug": "fields", "version": ">=8.0", "source": "wordpress.org"},
    {"plugin_slug": "paid", "source": "url", "source_url": "https://example.com/paid.zip"},
    {"plugin_slug": "mine", "source": "local", "source_url": "../mine"},
]


def parse(**keys):
    return parse_request({"plugin_path": "./plugin", **keys})


@pytest.mark.parametrize(
    "keys",
    [
        *({"test_scenarios": [scenario]} for scenario in SCENARIOS),
        {"test_mode": "both", "required_plugins": [], "visual_tests": [VISUAL_TEST]},
        {"required_plugins": REQUIRED},
        {"plugin_slug": "my-plugin", "timeout": 60, "auto_fix": False, "max_fix_attempts": 1},
    ],
)
def test_each_documented_shape_is_kept_as_given(keys):
    assert parse(**keys).model_dump(exclude_unset=True) == {"plugin_path": "./plugin", **keys}


def test_defaults_also_stand_in_for_null():
    request = parse(test_mode=None, timeout=None)
    assert (request.test_mode, request.timeout) == ("cli", 300)
    assert (request.auto_fix, request.max_fix_attempts) == (True, 3)


@pytest.mark.parametrize(
    ("keys", "nearest"),
    [
        ({"scenarios": []}, "test_scenarios"),
        ({"test_scenarios": [PAGE | {"assertion": {}}]}, "assertions"),
        ({"test_scenarios": [PAGE | {"assertions": {"contain": ["x"]}}]}, "contains"),
        ({"visual_tests": [{"assertions": {"visibel": ["x"]}}]}, "visible"),
    ],
)
def test_a_mistyped_key_is_refused_with_the_nearest(keys, nearest):
    with pytest.raises(InvalidRequest, match=f"did you mean '{nearest}'"):
        parse(**keys)


@pytest.mark.parametrize(
    ("scenario", "cause"),
    [
        ({"name": "x", "type": "endpoint"}, "needs 'url'"),
        ({"name": "x", "type": "custom"}, "needs 'wp_cli_command'"),
        ({"name": "x", "type": "ajax"}, "needs 'action'"),
        (PAGE | {"url": "https://example.com/"}, "path on the test site"),
        (PAGE | {"hook": "init"}, "no effect"),
        (PAGE | {"assertions": {"contains": [""]}}, r"contains\[0\]"),
        (PAGE | {"assertions": {"wp_cli_success": True}}, "needs a 'wp_cli_command'"),
        (COMMAND | {"assertions": {"status_code": 200}}, "needs a 'url'"),
    ],
)
def test_a_scenario_that_could_not_run_or_fail_is_refused(scenario, cause):
    with pytest.raises(InvalidRequest, match=cause):
        parse(test_scenarios=[scenario])


def test_the_scenario_limit():
    assert len(parse(test_scenarios=[PAGE] * MAX_SCENARIOS).test_scenarios) == 500
    with pytest.raises(InvalidRequest, match="limit of 500"):
        parse(test_scenarios=[PAGE] * (MAX_SCENARIOS + 1))


def test_the_size_limit():
    with pytest.raises(InvalidRequest, match="limit of 2 MB"):
        parse(test_scenarios=[PAGE | {"expected_text": "x" * MAX_SPEC_BYTES}])
