"""Checkpoints on real sites, and sites that are made side by side."""

import asyncio
import json
import os
import shlex
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import httpx
import pytest

from plugincompass.checks.template import recipe_for
from plugincompass.hosts.base import Platform
from plugincompass.hosts.choice import choose_host
from plugincompass.models.events import ignore_event
from plugincompass.plugins.bundle import Bundle
from plugincompass.storage.shared_resources import hold_shared_resources

pytestmark = pytest.mark.server

PLUGIN = Bundle("sample", "sample.php", {}, {"sample.php": b"<?php // Plugin Name: Sample"})
SCHEMA = [
    """CREATE TABLE @kinds (id INT AUTO_INCREMENT PRIMARY KEY, bytes BLOB, ratio FLOAT, bits BIT(9),
       words TEXT COMMENT ' GENERATED ALWAYS AS ', old VARCHAR(9) CHARSET latin1, place POINT,
       seen TIMESTAMP NULL, document JSON, twice DOUBLE AS (ratio * 2) STORED)""",
    """INSERT INTO @kinds (id, bytes, ratio, bits, words, old, place, seen, document) VALUES
       (1, 0x00ff0a275c80, 1.2345678, 257, _utf8mb4 0xf09f98800a27, _latin1 0xe9, POINT(1, 2),
        '2020-01-01 01:02:03', '[1]'), (7, NULL, NULL, NULL, '', NULL, NULL, NULL, NULL)""",
    "DELETE FROM @kinds WHERE id = 7",
    """CREATE TABLE @children (id INT AUTO_INCREMENT PRIMARY KEY, kind INT, words LONGTEXT,
       FOREIGN KEY (kind) REFERENCES @kinds (id) ON DELETE CASCADE)""",
    "INSERT INTO @children (kind, words) SELECT 1, REPEAT('x', 200000) FROM @posts",
    "CREATE TABLE @log (words TEXT)",
    "CREATE TRIGGER @logs AFTER INSERT ON @kinds FOR EACH ROW INSERT INTO @log VALUES ('it''s')",
    "CREATE VIEW @inner AS SELECT id FROM @kinds",
    "CREATE VIEW @above AS SELECT id FROM @inner",
]
DAMAGES = [
    ["UPDATE @kinds SET bytes = NULL", "INSERT INTO @kinds (bits) VALUES (1)"],
    ["DELETE FROM @kinds", "ALTER TABLE @kinds DROP old", "DROP VIEW @inner, @above"],
    ["DROP TRIGGER @logs", "RENAME TABLE @kinds TO @moved", "CREATE VIEW @kinds AS SELECT 1"],
]
DUMP = """
foreach ($db->query("SHOW TABLES LIKE '$p%'")->fetch_all() as [$table]) {
    echo $db->query("SHOW CREATE TABLE $table")->fetch_row()[1],
        md5(serialize($db->query("SELECT * FROM $table")->fetch_all())), "\\n";
}
echo $db->query("SELECT ratio + 0e0 FROM {$p}kinds")->fetch_row()[0];
echo json_encode(array_column($db->query("SHOW TRIGGERS LIKE '$p%'")->fetch_all(), 3));
"""


@pytest.fixture(params=["sqlite", "mysql", "ssh"])
def place(request):
    if request.param == "ssh":
        return request.getfixturevalue("ssh_settings"), Platform()
    return request.getfixturevalue("settings"), Platform(database=request.param)


@asynccontextmanager
async def open_lane(settings, platform):
    async with hold_shared_resources(), choose_host(settings).lane(platform, ignore_event) as lane:
        await lane.prepare(recipe_for())
        yield lane


@asynccontextmanager
async def open_site(settings, platform):
    async with open_lane(settings, platform) as lane:
        site = await lane.open_site(recipe_for(), {"plugin": PLUGIN.basename}, PLUGIN)
        try:
            yield site
        finally:
            await site.close(None)
        assert not Path(site.facts.error_log).parent.exists()


async def ask(site, **instructions):
    """The response, and its records by kind."""
    instructions["secret"] = site.facts.secret
    headers = {f"X-PluginCompass-{name}": value for name, value in instructions.items()}
    async with httpx.AsyncClient(trust_env=False, verify=False, timeout=60) as client:
        response = await client.get(f"{site.facts.url}/", headers=headers)
    await site.catch_up()
    records = {}
    lines = (await site.read_journal()).splitlines()
    for record in (json.loads(line) for line in lines if line.startswith(b"{")):
        if record["request"] == response.headers["X-PluginCompass-Request"]:
            records.setdefault(record["kind"], []).append(record)
    return response, records


async def only(site, **instructions):
    response, records = await ask(site, call="nothing", **instructions)
    assert (response.status_code, response.text) == (200, ""), records
    assert {"begin", "end"} <= set(records)
    return records["checkpoint"][-1]["data"]


async def shell(site, line):
    done = await site.run(f"set -e; cd {shlex.quote(site.facts.content_dir)}; {line}", {}, 60)
    assert done.exit_code == 0, done.output
    return done.stdout


async def on_mysql(site, statements, code=""):
    """Past the probe, which would keep the statements to the site's own tables."""
    script = (
        "global $wpdb; $db = $wpdb->dbh; $p = $wpdb->prefix; mysqli_report(3);"
        "foreach (json_decode(getenv('SQL')) as $sql) $db->query(str_replace('@', $p, $sql));"
    )
    return await shell(
        site, f"SQL={shlex.quote(json.dumps(statements))} wp eval {shlex.quote(script + code)}"
    )


async def test_a_wrecked_site_comes_back(place):
    listing = "find . -path ./plugins -prune -o -printf '%p %y %m %l\\n' | sort; cat uploads/7/a"
    async with open_site(*place) as site:
        await shell(site, "mkdir uploads/7; echo old >uploads/7/a; ln -s ../plugins uploads/link")
        before = await shell(site, listing)
        # Before the first request, which moves the template's URLs.
        await only(site, checkpoint="start")
        assert (await only(site, restore="start"))["changed"] == []
        await shell(
            site,
            """wp option update blogname Wrecked
            wp eval 'global $wpdb; $wpdb->query("DROP TABLE $wpdb->posts");'
            echo new >uploads/7/a; rm uploads/link uploads/index.php; mkdir -p cache/deep
            ln -s ../plugins cache/link; touch plugins/kept
            echo '<?php broken(' | tee db.php >mu-plugins/plugincompass-probe.php""",
        )
        assert (await ask(site))[0].status_code == 500
        page, records = await ask(site, checkpoint="wreck", restore="start")
        assert "Test Site" in page.text
        assert "Hello world!" in page.text
        saved, restored = (record["data"] for record in records["checkpoint"])
        assert (saved["action"], restored["action"]) == ("saved", "restored")
        assert {"uploads/7/a", "cache/deep", "db.php"} <= set(restored["changed"])
        assert {"database", f"{site.facts.table_prefix}posts"} & set(restored["changed"])
        assert await shell(site, listing) == before
        guid = await shell(
            site, "ls plugins/{kept,sample/*} >/dev/null; wp post get 1 --field=guid"
        )
        assert guid.startswith(site.facts.url)

        for name in ("absent", "../start"):
            page, records = await ask(site, restore=name)
            assert (page.status_code, page.text) == (500, "")
            assert name in records["checkpoint_failed"][0]["message"]

        counts = set()
        for number in range(3):
            await shell(site, f"echo {number} >uploads/7/a")
            await only(site, checkpoint="wreck")
            counts.add(await shell(site, 'find "$TMPDIR/checkpoints" | wc -l'))
        assert len(counts) == 1


@pytest.mark.parametrize("place", ["mysql", "ssh"], indirect=True)
async def test_mysql_comes_back_exactly(place):
    async with open_site(*place) as site:
        before = await on_mysql(site, SCHEMA, DUMP)
        await only(site, checkpoint="start")
        for damage in DAMAGES:
            await on_mysql(site, damage)
            changed = (await only(site, restore="start"))["changed"]
            assert f"{site.facts.table_prefix}users" not in changed
            assert (await only(site, restore="start"))["changed"] == []
            assert await on_mysql(site, [], DUMP) == before


async def test_routines_and_events_come_back(ssh_settings):
    programs = [
        "CREATE FUNCTION @one() RETURNS INT DETERMINISTIC RETURN 1",
        "CREATE VIEW @ones AS SELECT @one()",
        "CREATE EVENT @daily ON SCHEDULE EVERY 1 DAY DISABLE DO DELETE FROM @links",
    ]
    damage = [
        "DROP FUNCTION @one",
        "ALTER EVENT @daily COMMENT 'x'",
        "CREATE PROCEDURE @new() DO 1",
    ]
    listing = """echo json_encode($db->query("SELECT routine_name, routine_definition
        FROM information_schema.routines WHERE routine_name LIKE '$p%' UNION SELECT event_name,
        event_comment FROM information_schema.events WHERE event_name LIKE '$p%'")->fetch_all());"""
    async with open_site(ssh_settings, Platform()) as site:
        before = await on_mysql(site, programs, listing)
        await only(site, checkpoint="start")
        assert await on_mysql(site, damage, listing) != before
        await only(site, restore="start")
        assert await on_mysql(site, [], listing) == before


async def test_a_neighbours_tables_are_left_alone(ssh_settings):
    async with open_site(ssh_settings, Platform()) as site:
        neighbour = f"{site.facts.table_prefix[:-1]}0_things"
        await only(site, checkpoint="start")
        await on_mysql(site, [f"CREATE TABLE {neighbour} (id INT)"])
        await only(site, restore="start")
        await on_mysql(site, [f"DROP TABLE {neighbour}"])


async def test_what_a_killed_process_wrote_to_sqlite_is_saved_and_undone(settings):
    def killed_after_naming(name):
        code = f'update_option("blogname", "{name}"); posix_kill(getmypid(), 9);'
        return f"wp eval '{code}' || test -s ../../database/.ht.sqlite-wal"

    async with open_site(settings, Platform(database="sqlite")) as site:
        await shell(site, killed_after_naming("First"))
        await only(site, checkpoint="start")
        await shell(site, killed_after_naming("Second"))
        await only(site, restore="start")
        assert await shell(site, "wp option get blogname") == "First\n"


async def test_the_agent_answers_while_it_makes_and_removes_sites(ssh_settings):
    # More than tar's pipe holds.
    large = Bundle("large", "large.php", {}, {"noise": os.urandom(2_000_000)})
    async with open_lane(ssh_settings, Platform()) as lane:
        first = await lane.open_site(recipe_for(), {"plugin": ""}, PLUGIN)

        async def answers_during(work):
            count = 0
            while not work.done():
                await first.catch_up()
                count += 1
            return count

        making = asyncio.gather(
            *(lane.open_site(recipe_for(), {"plugin": ""}, large) for _ in "ab")
        )
        assert await answers_during(making) > 5
        sites = making.result()
        assert len({site.facts.table_prefix for site in sites}) == 2
        for site in sites:
            unpacked = Path(site.facts.content_dir, "plugins/large/noise")
            assert unpacked.read_bytes() == large.files["noise"]
            assert "Hello world!" in (await ask(site))[0].text
        assert await answers_during(asyncio.gather(*(site.close(None) for site in sites))) > 5
        assert not any(Path(site.facts.content_dir).exists() for site in sites)


@pytest.mark.parametrize("place", ["sqlite", "ssh"], indirect=True)
async def test_the_audit_gets_one_site_once_each_core_has_a_run(place):
    cores = os.cpu_count()
    host = choose_host(place[0].model_copy(update={"max_concurrent": cores + 1}))
    async with hold_shared_resources(), AsyncExitStack() as held:
        for others in range(cores + 1):
            lane = await held.enter_async_context(host.lane(place[1], ignore_event))
            assert (lane.audit_sites == 1) == (others == cores)
