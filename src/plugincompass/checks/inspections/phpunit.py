"""The plugin's own PHPUnit suite."""

import asyncio

from plugincompass.checks.inspections.session import AuditSession, inspection
from plugincompass.checks.site.session import head_and_tail
from plugincompass.checks.suites.files import CONFIGURATIONS, with_development_files
from plugincompass.checks.suites.results import Outcome, last_started, place_in, read_junit
from plugincompass.checks.suites.running import NO_PHPUNIT, SuiteRun, run_suite
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.models.problems import InvalidRequest, NeedsMysql
from plugincompass.models.result import StepResult

TEST_FAILED = FindingType(
    "phpunit_failed",
    "behaviour",
    "error",
    "One of the plugin's own PHPUnit tests fails.",
    "Correct the code, or the test if what it expects is out of date.",
)
NOT_RUN = FindingType(
    "phpunit_not_run",
    "setup",
    "error",
    "The plugin's PHPUnit suite was enabled, and did not run to its end or ran no test.",
    "Supply what the message names, or leave the phpunit check off.",
    "request",
)

_INSTALL = "Run `composer install` in the plugin's folder."
_SUPPLY = (
    "If the suite needs WordPress's test library, run `composer require --dev "
    "wp-phpunit/wp-phpunit yoast/phpunit-polyfills` in the plugin's folder, or name a copy in {}."
)


@inspection("phpunit", "behaviour", "own site", is_on_by_default=False)
async def phpunit(session: AuditSession) -> None:
    """Runs the plugin's own PHPUnit suite in the sandbox. Each test is a step."""
    if session.site.sandbox == "none":
        # WordPress's test library drops tables, and on an SSH host other sites share the database.
        hint = "Run it on the embedded host, with its sandbox on."
        return _not_run(session, "A suite runs only in the sandbox, and this site has none.", hint)
    try:
        files = await asyncio.to_thread(with_development_files, session.plugin)
        if not (configuration := next((name for name in CONFIGURATIONS if name in files), None)):
            message = f"The plugin has no suite: its folder holds no {' or '.join(CONFIGURATIONS)}."
            return _not_run(session, message, "Pass the folder that holds the plugin's tests.")
        seconds = max(1, session.clock.remaining * 0.9)
        run = await run_suite(session.site, session.plugin, files, configuration, seconds)
    except InvalidRequest as problem:
        return _not_run(session, problem.message, problem.hint)
    return _judge(session, run)


def _judge(session: AuditSession, run: SuiteRun) -> None:
    outcomes, exit_code = read_junit(run.junit), run.done.exit_code
    said = head_and_tail(run.done.output.replace(f"{run.folder}/", "").strip(), 500, 900)
    failed = [outcome for outcome in outcomes or () if outcome.status == "failed"]
    if exit_code and session.site.facts.is_sqlite:
        _require_no_database_error(run)
    for outcome in outcomes or ():
        _record(session, outcome, run.folder)
    if exit_code == NO_PHPUNIT and not said:
        message = "There is no PHPUnit in the plugin's vendor folder, /usr/local/bin or /usr/bin."
        _not_run(session, message, f"{_INSTALL} Or install your system's phpunit package.")
    elif exit_code is None:
        message = f"Time ran out in {last_started(run.progress) or 'the bootstrap'}."
        _not_run(session, message, "Raise timeout, unless that test never ends.")
    elif outcomes is None and (test := last_started(run.progress)):
        text = f"PHP ended during this test, so no test has a result. {said}"
        fatal = run.done.output.rpartition("Fatal error")[2]
        _record(session, Outcome(test, "failed", text, 0, fatal), run.folder)
        session.log.is_complete = False
    elif outcomes is None and "No tests executed" not in said:
        hint = _SUPPLY.format(" and ".join(run.missing)) if run.missing else _INSTALL
        _not_run(session, f"The suite did not start: {said}", hint)
    elif all(outcome.status == "skipped" for outcome in outcomes or ()):
        hint = "Check which files the configuration's test suites name, and why tests are skipped."
        _not_run(session, f"PHPUnit ran no test: {said}", hint)
    elif exit_code and not failed:
        # The configuration may make a warning or a risky test fail the suite.
        session.report(Fault(TEST_FAILED, Origin("plugin"), f"PHPUnit failed the suite: {said}"))
    else:
        session.log.exercised.append("the PHPUnit suite")


def _require_no_database_error(run: SuiteRun) -> None:
    """Suites are written for MySQL, so a query that SQLite refuses proves nothing."""
    if "WordPress database error" in run.done.output:
        raise NeedsMysql(
            "sqlite_gap",
            "The PHPUnit suite failed, and SQLite refused one of its queries.",
            "Set database to mysql.",
        )


def _record(session: AuditSession, outcome: Outcome, folder: str) -> None:
    name = f"PHPUnit: {outcome.name}"
    text = head_and_tail(session.secrets.remove_from(outcome.text.replace(f"{folder}/", "")))
    duration = round(outcome.seconds * 1000)
    step = StepResult(name=name, type="phpunit", status=outcome.status, duration=duration)
    if outcome.status == "failed":
        origin = place_in(f"{outcome.text}\n{outcome.declared}", folder)
        message = f"{outcome.name}: {text}"
        fault = Fault(TEST_FAILED, origin, message, subject=outcome.name, step=name)
        session.report(fault)
        if session.counts_as_error(fault):
            step.failures = [message]
        else:
            step.status, step.output = "skipped", text
    else:
        step.output = text
    session.add_step(step)


def _not_run(session: AuditSession, message: str, hint: str | None) -> None:
    session.log.is_complete = False
    session.report(Fault(NOT_RUN, Origin("request"), message, hint))
