"""The RSVP example's spec passes on the plugin, and tells each of eight bugs from the others."""

import shutil

import pytest

from plugincompass.plugins.spec_file import read_spec
from tests.support import RSVP, codes

SPEC = read_spec(RSVP / "plugincompass.yml")
# The file, the right and the wrong code, the first step to fail, and what it must say.
BUGS = {
    "table": (
        "replies.php", "'email'   => $email", "'e_mail'  => $email",
        "A member replies with a photo, and gets a mail", "e_mail",
    ),
    "upload": (
        "form.php", "wp_handle_upload(", "wp_handle_uploads(",
        "A member replies with a photo, and gets a mail", "wp_handle_uploads()",
    ),
    "mail": (
        "mail.php", "wp_mail( $email,", "wp_mail( get_option( 'admin_email' ),",
        "A member replies with a photo, and gets a mail", "organiser@example.com",
    ),
    "settings": (
        "settings.php", "'event_rsvp_capacity', array(", "'event_rsvp_capcity', array(",
        "The settings are saved", "event_rsvp_capcity",
    ),
    "REST guard": (
        "rest.php", "fn() => current_user_can( 'manage_options' )", "'__return_true'",
        "REST gives visitors none", "200",
    ),
    "another's data": (
        "replies.php", "user_id = %d", "user_id <= %d AND user_id > 0",
        "Another member does not see it", "ada@example.com",
    ),
    "CSV": (
        "guests.php", "text/csv", "text/html",
        "The export is a CSV file", "text/html",
    ),
    "cron": (
        "mail.php", "add_action( DIGEST_EVENT,", "add_action( DIGEST_EVENT . '_daily',",
        "The daily digest is sent", "no mail",
    ),
}  # fmt: skip


def without_spec(folder):
    return shutil.copytree(RSVP, folder / RSVP.name, ignore=shutil.ignore_patterns("*.yml"))


async def test_the_example_passes_its_spec(run_on_both, tmp_path):
    result = await run_on_both(without_spec(tmp_path), **SPEC)
    assert (result.status, result.errors) == ("passed", [])
    assert codes(result.warnings) == []
    passed = {s.name for s in result.test_results.cli_tests.results if s.status == "passed"}
    assert passed >= {scenario["name"] for scenario in SPEC["test_scenarios"]}


async def test_the_audit_finds_nothing(run, tmp_path):
    result = await run(without_spec(tmp_path), audit=True)
    assert (result.status, result.errors, result.warnings) == ("passed", [], [])


@pytest.mark.parametrize("bug", BUGS)
async def test_a_bug_fails_its_step_and_the_evidence_names_it(run, tmp_path, bug):
    name, right, wrong, failing, evidence = BUGS[bug]
    plugin = without_spec(tmp_path)
    file = plugin / "includes" / name
    assert file.read_text().count(right) == 1
    file.write_text(file.read_text().replace(right, wrong))
    result = await run(plugin, **SPEC)
    first = next(s for s in result.test_results.cli_tests.results if s.status == "failed")
    assert (result.status, first.name) == ("failed", failing)
    assert evidence in " ".join(first.failures)
