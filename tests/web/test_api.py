"""The API, MCP over HTTP, and the guard before them."""

import json
import re
import shutil

import httpx
import psutil
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client
from prometheus_client.parser import text_string_to_metric_families

from plugincompass import Settings
from plugincompass.web import builder_routes, operator_routes, runs_api
from tests.front_ends.support import HANGS, named, processes_during_hang, run_cli, survivors
from tests.stack.client import environment
from tests.support import BAD_UPDATE, EXAMPLE, custom, private_home
from tests.web.pages import browsing, unfold
from tests.web.server import serving

HEADER = "<?php\n/* Plugin Name: One */\n"
ROUTERS = [runs_api.router]
ROUTERS += [
    r for module in (builder_routes, operator_routes) for r in (module.router, module.pages)
]
ROUTES = [
    *(
        (method, re.sub(r"\{.*?\}", "1", route.path))
        for router in ROUTERS
        for route in router.routes
        for method in route.methods
    ),
    *(("GET", path) for path in ("/openapi.json", "/theme.css", "/static/app.js", "/absent")),
    *((method, "/mcp") for method in ("GET", "POST", "DELETE")),
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    shutil.copytree(EXAMPLE, folder / "shared/vendor-login")
    shutil.copytree(BAD_UPDATE, folder / "shared/update")
    (folder / "shared/link").symlink_to(EXAMPLE)
    settings = Settings(home=private_home(folder / "home"), plugin_root=folder / "shared")
    with serving(env := environment(settings), folder) as running:
        running.env, running.folder = env, folder
        yield running


def submit(server, plugin=None, **request):
    files = {"plugin": plugin} if plugin else None
    return server.client.post("/api/runs", files=files, data={"request": json.dumps(request)})


def events_of(server, submitted):
    text = server.client.get(f"{submitted.headers['location']}/events").text
    return [
        (kind, json.loads(data)) for kind, data in re.findall(r"event: (\w+)\s+data: (.*)", text)
    ]


def test_every_route_but_a_bare_healthz_needs_the_token(server):
    assert len(ROUTES) > 25
    for method, path in ROUTES:
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            reply = server.stranger.request(method, path, headers=headers, params={"token": "é"})
            if path == "/healthz":
                assert list(reply.json()) == ["ok"]
            else:
                assert reply.status_code == 401, (method, path)
    assert "checks" in server.client.get("/healthz").json()
    assert "/api/runs" in server.client.get("/openapi.json").json()["paths"]


def test_the_cookie_only_reads(server):
    with httpx.Client(base_url=server.url) as browser:
        browser.get(server.link)
        assert server.token not in str(browser.cookies)
        for method, path in ROUTES:
            assert (browser.request(method, path).status_code == 401) == (method != "GET"), path


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.example"}, 421),
        ({"Host": "[bad"}, 421),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_sites_are_refused_even_with_the_token(server, headers, status):
    assert server.client.get("/api/runs", headers=headers).status_code == status


def test_bodies_are_bounded_with_or_without_a_length(server):
    megabytes = [b" " * 2**20] * 5
    for content in (b"".join(megabytes), iter(megabytes)):
        assert server.client.post("/api/projects", content=content).status_code == 413


def test_a_zip_is_tested_streamed_listed_and_counted(server, make_plugin):
    code = "add_shortcode( 'a', fn() => '' ); add_action( 'wp', fn() => get_home_path() );"
    plugin = make_plugin(code, slug="uploaded")
    with open(shutil.make_archive(plugin, "zip", plugin), "rb") as archive:  # noqa: PTH123
        submitted = submit(server, ("../uploaded.zip", archive))
    assert server.client.get(submitted.headers["location"]).json()["status"] == "running"
    *progress, (last, result) = events_of(server, submitted)
    assert {"phase", "step_finished"} <= {event["kind"] for _, event in progress}
    assert (last, result["status"], result["login_url"]) == ("result", "failed", None)
    assert [(fix["proven"], fix["applied"]) for fix in result["fixes"]] == [(True, False)]
    assert server.client.get(submitted.headers["location"]).json() == result

    run_cli(server.env, "test", make_plugin(slug="typed"), "--no-audit", cwd=server.folder)
    (typed,) = server.client.get("/api/runs?front_end=cli&status=passed&plugin=YPE").json()
    assert typed["plugin"] == "typed"
    families = text_string_to_metric_families(server.client.get("/metrics").text)
    figures = {
        (sample.name.removeprefix("plugincompass_"), *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }
    assert figures["verdicts_total", "shortcode", "failed"] == figures["fixes_total", "proven"] == 1
    assert figures["run_duration_seconds_count", "cli"] >= 2
    assert figures["queue_wait_seconds_count", "cli"] >= 2
    assert figures["queue_length",] == 0
    assert figures["host_disk_free_bytes",] > 0 and figures["host_memory_available_bytes",] > 0
    assert "shortcode, 1 of" in server.client.get("/health").text

    site = f"/api/sites/{result['site_id']}"
    links = {server.client.post(f"{site}/open").json()["login_url"] for _ in range(2)}
    assert len(links) == 2
    assert [server.client.delete(site).status_code for _ in range(2)] == [204, 404]


def test_a_plugins_output_stays_text(server):
    code = HEADER + "throw new Exception( '<script>alert(1)</script>' );"
    _, result = events_of(server, submit(server, ("one.php", code), audit=False))[-1]
    for path in ("/runs", f"/runs/{result['session_id']}"):
        page = server.client.get(path).text
        assert "&lt;script&gt;alert" in page and "<script>alert" not in page


@pytest.mark.parametrize(
    "fields",
    [
        {"plugin_path": str(EXAMPLE)},
        {"plugin_path": "../home"},
        {"plugin_path": "link"},
        {"required_plugins": [{"plugin_slug": "a", "source_url": str(EXAMPLE)}]},
        {"upgrade_from": str(EXAMPLE)},
        {"php_version": ["8.2", "/usr/bin/php"]},
        {"php_version": "latest"},
        {"wordpress_version": "7"},
    ],
)
def test_files_outside_the_shared_folder_cannot_be_named(server, fields):
    reply = submit(server, **{"plugin_path": "vendor-login", **fields})
    assert (reply.status_code, reply.json()["errors"][0]["code"]) == (422, "path_not_allowed")


@pytest.mark.parametrize("text", ["[", "[1]", '{"plugin_pth": "a"}'])
def test_a_bad_request_is_refused_at_once(server, text):
    reply = server.client.post("/api/runs", data={"request": text})
    assert (reply.status_code, reply.json()["status"]) == (422, "invalid")


async def test_a_run_can_be_stopped(server):
    submitted = submit(server, ("one.php", HEADER + HANGS), audit=False)
    family = await processes_during_hang(psutil.Process(server.process.pid))
    sleeping = named("sleep", family)
    assert server.client.delete(submitted.headers["location"]).status_code == 204
    assert await survivors(sleeping) == []
    assert events_of(server, submitted)[-1][1]["errors"][0]["code"] == "interrupted"


async def test_mcp_over_http_keeps_to_the_shared_folder(server):
    async with (
        create_mcp_http_client(server.headers) as http,
        Client(streamable_http_client(f"{server.url}/mcp", http_client=http)) as client,
    ):
        inside, outside = [
            await client.call_tool("test_plugin_external_wp", {"plugin_path": path, "audit": False})
            for path in ("vendor-login", str(EXAMPLE))
        ]
    assert inside.structured_content["status"] == "passed"
    assert outside.structured_content["errors"][0]["code"] == "path_not_allowed"


async def test_an_update_is_tested_through_the_api_and_mcp(server):
    request = {
        "plugin_path": "update/broken/top-strip",
        "upgrade_from": "update/previous/top-strip",
        "audit": False,
        "auto_fix": False,
    }
    _, from_api = events_of(server, submit(server, **request))[-1]
    async with (
        create_mcp_http_client(server.headers) as http,
        Client(streamable_http_client(f"{server.url}/mcp", http_client=http)) as client,
    ):
        from_mcp = await client.call_tool("test_plugin_external_wp", request)
    for result in (from_api, from_mcp.structured_content):
        assert (result["status"], result["errors"][0]["code"]) == ("failed", "php_fatal")


async def test_a_site_and_suggestions_are_asked_for_through_the_api_and_mcp(server):
    zone = custom("Zone", "wp option get timezone_string", equals="Asia/Tokyo")
    request = {"plugin_path": "vendor-login", "audit": False, "test_scenarios": [zone]}
    request |= {"site": {"timezone": "Asia/Tokyo"}}
    _, from_api = events_of(server, submit(server, **request))[-1]
    request |= {"audit": True, "suggest_scenarios": True}
    async with (
        create_mcp_http_client(server.headers) as http,
        Client(streamable_http_client(f"{server.url}/mcp", http_client=http)) as client,
    ):
        from_mcp = (await client.call_tool("test_plugin_external_wp", request)).structured_content
    assert (from_api["status"], from_mcp["status"]) == ("passed", "passed")
    assert "shortcode" in {one["type"] for one in from_mcp["suggested_scenarios"]}


async def test_a_changed_picture_reaches_the_agent_and_the_runs_page(server):
    for name, colour in (("old", "navy"), ("new", "white")):
        (folder := server.folder / "shared" / name / "sign").mkdir(parents=True)
        code = f"add_shortcode( 'sign', fn() => '<h2 style=\"color: {colour}\">Open</h2>' );"
        (folder / "sign.php").write_text(HEADER + code)
    request = {"plugin_path": "new/sign", "compare_with": "./old/sign", "audit": False}
    async with (
        create_mcp_http_client(server.headers) as http,
        Client(streamable_http_client(f"{server.url}/mcp", http_client=http)) as client,
    ):
        reply = await client.call_tool(
            "test_plugin_external_wp", request | {"enable_checks": ["shortcodes"]}
        )
    assert {change["kind"] for change in reply.structured_content["changes"]} == {"picture"}
    assert "image" in {block.type for block in reply.content}
    async with browsing() as page:
        run = reply.structured_content["session_id"]
        await page.goto(f"{server.url}/runs/{run}?token={server.token}")
        await unfold(page)
        for name in ("Before", "After", "Difference"):
            assert await page.get_by_alt_text(name).first.evaluate("i => i.decode().then(() => 1)")


def test_a_workspaces_links_lead_nowhere(server):
    project = server.client.post("/api/projects", json={"name": "Links"}).json()["id"]
    (server.folder / f"home/state/projects/{project}/workspace/out").symlink_to(EXAMPLE)
    for path in ("/projects/{}/files/out/vendor-login.php", "/api/projects/{}/zip?folder=out"):
        assert server.client.get(path.format(project)).status_code == 422
