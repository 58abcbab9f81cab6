"""A plugin's own suite, run by the system's PHPUnit."""

import os
import shutil

import pytest

from tests.support import ROOT, codes, line_of, only, step

LIBRARIES = {
    "WP_TESTS_DIR": os.environ.get("PLUGINCOMPASS_TEST_WP_PHPUNIT"),
    "WP_TESTS_PHPUNIT_POLYFILLS_PATH": os.environ.get("PLUGINCOMPASS_TEST_POLYFILLS"),
}
CONFIGURATION = """<phpunit bootstrap="tests/bootstrap.php"><testsuites>
    <testsuite name="all"><directory>tests</directory></testsuite>
</testsuites></phpunit>"""
CODE = """
    function sample_double( $n ) { return 2 * $n; }
    function sample_break() { throw new Exception( 'Broken' ); }
"""
WITH_WORDPRESS = """
    require getenv( 'WP_TESTS_DIR' ) . '/includes/functions.php';
    require getenv( 'WP_TESTS_DIR' ) . '/includes/bootstrap.php';
"""
needs_phpunit = pytest.mark.skipif(not shutil.which("phpunit"), reason="There is no phpunit")


@pytest.fixture
def run_suite(run, make_plugin, monkeypatch):
    for name in LIBRARIES:
        monkeypatch.delenv(name, raising=False)

    async def run_suite(tests, bootstrap="", base="PHPUnit\\Framework\\TestCase", files=None):
        suite = {
            ".distignore": "/tests\n/vendor\n/phpunit.xml.dist\n",
            "phpunit.xml.dist": CONFIGURATION,
            "tests/bootstrap.php": f"<?php {bootstrap} require __DIR__ . '/../sample.php';",
            "tests/SampleTest.php": f"<?php class SampleTest extends {base} {{\n{tests}\n}}",
        }
        plugin = make_plugin(CODE, files=suite | (files or {}))
        result = await run(plugin, enable_checks=["phpunit"])
        if result.environment.sandbox == "none":
            pytest.skip("There is no sandbox")
        return plugin, result

    return run_suite


@needs_phpunit
async def test_each_test_is_a_step_and_each_failure_has_its_line(run_suite):
    plugin, result = await run_suite("""
        function test_right() { $this->assertSame( 4, sample_double( 2 ) ); }
        function test_wrong() {
            $this->assertSame( 5, sample_double( 2 ) );
        }
        function test_throws() { sample_break(); }
        function test_later() { $this->markTestSkipped(); }
        function test_risky() {}
    """)
    names = ("right", "wrong", "throws", "later", "risky")
    statuses = [step(result, f"PHPUnit: SampleTest::test_{name}").status for name in names]
    assert statuses == ["passed", "failed", "failed", "skipped", "skipped"]
    assert result.status == "failed"
    assert [(error.file, error.line) for error in result.errors] == [
        ("tests/SampleTest.php", line_of(plugin, "( 5,", "tests/SampleTest.php")),
        ("sample.php", line_of(plugin, "throw")),
    ]


@needs_phpunit
async def test_a_suite_that_does_not_run_never_passes(run_suite):
    _, result = await run_suite("function test_later() { $this->markTestSkipped(); }")
    assert "ran no test" in only(result.errors, "phpunit_not_run").message
    _, result = await run_suite("function test_leaves() { exit( 0 ); }")
    assert "test_leaves" in only(result.errors, "phpunit_failed").message
    _, result = await run_suite("", WITH_WORDPRESS)
    assert "WP_TESTS_DIR" in only(result.errors, "phpunit_not_run").hint


@needs_phpunit
async def test_a_suite_cannot_give_the_test_library_another_database(run_suite):
    _, result = await run_suite(
        "", "define( 'DB_NAME', 'mine' ); require WP_TESTS_CONFIG_FILE_PATH;"
    )
    assert "defines DB_NAME itself" in only(result.errors, "phpunit_not_run").message


async def test_the_plugins_own_phpunit_comes_first(run_suite):
    own = {"vendor/phpunit/phpunit/phpunit": "<?php echo 'The vendor copy'; exit( 2 );"}
    _, result = await run_suite("", files=own)
    assert "The vendor copy" in only(result.errors, "phpunit_not_run").message


async def test_no_suite_or_no_sandbox_is_said(run_on_both, make_plugin):
    result = await run_on_both(make_plugin(), enable_checks=["phpunit"])
    assert (result.status, codes(result.errors)) == ("invalid", ["phpunit_not_run"])
    said = "only in the sandbox" if result.environment.sandbox == "none" else "has no suite"
    assert said in result.errors[0].message


@needs_phpunit
async def test_with_the_test_library(run_suite, monkeypatch):
    for name, folder in LIBRARIES.items():
        monkeypatch.setenv(name, folder or str(ROOT / "tests/fixtures/wp-phpunit"))
    tests = """
        function test_post() {
            $id = self::factory()->post->create( array( 'post_title' => 'Ada' ) );
            $this->assertSame( 'Ada', get_the_title( $id ) );
        }
        function test_http() {
            $reply = wp_remote_get( 'http://127.0.0.1:9/' );
            $this->assertStringContainsString( 'blocked', $reply->get_error_message() );
        }
    """
    _, result = await run_suite(tests, WITH_WORDPRESS, "WP_UnitTestCase")
    assert result.status == "passed", result.errors
    assert step(result, "PHPUnit: SampleTest::test_post").status == "passed"
