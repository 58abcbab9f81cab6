"""The rewriting that keeps a site's SQL to its own tables in a shared database."""

import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugincompass.hosts.php_code import CODE_DIR

SCRIPT = """
require $argv[1];
$exists = fn($kind, $name) => $name === 'wp_7_fk';
$confinement = new PluginCompass\\Confinement('wp_7_', 'host_', 'shop', $exists);
$apply = fn($sql) => $confinement->apply($sql, ['votes' => true, 'twice()' => true]);
echo json_encode(array_map($apply, json_decode(stream_get_contents(STDIN))));
"""


def confine(*statements):
    done = subprocess.run(
        ["php", "-d", "display_errors=1", "-r", SCRIPT, CODE_DIR / "probe/tables/confinement.php"],
        input=json.dumps(statements),
        capture_output=True,
        text=True,
        check=True,
    )
    return json.loads(done.stdout)


def rewritten(*statements):
    return [sql for sql, _ in confine(*statements)]


# Each § is a table's prefix. Everything else must stay as it is.
SHAPES = [
    "SELECT §posts.ID, wp_user_id FROM §posts, `§users` u WHERE `§posts`.wp_x = ¶ ORDER BY a, wp_b",
    "SELECT * FROM §a JOIN §b USING (wp_id, wp_c) LEFT JOIN (§c, §d) ON wp_x IN (1, wp_y), §e",
    "SELECT wp_a.id FROM §a AS wp_a FORCE INDEX (wp_i, wp_j), §b WHERE x = ¶ FOR UPDATE",
    "SELECT EXTRACT(DAY FROM wp_date), (SELECT 1 FROM §b), wp_c FROM (SELECT ¶ FROM §a) t, §c",
    "SELECT 1 /* FROM wp_a */ FROM wp_db.§a -- JOIN wp_b\n# JOIN wp_c\nJOIN §d",
    "WITH wp_recent AS (SELECT * FROM §a) SELECT * FROM wp_recent",
    "INSERT IGNORE INTO §a (wp_x, wp_y) VALUES (¶, 1) ON DUPLICATE KEY UPDATE wp_x = 1, wp_y = 2",
    "INSERT §a SELECT * FROM §b ON DUPLICATE KEY UPDATE wp_x = REPLACE(wp_x, ¶, ''), wp_y = 2",
    "REPLACE INTO `§a` SET wp_x = ¶, wp_y = 1",
    "update low_priority §a, §b set wp_x = ¶, wp_y = §b.wp_z",
    "DELETE §a, b FROM §a INNER JOIN §b b ON §a.id = b.id WHERE x = ¶",
    "DELETE FROM a USING §a a, §b WHERE x = ¶",
    "CREATE TABLE IF NOT EXISTS §a (wp_id INT COMMENT ¶, t TIMESTAMP ON UPDATE NOW(), wp_b INT,"
    " KEY wp_k (wp_id), FOREIGN KEY (wp_id) REFERENCES §b (id) ON DELETE CASCADE, wp_c INT)",
    "CREATE TABLE §a LIKE §b",
    "CREATE UNIQUE INDEX wp_i ON §a (wp_x)",
    "ALTER TABLE §a ADD wp_x INT, RENAME COLUMN wp_y TO wp_z, RENAME TO §b",
    "/*!40000 ALTER TABLE `§a` DISABLE KEYS */",
    "RENAME TABLE §a TO §b, §c TO §d",
    "DROP TABLE IF EXISTS §a, `§b`",
    "TRUNCATE §a",
    "TRUNCATE TABLE §a",
    "LOCK TABLES §a WRITE, §b READ",
    "DESCRIBE §a;",
    "SHOW FULL COLUMNS FROM `§a` LIKE ¶",
    "SHOW INDEX FROM §a",
    "SHOW CREATE TABLE §a",
    "CREATE TRIGGER §t AFTER UPDATE ON §a FOR EACH ROW INSERT INTO §b VALUES (¶, NEW.wp_x)",
    "CREATE PROCEDURE §p(IN wp_n INT) BEGIN IF EXISTS (SELECT 1 FROM §a) THEN UPDATE §b SET x = ¶;"
    " ELSE DELETE FROM §c; END IF; SET wp_n = REPLACE(wp_n, 1, 2); TRUNCATE §d; CALL §q(); END",
    "CREATE EVENT §e ON SCHEDULE EVERY 1 DAY DO INSERT §a SET x = 1 ON DUPLICATE KEY UPDATE wp_x = ¶",
]
pieces = [" FROM wp_a ", "\\'", "''", "\\\\", '"', "`", "/*", "-- ", "\n", "é", ";", "wp_a.b"]
literals = st.lists(st.sampled_from(pieces), max_size=6).map(lambda parts: f"'{''.join(parts)}'")


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(st.sampled_from(["wp_", "host_", "wp_7_"]), literals)
def test_only_table_names_change_and_only_once(prefix, literal):
    asked = [shape.replace("§", prefix).replace("¶", literal) for shape in SHAPES]
    own = [shape.replace("§", "wp_7_").replace("¶", literal) for shape in SHAPES]
    assert rewritten(*asked, *own) == own + own


@settings(derandomize=True, max_examples=10, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(SHAPES), st.integers(0, 150)), min_size=10))
def test_a_statement_that_is_cut_short_upsets_nothing(cuts):
    asked = [shape.replace("§", "wp_").replace("¶", "'a\\'b'")[:end] for shape, end in cuts]
    once = rewritten(*asked)
    assert rewritten(*once) == once


def test_a_neighbours_table_is_not_mistaken_for_the_sites_own():
    assert rewritten("DROP TABLE wp_70_posts") == ["DROP TABLE wp_7_70_posts"]


def test_tables_without_a_prefix_are_mapped_and_reported():
    assert confine(
        "CREATE TABLE bookings (bookings INT)",
        "SELECT votes, votes.id FROM votes",
        "DROP TABLE the_hosts",
        "SELECT 1 FROM DUAL",
        "SELECT wp_x FROM information_schema.tables",
    ) == [
        ["CREATE TABLE wp_7_bookings (bookings INT)", ["bookings"]],
        ["SELECT votes, wp_7_votes.id FROM wp_7_votes", []],
        ["DROP TABLE wp_7_the_hosts", []],
        ["SELECT 1 FROM DUAL", []],
        ["SELECT wp_x FROM information_schema.tables", []],
    ]


@pytest.mark.parametrize(
    ("asked", "ending"),
    [
        ("SHOW TABLES", r"WHERE `Tables_in_shop` LIKE 'wp\_7\_%'"),
        ("show full tables from shop;", r"FULL TABLES WHERE `Tables_in_shop` LIKE 'wp\_7\_%'"),
        ("SHOW TABLES LIKE 'wp_7_%'", r"SHOW TABLES LIKE 'wp\_7\_%'"),
        (r"SHOW TABLES LIKE 'wp\\_7\\_a'", r"SHOW TABLES LIKE 'wp\_7\_a'"),
        ("SHOW TABLES LIKE '%log'", r"LIKE 'wp\_7\_%' AND `Tables_in_shop` LIKE '%log'"),
        ("SHOW TABLES LIKE 'wp_a'", r"TABLE_NAME LIKE 'wp\_7\_a'"),
        ('SHOW TABLES LIKE "votes"', r"TABLE_NAME LIKE 'wp\_7\_votes'"),
        ("SHOW TABLE STATUS LIKE 'host_a'", r"SHOW TABLE STATUS LIKE 'wp\_7\_a'"),
        ("SHOW TABLE STATUS WHERE a OR b", "`Name` LIKE 'wp\\_7\\_%' AND (a OR b\n)"),
    ],
)
def test_listings_see_only_the_sites_tables(asked, ending):
    (once,) = rewritten(asked)
    assert once.endswith(ending)
    assert rewritten(once) == [once]


# Each § is where the site's prefix is added.
SHARED_NAMES = [
    "CREATE TABLE §t (event INT, CONSTRAINT `§fk` FOREIGN KEY (a) REFERENCES §votes (id),"
    " CONSTRAINT §c CHECK (a > 0), CONSTRAINT u UNIQUE (a), FOREIGN KEY §k (b) REFERENCES §t (a))",
    "ALTER TABLE §votes ADD CONSTRAINT fk_wp_7_a FOREIGN KEY (a) REFERENCES §votes (id)",
    "ALTER TABLE §votes DROP FOREIGN KEY IF EXISTS §fk, DROP INDEX §fk, DROP CONSTRAINT u, DROP KEY i",
    "ALTER TABLE §votes DROP event, DROP sequence, ALTER event SET DEFAULT 1, DROP CHECK §fk",
    "CREATE DEFINER=`a`@`b` TRIGGER §t BEFORE INSERT ON §votes FOR EACH ROW FOLLOWS §s CALL §p(1)",
    "CREATE OR REPLACE DEFINER = CURRENT_USER FUNCTION shop.§f() RETURNS INT RETURN §TWICE (2)",
    "DROP PROCEDURE IF EXISTS `§p`",
    "SHOW CREATE FUNCTION §f",
    "ALTER EVENT §e RENAME TO §f",
    "CREATE SEQUENCE §s",
    "SELECT NEXTVAL(§s), NEXT VALUE FOR §s, §twice(twice), 'twice(1)', event e",
    "CALL sys.diagnostics(1)",
    "SHOW PROCEDURE STATUS LIKE '§p'",
    "SHOW TRIGGERS WHERE `Trigger` = '§t' AND `Table` = '§votes'",
    "SELECT 1 FROM information_schema.TRIGGERS WHERE TRIGGER_NAME IN ('§a', '§b')",
    "SELECT 1 FROM information_schema.TABLE_CONSTRAINTS WHERE CONSTRAINT_NAME IN ('§fk', 'PRIMARY')",
    "SELECT 1 FROM §votes WHERE event_name = 'a'",
]


def test_names_that_a_database_shares_get_the_prefix_once():
    own = [shape.replace("§", "wp_7_") for shape in SHARED_NAMES]
    assert rewritten(*(shape.replace("§", "") for shape in SHARED_NAMES), *own) == own + own


def test_long_names_still_fit_and_differ():
    names = [sql.split()[-1] for sql in rewritten(*(f"DROP EVENT {'n' * 63}{n}" for n in "ab"))]
    assert len(set(names)) == 2
    assert all(name.startswith("wp_7_") and len(name) <= 64 for name in names)


def test_a_lock_is_the_sites_own_however_it_is_named():
    asked = "SELECT get_lock(CONCAT('a,', 1), 0), RELEASE_LOCK('a'), 'GET_LOCK(1)'"
    own = (
        "SELECT get_lock(CONCAT('wp_7_', MD5(CONCAT('a,', 1))), 0),"
        " RELEASE_LOCK(CONCAT('wp_7_', MD5('a'))), 'GET_LOCK(1)'"
    )
    assert rewritten(asked, own) == [own, own]


def test_the_database_itself_cannot_be_changed():
    asked = ["DROP DATABASE shop", "/* x */ drop schema shop", "ALTER DATABASE CHARSET latin1"]
    assert [sql.split()[0] for sql in rewritten(*asked)] == ["SIGNAL"] * 3


def test_megabytes_of_literals_and_rows():
    escapes = "UPDATE §a SET x = '" + "\\' wp_a " * 1_000_000 + "' WHERE §a.id = 1"
    rows = "INSERT INTO §a VALUES " + "(1.5, 'FROM wp_a'), " * 100_000 + "((SELECT 1 FROM §b), 2)"
    results = rewritten(escapes.replace("§", "wp_"), rows.replace("§", "wp_"))
    is_right = results == [escapes.replace("§", "wp_7_"), rows.replace("§", "wp_7_")]
    assert is_right  # Compared apart, since pytest would take minutes over the difference.
