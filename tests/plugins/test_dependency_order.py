"""Requires Plugins headers, and entries that contradict each other."""

import pytest

from plugincompass.plugins.bundle import Bundle
from plugincompass.plugins.versions import unmet_requirements
from tests.plugins.support import chosen, refusal


@pytest.fixture
def publish(directory):
    def publish(**needs):
        for slug, header in needs.items():
            directory.add_plugin(slug, "1.0", headers={"Requires Plugins": header})

    return publish


async def test_a_shared_dependency_comes_once_and_an_entry_beats_a_header(
    resolve, publish, directory
):
    publish(top="right, left", left="base", right="base", base="")
    directory.add_plugin("base", "2.0")
    resolution = await resolve("top", "base@1.0", needs="left, Not A Slug, sample")
    assert chosen(resolution) == ["base 1.0", "left 1.0", "right 1.0", "top 1.0"]


async def test_a_cycle_is_spelt_out(resolve, publish):
    publish(a="b", b="a", c="sample")
    assert "a -> b -> a" in await refusal(resolve("a"), "dependency", "dependency_cycle")
    said = await refusal(resolve(needs="c"), "dependency", "dependency_cycle")
    assert "sample -> c -> sample" in said


async def test_an_add_on_of_the_tested_plugin_must_stay_inactive(resolve, publish):
    publish(shop="sample")
    await refusal(resolve("shop"), "request", "dependency_cycle")
    (add_on,) = (await resolve({"activate": False})).dependencies
    assert (add_on.slug, add_on.activate) == ("shop", False)


async def test_a_header_needs_its_plugin_active_where_wordpress_reads_it(resolve, publish):
    publish(shop="")
    await refusal(resolve({"activate": False}, needs="shop"), "request", "dependency_inactive")
    assert chosen(await resolve({"activate": False}, needs="shop", wordpress="6.4")) == ["shop 1.0"]


@pytest.mark.parametrize(
    ("entry", "code"),
    [
        ("first", "invalid_dependency"),
        ("sample", "invalid_dependency"),
        ({"source": "url"}, "invalid_dependency"),
        ({"source": "url", "source_url": "shop.zip"}, "invalid_dependency"),
        ({"source": "local", "source_url": "http://127.0.0.1/a.zip"}, "invalid_dependency"),
        ("shop@^8.0", "invalid_version_range"),
        ("shop@8.x", "invalid_version_range"),
        ("shop@>=", "invalid_version_range"),
    ],
)
async def test_a_bad_entry_is_refused_before_any_request(resolve, directory, entry, code):
    await refusal(resolve("first", entry), "request", code)
    assert directory.requests == []


def test_a_header_that_is_no_version_is_met_as_in_php():
    plugin = Bundle("a", "a.php", {"Requires PHP": "8.2.0 . or later"}, {})
    assert unmet_requirements(plugin, php="8.2.0", wordpress="6.8") == []


@pytest.mark.parametrize(
    ("needed", "wordpress", "is_met"),
    [("6.4.0", "6.4", True), ("6.4", "6.4-RC1", True), ("6.10", "6.9.1", False)],
)
def test_wordpress_is_compared_as_it_compares_itself(needed, wordpress, is_met):
    plugin = Bundle("a", "a.php", {"Requires at least": needed}, {})
    unmet = unmet_requirements(plugin, php="8.2.0", wordpress=wordpress)
    assert unmet == ([] if is_met else [("Requires at least", needed, wordpress)])
