"""The choice of PHP, WordPress and database."""

import shutil

import httpx
import psutil
import pytest

from plugincompass.hosts.choice import choose_host
from plugincompass.hosts.embedded import runtime
from plugincompass.hosts.embedded.mysql import mysql_unavailable
from plugincompass.plugins.spec_file import read_spec
from plugincompass.reports.agent_text import render_agent_text
from tests.support import DEBIAN_WORDPRESS, EXAMPLE, codes, line_of, only

OLD_WORDPRESS = DEBIAN_WORDPRESS / "usr/share/wordpress"
SCENARIOS = read_spec(EXAMPLE / "plugincompass.yml")["test_scenarios"]
USES_MYSQL = """add_action( 'wp', fn() => '2' === $GLOBALS['wpdb']->get_var(
    "SELECT FIND_IN_SET('b', 'a,b')" ) || wp_die( 'wrong' ) );"""


async def test_a_matrix_shows_what_fails_on_the_older_php(run, make_plugin):
    plugin = make_plugin("$size = match ( true ) { default => 1 };")
    result = await run(plugin, php_version=["7.4", shutil.which("php")])
    assert [(r.environment.php[0], r.status) for r in result.runs] == [
        ("7", "failed"),
        ("8", "passed"),
    ]
    fault = only(result.errors, "php_parse_error")
    assert (result.status, fault.line) == ("failed", line_of(plugin, "match"))
    assert fault.step.startswith("PHP 7.4")
    assert all(run.environment.php in render_agent_text(result) for run in result.runs)


async def test_the_example_passes_on_an_older_wordpress_from_each_source(run, directory, tmp_path):
    copy = shutil.copytree(OLD_WORDPRESS, tmp_path / "wordpress", ignore_dangling_symlinks=True,
                           ignore=shutil.ignore_patterns("js", "images", "ID3"))  # fmt: skip
    archive = shutil.make_archive(tmp_path / "old", "zip", copy.parent, copy.name)
    directory.add_wordpress("6.1.99", (tmp_path / "old.zip").read_bytes())
    sources = [str(OLD_WORDPRESS), archive, "latest"]
    result = await run(EXAMPLE, *SCENARIOS, wordpress_version=sources, using=directory.settings)
    assert result.errors == []
    assert [r.environment.wordpress[:2] for r in result.runs] == ["6."] * 3


@pytest.mark.parametrize(
    ("asked", "code"),
    [
        ({"php_version": "5.6"}, "version_unavailable"),
        ({"php_version": "/no/php"}, "version_unavailable"),
        ({"wordpress_version": "/no/wordpress"}, "not_wordpress"),
        ({"wordpress_version": "6.0.77"}, "unknown_wordpress_version"),
    ],
)
async def test_a_version_that_does_not_exist_is_a_bad_request(run, directory, asked, code):
    directory.add_wordpress("6.9", b"")
    result = await run(EXAMPLE, **asked, using=directory.settings)
    assert (result.status, codes(result.errors)) == ("invalid", [code])


async def test_auto_turns_to_mysql_and_leaves_no_server(run, make_plugin, settings):
    before = set(psutil.Process().children(recursive=True))
    result = await run(make_plugin(USES_MYSQL))
    assert (result.status, codes(result.warnings)) == ("passed", ["used_mysql"])
    assert result.environment.database.startswith("MariaDB")
    async with choose_host(settings).visit(result.site_id) as link, httpx.AsyncClient() as browser:
        assert "Dashboard" in (await browser.get(link, follow_redirects=True)).text
    assert set(psutil.Process().children(recursive=True)) <= before


async def test_auto_without_a_server_is_an_error_with_the_remedy(run, make_plugin, monkeypatch):
    def absent():
        raise mysql_unavailable("None here.")

    monkeypatch.setattr(runtime, "find_mysql", absent)
    result = await run(make_plugin(USES_MYSQL))
    assert result.status == "error"
    assert "mariadb-server" in only(result.errors, "sqlite_gap").hint


async def test_a_table_that_only_sqlite_accepts_fails_under_mysql(run, make_plugin):
    plugin = make_plugin("""register_activation_hook( __FILE__, fn() =>
        $GLOBALS['wpdb']->query( 'CREATE TABLE wp_keyless ( id int AUTO_INCREMENT )' ) );""")
    lenient, strict = await run(plugin, strict=True), await run(plugin, database="mysql")
    assert (lenient.status, codes(lenient.warnings)) == ("passed", ["mysql_untested"])
    assert only(strict.errors, "sql_error").line == line_of(plugin, "CREATE")


async def test_an_ssh_host_says_which_versions_it_has(run, ssh_settings):
    own = (await run(EXAMPLE, using=dict(ssh_settings))).environment
    assert (await run(EXAMPLE, php_version=own.php[:3], using=dict(ssh_settings))).ok
    for asked in ({"php_version": "7.4"}, {"wordpress_version": "6.1"}, {"database": "sqlite"}):
        result = await run(EXAMPLE, **asked, using=dict(ssh_settings))
        assert (result.status, codes(result.errors)) == ("invalid", ["version_unavailable"])
