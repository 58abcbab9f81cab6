"""From a plain WordPress to a first run, and back."""

import httpx
import pytest

from tests.ssh.plugins import hard_coding
from tests.ssh.support import (
    changed,
    clean_snapshot,
    cli,
    differences,
    doctor,
    left_behind,
    page,
    php,
)
from tests.stack import Stack
from tests.stack.client import settings_for
from tests.support import EXAMPLE, codes, custom, step

HARD_FLUSH = """
function add_door() { add_rewrite_rule( '^door/?$', 'index.php?feed=rss2', 'top' ); }
add_action( 'init', 'add_door' );
register_activation_hook( __FILE__, function () { add_door(); flush_rewrite_rules( true ); } );
"""


def own_post_is_served(stack):
    return "Host news" in httpx.get(f"{stack.url}/host-news/", timeout=60).raise_for_status().text


async def test_setup_twice_and_teardown(settings, run):
    with Stack() as stack:
        here = settings_for(stack, settings.home)
        plain, config = stack.snapshot(), (stack.path / "wp-config.php").read_bytes()

        early = await run(EXAMPLE, using=dict(here))
        assert (early.status, codes(early.errors)) == ("error", ["host_not_set_up"])
        assert "host setup" in early.errors[0].hint
        assert "host setup" in (await doctor(here))["checks"]["setup"]["remedy"]
        assert (await cli(here, "host", "setup", expect=None)).returncode != 0
        assert differences(plain, stack.snapshot()) == {}, "Nobody has said yes."

        done = await cli(here, "host", "setup", "--yes")
        assert "crontab" in done.stdout
        assert stack.wp("site", "list", "--field=url") == f"{stack.url}/"
        first = stack.snapshot()
        added = [stack.path / name for name in first["files"].keys() - plain["files"].keys()]
        assert any(file.is_file() and config in file.read_bytes() for file in added), "No copy."
        await cli(here, "host", "setup", "--yes")
        assert await left_behind(stack, here, first) == {}

        result = await run(EXAMPLE, using=dict(here))
        assert (result.errors, result.environment.isolation) == ([], "multisite")
        assert own_post_is_served(stack)

        await cli(here, "host", "teardown", "--yes")
        assert not (stack.path / "wp-content/plugincompass").exists()
        assert (stack.path / "wp-config.php").read_bytes() == config
        assert stack.snapshot()["tables"] == plain["tables"]
        assert stack.snapshot()["posts"] == plain["posts"]
        assert own_post_is_served(stack)
        assert codes((await run(EXAMPLE, using=dict(here))).errors) == ["host_not_set_up"]


@pytest.mark.server
async def test_nginx_without_rules_is_told_which_to_add(settings):
    with Stack(rewrite_rules=False) as stack:
        done = await cli(settings_for(stack, settings.home), "host", "setup", "--yes", expect=3)
        assert 'rewrite "^' in done.stdout + done.stderr
        assert own_post_is_served(stack)


async def test_a_single_site_host_need_not_become_a_network(settings, run):
    with Stack() as stack:
        here = changed(settings_for(stack, settings.home), multisite=False)
        await cli(here, "host", "setup", "--yes")
        assert "host_blogs" not in stack.snapshot()["tables"]
        result = await run(EXAMPLE, using=dict(here) | {"multisite": None})
        assert (result.errors, result.environment.isolation) == ([], "single")
        refused = await run(EXAMPLE, using=dict(here) | {"multisite": True})
        assert (refused.status, codes(refused.errors)) == ("error", ["not_a_network"])


async def test_apache_keeps_its_htaccess_and_its_wp_tables(settings, run, make_plugin):
    with Stack(web="apache", table_prefix="wp_") as stack:
        here = changed(settings_for(stack, settings.home), cleanup_delay=0)
        htaccess = stack.path / ".htaccess"
        await cli(here, "host", "setup", "--yes")
        assert "The owner's own line" in htaccess.read_text()
        # As on a shared host, where only the probe stands between a flush and this file.
        htaccess.chmod(0o666)
        before = await clean_snapshot(stack, here)

        door = page("door", "/door/", contains=["<rss"])
        # A network never writes the file, so the single site is the one at risk.
        single = dict(here) | {"multisite": False}
        assert (await run(make_plugin(HARD_FLUSH), door, using=single)).errors == []
        careless = await run(make_plugin(hard_coding("wp_")), using=dict(here))
        assert careless.status != "error", careless.errors
        assert await left_behind(stack, here, before) == {}
        assert own_post_is_served(stack)


async def test_a_secure_subdomain_network_leaks_no_plugins(settings, run, make_plugin, monkeypatch):
    loaded = php(
        'echo json_encode( array_map( "defined",'
        ' array( "HOST_NETWORK_PLUGIN", "HOST_MUST_USE_PLUGIN", "HOST_OBJECT_CACHE" ) ) );'
    )
    checks = [
        custom("loaded", loaded),
        page("home", "/", not_contains=["host-network-plugin", "host-must-use", "The host"]),
        page("loopback", "/?call", contains=["secure and answered 200"]),
    ]
    plugin = make_plugin("""
        add_action( 'init', function () {
            if ( isset( $_GET['call'] ) && is_ssl() ) {
                $reply = wp_remote_get( home_url( '/' ) );
                exit( 'secure and answered ' . wp_remote_retrieve_response_code( $reply ) );
            }
        } );
    """)
    with Stack(https=True, subdomains=True, extras=True) as stack:
        monkeypatch.setenv("SSL_CERT_FILE", str(stack.ca_file))
        assert stack.wp("eval", loaded.split("'")[1]) == "[true,true,true]"
        domain = f"{stack.domain}:{stack.web_port}"
        here = changed(settings_for(stack, settings.home), subsite_domain=domain, cleanup_delay=0)
        await cli(here, "host", "setup", "--yes")
        before = await clean_snapshot(stack, here)

        result = await run(plugin, *checks, using=dict(here))
        assert result.errors == []
        assert result.subsite_url == f"https://{result.site_id}.{domain}"
        assert step(result, "loaded").output == "[false,false,false]"
        assert await left_behind(stack, here, before) == {}
        assert stack.wp("option", "get", "blogname") == "The host"
        assert stack.wp("site", "list", "--field=url") == f"{stack.url}/"

        monkeypatch.delenv("SSL_CERT_FILE")
        assert (await run(plugin, using=dict(here))).status == "error"


async def test_the_base_url_replaces_the_one_wordpress_gives(ssh_host, ssh_settings, run):
    base_url = f"http://other.localhost:{ssh_host.web_port}"
    result = await run(EXAMPLE, using=dict(ssh_settings) | {"base_url": base_url})
    assert (result.errors, result.subsite_url) == ([], f"{base_url}/{result.site_id}")
