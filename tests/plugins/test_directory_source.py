"""Choosing, downloading and caching what wordpress.org offers."""

import asyncio
import gc
import secrets
import sys

import pytest

from plugincompass.plugins.directory_source import MOST_RELEASES_TRIED
from plugincompass.plugins.wordpress_release import fetch_wordpress
from tests.directory import plugin_zip
from tests.plugins.support import chosen, refusal
from tests.support import codes

RESOLVE_SHOP = """
import asyncio, sys
from plugincompass.models.settings import Settings
from plugincompass.plugins.directory_source import DirectoryPlugin
settings = Settings(home=sys.argv[1], directory_url=sys.argv[2])
shop = DirectoryPlugin("shop", None, None, "8.2.0", "6.8", settings, lambda _: None)
print(asyncio.run(shop.get())[0].load().version)
"""


@pytest.mark.parametrize(
    ("wanted", "version"),
    [
        ("", "2.0"),
        ("<2.0", "1.10"),
        (">=1.0,!=2.0,!=1.10", "1.9"),
        ("2.0-beta1", "2.0-beta1"),
        ("3.0", "3.0"),
        ("trunk", "3.0"),
    ],
)
async def test_betas_trunk_and_unreleased_tags_come_only_by_name(
    resolve, directory, wanted, version
):
    for release in ("1.9", "1.10", "2.0-beta1", "2.0"):
        directory.add_plugin("shop", release)
    directory.add_plugin("shop", "3.0", is_current=False)
    assert chosen(await resolve(f"shop@{wanted}")) == [f"shop {version}"]


async def test_a_plugin_without_tags_is_released_from_trunk(resolve, directory):
    directory.add_plugin("shop", "1.0")
    directory.listings["shop"] |= {
        "versions": [],
        "download_link": f"{directory.url}/plugin/shop.zip",
    }
    assert chosen(await resolve("shop")) == ["shop 1.0"]


async def test_older_releases_are_judged_by_their_headers_once(resolve, directory):
    directory.add_plugin("shop", "1.0")
    directory.add_plugin("shop", "2.0", headers={"Requires at least": "7.0"})
    directory.add_plugin("shop", "3.0", headers={"Requires PHP": "8.3"})
    for _ in range(2):
        assert chosen(await resolve("shop")) == ["shop 1.0"]
    assert directory.downloads == ["shop.2.0.zip", "shop.1.0.zip"]
    assert chosen(await resolve("shop", php="8.3.0")) == ["shop 3.0"]


async def test_the_search_for_an_older_release_is_bounded(resolve, directory):
    for minor in range(20):
        directory.add_plugin("shop", f"1.{minor}", headers={"Requires PHP": "9"})
    said = await refusal(resolve("shop"), "dependency", "dependency_requirement_unmet")
    assert "PHP 9 (the site has 8.2.0)" in said
    assert len(directory.downloads) < MOST_RELEASES_TRIED


async def test_a_second_run_makes_no_request_and_opens_no_zip(resolve, directory, monkeypatch):
    directory.add_plugin("shop", "1.0")
    events = []
    await resolve("shop", emit=events.append)
    assert (events[-1].what, events[-1].done) == ("shop 1.0", events[-1].total)
    directory.requests.clear()
    monkeypatch.delattr("plugincompass.plugins.dependency.read_plugin")
    assert chosen(await resolve("shop")) == ["shop 1.0"]
    monkeypatch.setattr("plugincompass.plugins.directory_api.FRESH_SECONDS", 0)
    assert chosen(await resolve("shop@1.0")) == ["shop 1.0"]
    assert directory.requests == []


async def test_a_new_release_is_noticed(resolve, directory, stale_answers):
    for version in ("1.0", "1.1"):
        directory.add_plugin("shop", version)
        assert chosen(await resolve("shop")) == [f"shop {version}"]


@pytest.mark.parametrize(
    "reply",
    [
        (429, {"Retry-After": "3600"}, b""),
        (502, {"Retry-After": "0"}, b""),
        (200, {}, b"<html>Log in to the network</html>"),
        (200, {}, b"null"),
    ],
)
async def test_a_bad_answer_falls_back_on_the_cache(resolve, directory, stale_answers, reply):
    directory.add_plugin("shop", "1.0")
    await resolve("shop")
    directory.answer = lambda _: reply
    offline = await resolve("shop")
    assert (chosen(offline), codes(offline.warnings)) == (["shop 1.0"], ["dependency_from_cache"])
    await refusal(resolve("shop@>1.0"), "dependency", "dependency_unavailable")


async def test_an_unknown_slug_is_the_mistake_of_whoever_named_it(resolve):
    await refusal(resolve("absent"), "request", "dependency_not_found")
    said = await refusal(resolve(needs="absent"), "dependency", "dependency_not_found")
    assert "header of sample" in said


async def test_a_damaged_download_is_not_kept(resolve, directory, cold):
    directory.add_plugin("shop", "1.0")
    whole = directory.files["/plugin/shop.1.0.zip"]
    directory.files["/plugin/shop.1.0.zip"] = whole[:-30]
    await refusal(resolve("shop"), "dependency", "dependency_download_failed")
    assert list(cold.cache_dir.rglob("*.zip")) == []
    directory.files["/plugin/shop.1.0.zip"] = whole
    assert chosen(await resolve("shop")) == ["shop 1.0"]


async def test_an_interrupted_download_leaves_nothing(resolve, directory, cold):
    directory.add_plugin("shop", "1.0", secrets.token_hex(500_000))
    task = asyncio.create_task(resolve("shop", emit=lambda _: task.cancel()))
    with pytest.raises(asyncio.CancelledError):
        await task
    assert list(cold.cache_dir.rglob("*.zip")) == []
    assert chosen(await resolve("shop")) == ["shop 1.0"]


async def test_twenty_processes_download_once(directory, cold):
    directory.add_plugin("shop", "1.0")
    argv = (sys.executable, "-c", RESOLVE_SHOP, cold.home, directory.url)
    processes = [
        await asyncio.create_subprocess_exec(*argv, stdout=asyncio.subprocess.PIPE)
        for _ in range(20)
    ]
    assert [(await process.communicate())[0] for process in processes] == [b"1.0\n"] * 20
    assert (len(directory.requests), directory.downloads) == (2, ["shop.1.0.zip"])


async def test_pruning_takes_the_least_recently_used(resolve, directory):
    for slug in "abc":
        directory.add_plugin(slug, "1.0", "x" * 400_000)
    for slug in "abacab":
        await resolve(slug, cache_limit=1)
        gc.collect()
    assert [name[0] for name in directory.downloads] == list("abcb")


async def test_pruning_spares_what_a_run_is_about_to_load(resolve, directory):
    for slug in "ab":
        directory.add_plugin(slug, "1.0")
    (waiting,) = (await resolve("a", cache_limit=0)).dependencies
    await resolve("b", cache_limit=0)
    assert waiting.load().basename == waiting.basename == "a/a.php"


async def test_wordpress_comes_by_release_or_latest_and_then_offline(
    directory, cold, stale_answers
):
    zips = {version: plugin_zip("wordpress", version) for version in ("6.4", "6.10")}
    for version, content in zips.items():
        directory.add_wordpress(version, content)
    for directory.is_down in (False, True):
        for asked, real in (("6.4.0", "6.4"), ("latest", "6.10")):
            version, path = await fetch_wordpress(asked, cold, print)
            assert (version, path.read_bytes()) == (real, zips[real])
    await refusal(fetch_wordpress("6.5", cold, print), "host", "wordpress_unavailable")
    assert len(directory.downloads) == 2


async def test_wordpress_must_match_its_checksum(directory, cold):
    directory.add_wordpress("6.4", plugin_zip("wordpress", "6.4"))
    directory.files["/release/wordpress-6.4.zip"] = plugin_zip("wordpress", "other")
    said = await refusal(fetch_wordpress("6.4", cold, print), "host", "wordpress_download_failed")
    assert "checksum" in said
