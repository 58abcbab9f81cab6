"""Runs on one host neither collide in its database nor leave anything there."""

import asyncio
import re

import pytest

from plugincompass.hosts.choice import choose_host
from tests.ssh.support import changed, cli, eventually, kept_ids, page
from tests.stack import Stack
from tests.stack.client import settings_for
from tests.stack.mariadb import dump

# Each @ is the plugin's name, so that a plugin and its dependency can both use this.
MAKES_EVERYTHING = """
register_activation_hook( __FILE__, function () {
    global $wpdb;
    $kinds = "{$wpdb->prefix}@_kinds";
    foreach ( array(
        "CREATE TABLE $kinds (id INT PRIMARY KEY)",
        "CREATE TABLE @_items (kind INT, CONSTRAINT @_positive CHECK (kind > 0),
            CONSTRAINT @_fk FOREIGN KEY (kind) REFERENCES $kinds (id) ON DELETE CASCADE)",
        "ALTER TABLE @_items DROP FOREIGN KEY @_fk",
        "ALTER TABLE @_items DROP INDEX @_fk",
        "ALTER TABLE @_items ADD CONSTRAINT @_fk FOREIGN KEY (kind) REFERENCES $kinds (id) ON DELETE CASCADE",
        "CREATE TABLE @_history (id INT) WITH SYSTEM VERSIONING",
        "CREATE SEQUENCE @_numbers",
        "CREATE FUNCTION @_twice(n INT) RETURNS INT DETERMINISTIC RETURN 2 * n",
        "CREATE VIEW @_view AS SELECT @_twice(kind) AS doubled FROM @_items",
        "CREATE TRIGGER @_adds AFTER INSERT ON $kinds FOR EACH ROW INSERT INTO @_items VALUES (NEW.id)",
        "CREATE PROCEDURE @_add(n INT) BEGIN INSERT INTO $kinds VALUES (n);
            UPDATE host_options SET option_value = n WHERE option_name = 'blogdescription'; END",
        "CREATE EVENT @_daily ON SCHEDULE EVERY 1 DAY DO DELETE FROM @_items",
    ) as $statement ) {
        $wpdb->query( $statement );
    }
} );
add_action( 'template_redirect', function () {
    global $wpdb;
    if ( isset( $_GET['@'] ) ) {
        $lock = $wpdb->get_var( "SELECT GET_LOCK('@', 0)" );
        $wpdb->query( 'CALL @_add(1)' );
        $wpdb->query( 'CALL @_add(21)' );
        $wpdb->query( "DELETE FROM {$wpdb->prefix}@_kinds WHERE id = 1" );
        exit( implode( ' ', array(
            $lock,
            $wpdb->get_var( "SELECT NEXTVAL(@_numbers) + COUNT(*) FROM @_history" ),
            $wpdb->get_var( 'SELECT SUM(doubled) FROM @_view' ),
            $wpdb->get_var( "SELECT COUNT(*) FROM information_schema.TABLE_CONSTRAINTS
                WHERE CONSTRAINT_NAME = '@_fk'" ),
            $wpdb->get_var( "SELECT COUNT(*) FROM information_schema.EVENTS WHERE EVENT_NAME = '@_daily'" ),
        ) ) );
    }
} );
"""
# Another connection holds the lock of that name, as another run's might.
HOLDS_THE_LOCK = """
$GLOBALS['other'] = isset( $_GET['shop'] ) ? new wpdb( DB_USER, DB_PASSWORD, DB_NAME, DB_HOST ) : null;
$GLOBALS['other'] && mysqli_query( $GLOBALS['other']->dbh, "SELECT GET_LOCK('shop', 0)" );
"""
GOES_AROUND = """
register_activation_hook( __FILE__, function () {
    mysqli_query( $GLOBALS['wpdb']->dbh, 'CREATE TABLE stray (id INT)' );
} );
"""


def uses(name):
    return page(name, f"/?{name}=1", equals="1 1 42 1 1")


def needing_base(make_plugin):
    """A dependency is activated in the template, so what it makes must be cloned."""
    base = make_plugin(MAKES_EVERYTHING.replace("@", "base"), slug="base")
    return [{"plugin_slug": "base", "source": "local", "source_url": str(base)}]


@pytest.mark.alone
async def test_twenty_runs_leave_the_database_as_it_was(ssh_host, ssh_settings, run, make_plugin):
    host = choose_host(ssh_settings)
    plugin = make_plugin(MAKES_EVERYTHING.replace("@", "shop") + HOLDS_THE_LOCK)
    required = needing_base(make_plugin)

    async def one(number):
        using = dict(ssh_settings) | {"cleanup_delay": 0, "multisite": number % 2 == 0}
        result = await run(
            plugin, uses("shop"), uses("base"), required_plugins=required, using=using
        )
        assert (result.status, result.errors) == ("passed", [])

    async def contents():
        async def is_idle():
            await host.cleanup()
            return await kept_ids(ssh_settings) <= others

        await eventually(is_idle)
        # Each subsite uses up a number.
        counter = r"(CREATE TABLE `host_blogs`[^;]*) AUTO_INCREMENT=\d+"
        return re.sub(counter, r"\1", dump(ssh_host.folder)).splitlines()

    others = await kept_ids(ssh_settings)
    # These make the templates, which stay.
    await asyncio.gather(one(0), one(1))
    before = await contents()
    await asyncio.gather(*map(one, range(20)))
    assert await contents() == before
    assert not [line for line in before if "shop_" in line]


async def test_a_database_for_each_lane(settings, run, make_plugin):
    with Stack(may_make_databases=True) as stack:
        here = changed(settings_for(stack, settings.home), max_concurrent=2)
        plain = stack.sql("SHOW TABLES")

        def lanes():
            return [name for (name,) in stack.sql(r"SHOW DATABASES LIKE 'wordpress\_%'")]

        declined = await cli(changed(here, multisite=False), "host", "setup")
        assert "a database for each lane" in declined.stderr
        assert lanes() == []
        assert "for 2 of the lanes" in (await cli(here, "host", "setup", "--yes")).stdout
        stack.sql(f"DROP DATABASE {lanes()[0]}")
        assert "for 1 of the lanes" in (await cli(here, "host", "setup")).stdout

        plugin = make_plugin(MAKES_EVERYTHING.replace("@", "shop") + GOES_AROUND)
        request = {"required_plugins": needing_base(make_plugin), "using": dict(here)}
        results = await asyncio.gather(
            *(run(plugin, uses("shop"), uses("base"), **request) for _ in range(2))
        )
        assert [(result.status, result.errors) for result in results] == [("passed", [])] * 2
        assert [stack.sql(f"SHOW TABLES IN {name} LIKE 'stray'") for name in lanes()] == [
            [("stray",)]
        ] * 2
        assert not re.search(r"shop_|`stray`", dump(stack.folder))
        assert stack.sql("SELECT blog_id FROM host_blogs") == [("1",)]

        for site_id in await kept_ids(here):
            await choose_host(here).delete_site(site_id)
        assert [stack.sql(f"SHOW TABLES IN {name}") for name in lanes()] == [[], []]

        assert "lanes' databases" in (await cli(here, "host", "teardown", "--yes")).stdout
        assert (lanes(), stack.sql("SHOW TABLES")) == ([], plain)
        assert stack.sql("SELECT routine_name FROM information_schema.routines") == []
