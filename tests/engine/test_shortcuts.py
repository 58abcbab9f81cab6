"""What makes a run quicker must change nothing that it sees."""

import random
import subprocess

import pytest

from plugincompass.checks.site.waiting_command import can_wait
from plugincompass.hosts.embedded.archive import archive_dir
from plugincompass.hosts.php_code import CODE_DIR
from tests.support import CACHE, codes, custom, line_of, only, step


@pytest.mark.parametrize(
    ("line", "waits"),
    [
        ("wp option get home --format=json", True),
        ("wp eval 'echo 1; `ls`;'", True),
        ('wp post create --post_title="A b"', True),
        ("wp option get a | tee b", False),
        ("wp option get a > b", False),
        ("wp option get a\nrm b", False),
        ('wp option get "$(cat b)"', False),
        ("wp import *.xml", False),
        ("wp option get a --ex''ec='unlink(\"b\");'", False),
        ("wp cli version", False),
        ("rm b; wp option get a", False),
    ],
)
def test_only_a_lone_wp_is_started_ahead(line, waits):
    assert can_wait(line) == waits


async def test_a_command_started_ahead_sees_its_own_moment(run_on_both, make_plugin):
    plugin = make_plugin("""
        isset( $_GET['set'] ) && update_option( 'colour', $_GET['set'] );
        function stock_count() { return count( null ); }
    """)
    result = await run_on_both(
        plugin,
        {"name": "set", "type": "endpoint", "url": "/?set=red"},
        custom("reads", "wp option get colour", contains=["red"]),
        {"name": "set again", "type": "endpoint", "url": "/?set=blue"},
        custom("reads again", "wp option get colour", contains=["blue"]),
        custom(
            "was held",
            "wp eval 'echo file_get_contents( \"/proc/self/environ\" );'",
            contains=["PLUGINCOMPASS_GATE"],
        ),
        custom("crashes", "wp eval 'stock_count();'"),
    )
    assert [step(result, name).status for name in ("reads", "reads again", "was held")] == [
        "passed"
    ] * 3
    fatal = only(result.errors, "php_fatal")
    assert (fatal.step, fatal.line) == ("crashes", line_of(plugin, "count( null )"))


async def test_an_ssh_hosts_wp_cli_is_run_unpacked(run, ssh_settings, make_plugin):
    root = custom("root", "wp eval 'echo WP_CLI_ROOT;'", not_contains=["phar://"])
    result = await run(make_plugin(), root, using=dict(ssh_settings))
    assert codes(result.errors) == []
    assert "/code/wp-cli-" in step(result, "root").output


_COMPARING = """
require "$argv[1]/wp-includes/database/load.php";
require $argv[2];
$written = require "$argv[1]/wp-includes/database/mysql/mysql-grammar.php";
$grammar = new WP_Parser_Grammar( $written );
PluginCompass\\CachingParser::prepare( $argv[3] );
$lazy = new PluginCompass\\LazyGrammar( $written );
while ( $sql = fgets( STDIN ) ) {
    $tokens = ( new WP_MySQL_Lexer( $sql ) )->remaining_tokens();
    $trees  = array();
    $ours   = new PluginCompass\\CachingParser( $lazy, $tokens );
    foreach ( array( new WP_MySQL_Parser( $grammar, $tokens ), $ours ) as $parser ) {
        for ( $all = array(); count( $all ) < 3 && $parser->next_query(); ) {
            $all[] = $parser->get_query_ast();
        }
        $trees[] = serialize( $all );
    }
    echo $trees[0] === $trees[1] ? '' : $sql;
}
"""


def _query(chance):
    value = lambda: chance.choice(["1", "'it''s'", "name", "`a b`", "NULL", "NOW()", "(2 + x)"])  # noqa: E731
    return chance.choice(
        [
            f"SELECT {value()}, {value()} FROM t WHERE a IN ({value()}) ORDER BY b LIMIT 1",
            f"UPDATE t SET a = {value()} WHERE b = {value()};",
            f"INSERT INTO t (a) VALUES ({value()}); SELECT {value()}",
            f"SELECT FROM {value()} WHERE",
        ]
    )


@pytest.mark.server
def test_a_kept_parse_tree_is_the_one_that_parsing_gives(tmp_path):
    chance, trees = random.Random(1), tmp_path / "trees"
    code = [archive_dir(CACHE) / "sqlite", CODE_DIR / "embedded/sql-parser.php"]
    for _ in range(2):
        queries = "".join(f"{_query(chance)}\n" for _ in range(300))
        command = ["php", "-r", _COMPARING, "--", *code, trees]
        done = subprocess.run(command, input=queries, capture_output=True, text=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        assert 20 < trees.read_text().count("\n") < 300
        # As a request that was killed would leave it.
        trees.write_bytes(trees.read_bytes()[:-9])
