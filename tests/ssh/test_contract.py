"""What every kind of host promises, in both isolation modes."""

import asyncio
import json
import re
from datetime import UTC, datetime, timedelta

import httpx

from plugincompass import run_test
from plugincompass.hosts.choice import choose_host
from plugincompass.models.events import Queued
from plugincompass.run.login_links import LoginLinkServer
from tests.ssh.gate import Gate
from tests.ssh.plugins import LOOK, marking, own_marks
from tests.ssh.support import PATIENCE, changed, cli, eventually, kept_ids, php, process
from tests.support import codes, custom, step

REFUSED = [
    "wp db reset --yes",
    "wp db drop --yes",
    "wp site delete 1 --yes",
    "wp core update",
    "wp config set WP_DEBUG false --raw",
    "wp maintenance-mode activate",
    "wp option get home --url=other.example.test",
]


async def test_runs_of_one_slug_see_only_themselves(run_anywhere, anywhere, make_plugin):
    names = ["ann", "bob"]
    runs = [run_anywhere(make_plugin(marking(name)), *LOOK) for name in names]
    for name, result in zip(names, await asyncio.gather(*runs), strict=True):
        assert result.errors == []
        assert result.environment.host == ("ssh" if anywhere.host else "embedded")
        assert result.environment.isolation == ("multisite" if anywhere.multisite else "single")
        seen = json.loads(step(result, "marks").output)
        del seen["span"]
        assert seen == own_marks(name, anywhere.multisite)
        assert step(result, "log").output == f"notice from {name}"


async def test_network_activation_stays_on_its_site(run_anywhere, anywhere, make_plugin):
    status = custom("status", "wp plugin get sample --field=status")
    by_header = await run_anywhere(make_plugin(headers={"Network": "true"}), status)
    flag = " --network" if anywhere.multisite else ""
    activate = custom("activate", f"wp plugin activate sample{flag}")
    by_command = await run_anywhere(make_plugin(), activate, status)
    for result in (by_header, by_command):
        assert result.errors == []
        assert step(result, "status").output == ("active-network" if flag else "active")
    active = php('echo json_encode( get_site_option( "active_sitewide_plugins", array() ) );')
    neighbour = await run_anywhere(make_plugin(slug="neighbour"), custom("active", active))
    assert step(neighbour, "active").output == "[]"


async def test_commands_that_would_hit_everyone_are_refused(run_anywhere, make_plugin):
    own = custom("own", "wp option get home --url={site_url}")
    result = await run_anywhere(make_plugin(), *(custom(line, line) for line in REFUSED), own)
    assert (result.status, set(codes(result.errors))) == ("invalid", {"command_refused"})
    assert sum(error.count for error in result.errors) == len(REFUSED)
    assert step(result, "own").output == result.subsite_url


async def test_only_the_login_link_opens_a_kept_site(run_anywhere, anywhere, make_plugin):
    result = await run_anywhere(make_plugin(), setup=["wp option update blogname Kept"])
    async with (
        LoginLinkServer(anywhere) as login_links,
        httpx.AsyncClient(follow_redirects=True, timeout=PATIENCE) as owner,
        httpx.AsyncClient(follow_redirects=True, timeout=PATIENCE) as stranger,
    ):
        link = await login_links.login_url(result)
        dashboard = await owner.get(link)
        assert (dashboard.status_code, "Kept" in dashboard.text) == (200, True)
        site, _, rest = str(dashboard.url).partition("/wp-admin/")
        assert rest == ""
        for path in ("/", "/wp-login.php", "/wp-admin/", "/wp-json/", "/?plugincompass_login=1"):
            assert (await stranger.get(site + path)).status_code == 403, path
        assert (await stranger.get(link)).status_code in (403, 410)


async def test_kept_sites_are_listed_opened_and_deleted(run_anywhere, anywhere, make_plugin):
    result = await run_anywhere(make_plugin(), using={"auto_cleanup": False})
    assert (result.status, result.cleanup_scheduled) == ("passed", None)
    listed = json.loads((await cli(anywhere, "sites", "list", "--json")).stdout)
    (site,) = [site for site in listed if site["id"] == result.site_id]
    assert (site["plugin"], site["running"]) == ("sample", False)

    async with process(anywhere, "sites", "open", result.site_id) as opener:
        line = await asyncio.wait_for(opener.stdout.readline(), PATIENCE)
        async with httpx.AsyncClient(follow_redirects=True, timeout=PATIENCE) as browser:
            dashboard = await browser.get(re.search(r"http\S+", line.decode())[0])
        assert (dashboard.status_code, dashboard.url.path.endswith("/wp-admin/")) == (200, True)

    await cli(anywhere, "sites", "delete", result.site_id)
    assert result.site_id not in await kept_ids(anywhere)


async def test_expired_sites_go_and_the_others_stay(run_anywhere, anywhere, make_plugin):
    began = datetime.now(UTC)
    by_next_run = await run_anywhere(make_plugin(), using={"cleanup_delay": 0.5})
    await asyncio.sleep(1.5)
    kept = await run_anywhere(make_plugin(), using={"cleanup_delay": 7200})
    assert began <= kept.cleanup_scheduled - timedelta(hours=2) <= datetime.now(UTC)

    async def reaped():
        return by_next_run.site_id not in await kept_ids(anywhere)

    await eventually(reaped)
    by_cleanup = await run_anywhere(make_plugin(), using={"cleanup_delay": 0.5})
    await asyncio.sleep(1.5)
    await cli(anywhere, "cleanup")
    assert await kept_ids(anywhere) & {kept.site_id, by_cleanup.site_id} == {kept.site_id}


async def test_lanes_are_first_come_first_served(anywhere, make_plugin):
    one_lane = changed(anywhere, max_concurrent=1, step_timeout=PATIENCE)
    places, served = asyncio.Queue(), []

    def start(name, *scenarios, settings=one_lane):
        def on_event(event):
            if isinstance(event, Queued):
                places.put_nowait((name, event.place))
            elif getattr(event, "phase", None) == "site":
                served.append(name)

        request = {**gate.request, "plugin_path": make_plugin(), "test_scenarios": list(scenarios)}
        return asyncio.create_task(run_test(request, settings=settings, on_event=on_event))

    async with Gate() as gate:
        runs = [start("first", gate.scenario)]
        await gate.arrival()
        for place, name in enumerate(["second", "third"], 1):
            runs.append(start(name))
            while await asyncio.wait_for(places.get(), PATIENCE) != (name, place):
                pass
        impatient = await start("impatient", settings=changed(one_lane, queue_timeout=0.3))
        assert (impatient.status, codes(impatient.errors)) == ("error", ["queue_timeout"])
        # An SSH host starts the wait while the client is still greeting it.
        assert impatient.timings.get("connect", 0) + impatient.timings["queue"] >= 300
        assert served == ["first"]
    assert [result.errors for result in await asyncio.gather(*runs)] == [[], [], []]
    assert served == ["first", "second", "third"]


async def test_a_killed_client_frees_its_lane(run_anywhere, anywhere, make_plugin):
    one_lane = changed(anywhere, max_concurrent=1, step_timeout=10 * PATIENCE)
    host = choose_host(anywhere)
    async with Gate() as gate:
        spec = json.dumps({**gate.request, "test_scenarios": [gate.scenario]})
        plugin = make_plugin(slug="doomed", files={"spec.yml": spec})
        arguments = ("test", plugin, "--spec", plugin / "spec.yml", "--json")
        async with process(one_lane, *arguments):
            command = await gate.arrival()
            await host.cleanup()
            (site,) = [site for site in await host.list_sites() if site.running]
            assert site.plugin == "doomed"
            async with process(one_lane, *arguments) as waiting:
                await asyncio.wait_for(waiting.stderr.readuntil(b"in the queue"), PATIENCE)
        # The command that it had started dies with it.
        assert await asyncio.wait_for(command.read(), PATIENCE) == b""
    result = await run_anywhere(make_plugin(), using={"max_concurrent": 1, "queue_timeout": 60})
    assert result.errors == []
