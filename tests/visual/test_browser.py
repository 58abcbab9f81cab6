"""Visual tests in real Chromium, and one in real Firefox."""

import asyncio
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from PIL import Image

from plugincompass.models.events import StepStarted
from plugincompass.run.entry import run_test
from tests.support import EXAMPLE, ROOT, codes, custom, line_of, only, step, with_short_limit

PLAYROOM = ROOT / "tests/fixtures/playroom"


def do(action, selector=None, value=None, **more):
    return {"action": action, "selector": selector, "value": value, **more}


def look(*actions, url="/?play", user=None, viewport=None, **assertions):
    return {
        "url": url,
        "actions": actions,
        "assertions": assertions,
        "user": user,
        "viewport": viewport,
    }


def named(tests):
    return [{"name": name, **test} for name, test in tests.items()]


PASSING = {
    "click": look(do("click", ".go"), text_contains=["clicked"], hidden=["#spinner", "#absent"]),
    "fill and press": look(
        do("fill", "[name=who]", "Zoë"), do("press", "[name=who]", "Enter"), text_contains=["hello Zoë"]
    ),
    "select": look(do("select", "select", "Green"), text_contains=["chose g"]),
    "check": look(do("check", "#agree"), text_contains=["agreed"]),
    "hover": look(do("hover", ".has-tip"), visible=[".tip", ".go"], no_console_errors=True),
    "wait": look(
        do("click", "#next"), do("wait", url="/?step=2"), do("wait", "h1"), do("wait", timeout=20)
    ),
    "goto": look(do("goto", url="/hello-world"), text_contains=["Hello world"], no_console_errors=True),
    "evaluate": look(do("evaluate", value="say('ran'); return 1"), text_contains=["ran"]),
    "screenshot": look(do("screenshot", name="../../same"), do("screenshot", "h1", name="same")),
    "mobile": look(viewport="mobile", hidden=[".wide"], text_contains=["a visitor"]),
    "size": look(viewport="700x500", user="editor", visible=[".wide"], text_contains=["test-editor"]),
    "admin": look(url="/wp-admin/admin.php?page=my-plugin", visible=[".wrap h1"], no_console_errors=True),
    "blocked host": look(url="/?play&outside=http://cdn.example/a.js", no_console_errors=True),
}  # fmt: skip
FAILING = {
    **{
        action: (look(do(action, "#absent", value)), f"`{action} #absent")
        for action, value in {"click": None, "hover": None, "check": None, "wait": None, "fill": "a",
                              "select": "a", "press": "a", "screenshot": None}.items()
    },
    "wait for a URL": (look(do("wait", url="/elsewhere")), "`wait /elsewhere`"),
    "goto": (look(do("goto", url="/nowhere-at-all")), "got 404"),
    "evaluate": (look(do("evaluate", value="nothing()")), "nothing is not defined"),
    "visible": (look(visible=[".tip"]), "got 1 hidden"),
    "hidden": (look(hidden=[".go"]), "got a visible match"),
    "text": (look(text_contains=["Hidden twin"]), "Expected the text"),
    "console": (look(url="/?play&console", no_console_errors=True), "Something is off"),
    "sent to login": (look(url="/wp-admin/", user="anonymous"), "login page"),
}  # fmt: skip


async def test_each_action_and_assertion_passes(run):
    scenario = {"name": "scenario", "type": "visual", "url": "/?play", "selector": "h1"}
    result = await run(PLAYROOM, scenario, test_mode="visual", visual_tests=named(PASSING))
    assert (result.errors, result.warnings) == ([], [])
    assert result.test_results.visual_tests.passed == len(PASSING) + 1
    shots = [Path(s.path) for s in result.test_results.visual_tests.screenshots if "same" in s.name]
    assert [shot.name for shot in shots] == ["same.png", "same-2.png"]
    assert shots[0].parent == Path(result.artifacts_path, "screenshots")
    assert Image.open(shots[0]).width == 1280


async def test_each_action_and_assertion_fails_with_a_screenshot_and_an_outline(run):
    tests = named({name: test for name, (test, _) in FAILING.items()})
    for test in tests:
        test["actions"] = [
            {"timeout": None if a["action"] == "goto" else 300, **a} for a in test["actions"]
        ]
    result = await with_short_limit(
        3000,
        lambda ms: run(
            PLAYROOM, test_mode="both", visual_tests=tests, using={"browser_timeout": ms}
        ),
    )
    told = {name: " ".join(step(result, name).failures) for name in FAILING}
    assert {name: text for name, text in told.items() if FAILING[name][1] not in text} == {}
    assert result.status == "failed"
    assert {s.test for s in result.test_results.visual_tests.screenshots if s.failure} == set(
        FAILING
    )
    assert 'button#go.go "Go"' in step(result, "click").output


async def test_faults_in_the_browser_are_placed_in_the_plugin(run):
    tests = {name: look(url=f"/?play&{name}") for name in ("throw", "inline", "asset")}
    tests["php"] = look(do("click", "#fetch"))
    result = await run(PLAYROOM, test_mode="visual", visual_tests=named(tests))
    assert [(f.step, f.code, f.file, f.line) for f in result.errors if f.file] == [
        ("throw", "js_exception", "play.js", line_of(PLAYROOM, "null.property", "play.js")),
        ("inline", "js_exception", "playroom.php", line_of(PLAYROOM, "missingInlineFunction")),
        ("asset", "asset_missing", "playroom.php", line_of(PLAYROOM, "absent.css")),
        ("php", "php_fatal", "playroom.php", line_of(PLAYROOM, "explode_now")),
    ]


async def test_a_dependencys_script_errors_are_not_the_plugins(run, make_plugin):
    noisy = make_plugin(
        """add_action( 'wp_enqueue_scripts',
            fn() => wp_enqueue_script( 'n', plugins_url( 'n.js', __FILE__ ) ) );
        add_action( 'wp_footer', fn() => print( '<script>alsoBroken()</script>' ) );""",
        "noisy",
        {"n.js": "broken();"},
    )
    result = await run(
        make_plugin(),
        test_mode="visual",
        visual_tests=[look(url="/", no_console_errors=True)],
        required_plugins=[{"plugin_slug": "noisy", "source_url": str(noisy)}],
    )
    assert (result.status, [f.source for f in result.warnings]) == (
        "passed",
        ["dependency", "core"],
    )


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
async def test_other_hosts_are_blocked_or_get_no_secret(run, outsider, browser, tmp_path):
    tests = [
        look(
            do("click", ".go"),
            url=f"/?play&outside={outsider.url}/bounce",
            text_contains=["clicked"],
        )
    ]
    using = {"visual_browser": browser, "screenshot_path": tmp_path}
    blocked = await run(PLAYROOM, test_mode="visual", visual_tests=tests, using=using)
    assert (blocked.errors, outsider.seen) == ([], [])
    assert Path(blocked.test_results.visual_tests.screenshots[0].path).is_relative_to(tmp_path)
    await run(
        PLAYROOM, test_mode="visual", visual_tests=tests, allow_http=["127.0.0.1"], using=using
    )
    assert [path for path, _ in outsider.seen] == ["/bounce"]
    assert "plugincompass-" not in outsider.seen[0][1]


async def test_the_specifications_examples_pass_as_written(run_on_both):
    fill_in = (
        "document.querySelector('#user_login').value = 'admin'; "
        "document.querySelector('#user_pass').value = 'password'; "
        "document.querySelector('#wp-submit').click();"
    )
    admin = "/wp-admin/admin.php?page=my-plugin"
    tests = [
        look(
            do("goto", url="/custom-login"), do("screenshot", name="initial-load"), do("wait", "form"),
            url="/custom-login", no_console_errors=True,
            visible=["input[name='log']", "input[name='pwd']", ".submit-button"],
        ),
        look(
            do("evaluate", value=fill_in), do("wait", url=admin), do("screenshot", name="admin-page"),
            url=admin, visible=[".wrap h1", "form"], no_console_errors=True,
        ),
    ]  # fmt: skip
    result = await run_on_both(PLAYROOM, test_mode="visual", visual_tests=tests, trace=True)
    assert (result.errors, result.test_results.visual_tests.passed) == ([], 2)
    traces = result.test_results.visual_tests.traces
    assert len(set(traces)) == len(tests)
    for trace, test in zip(traces, tests, strict=True):
        with zipfile.ZipFile(trace) as archive:
            assert test["url"] in archive.read("trace.trace").decode()
    first = await run_on_both(
        EXAMPLE, *EXAMPLE_SCENARIOS, test_mode="both", visual_tests=[EXAMPLE_LOOK]
    )
    assert (first.errors, first.test_results.visual_tests.passed) == ([], 1)


EXAMPLE_SCENARIOS = [
    {
        "name": "Endpoint accessible",
        "type": "endpoint",
        "url": "/vendor-login",
        "assertions": {"status_code": 200, "contains": ["<form", "login"]},
    },
    custom(
        "Rewrite rule exists", "wp rewrite list --match=/vendor-login", contains=["vendor-login"]
    ),
]
EXAMPLE_LOOK = look(
    do("goto", url="/vendor-login"),
    do("screenshot", name="login-page"),
    url="/vendor-login",
    visible=["input[name='log']", "input[type='submit']"],
)


@pytest.mark.alone
async def test_twenty_runs_at_once_have_no_false_failure(run):
    runs = (
        run(EXAMPLE, *EXAMPLE_SCENARIOS, test_mode="both", visual_tests=[EXAMPLE_LOOK])
        for _ in range(20)
    )
    assert [result.errors for result in await asyncio.gather(*runs)] == [[]] * 20


@pytest.mark.parametrize(
    ("test", "using", "status", "code"),
    [
        (look(url="file:///etc/passwd"), {}, "invalid", "invalid_request"),
        (look(do("click")), {}, "invalid", "invalid_request"),
        (look(hidden=["p["]), {}, "invalid", "invalid_action"),
        (look(), {"enable_visual": False}, "invalid", "visual_disabled"),
        (look(), {"browser_path": Path("/no/browser")}, "error", "browser_missing"),
    ],
)
async def test_what_cannot_run_is_not_the_plugins_fault(run, test, using, status, code):
    result = await run(PLAYROOM, test_mode="visual", visual_tests=[test], using=using)
    assert (result.status, codes(result.errors)) == (status, [code])
    assert code != "browser_missing" or "playwright install" in only(result.errors, code).hint


@pytest.mark.parametrize("victim", ["chromium", "NetworkService", "run-driver"])
@pytest.mark.server
async def test_a_crashed_browser_is_replaced(settings, victim):
    killed = []

    def kill_once():
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if victim in " ".join(process.cmdline()):
                    process.kill()
                    killed.append(process)

    def listen(event):
        if isinstance(event, StepStarted) and event.name == "Visual test" and not killed:
            asyncio.get_running_loop().call_later(0.5, kill_once)

    tests = [look(do("wait", timeout=1500), do("goto", url="/?play"), visible=["h1"])]
    request = {
        "plugin_path": PLAYROOM,
        "test_mode": "visual",
        "visual_tests": tests,
        "audit": False,
    }
    result = await run_test(request, settings=settings, on_event=listen)
    assert (bool(killed), result.errors) == (True, [])


async def test_a_link_that_opens_a_tab_does_not_end_the_test(run, make_plugin, capfd):
    link = '<a id="more" target="_blank" href="/">More</a>'
    plugin = make_plugin(f"add_action( 'wp_body_open', fn() => print( '{link}' ) );")
    test = look(do("click", "#more"), do("wait", timeout=500), url="/", visible=["#more"])
    result = await run(plugin, test_mode="visual", visual_tests=named({"tab": test}))
    assert (result.status, result.errors) == ("passed", [])
    assert "Traceback" not in capfd.readouterr().err
