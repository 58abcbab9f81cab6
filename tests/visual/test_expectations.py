"""Uploads, downloads and `expect`, on the RSVP example."""

import shutil

import pytest
from pydantic import ValidationError

from plugincompass.checks.forms.sample_files import sample_file
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.request import RunRequest
from plugincompass.models.visual import VisualAction
from plugincompass.plugins.spec_file import read_spec
from plugincompass.plugins.uploads import with_uploads_read
from tests.support import RSVP, only, step
from tests.visual.test_browser import do, look, named

GUESTS = "/wp-admin/tools.php?page=event-rsvp-guests"
EXPORT = ".event-rsvp-export"
FAILING = {
    "value": (do("wait", "[name=_wpnonce], [name=seats]", expect=3, timeout=300), "got '1'"),
    "result": (do("evaluate", value="1 > 2", expect=True), "got 'false'"),
    "status": (do("goto", url="/", expect=403), "expected HTTP 403, got 200"),
    "no download": (do("download", ".event-rsvp h2", timeout=1500), "no download"),
    "name": (do("download", EXPORT, name="all.csv"), "got 'guests.csv'"),
    "text": (do("download", EXPORT, expect="Bob"), "got 'Name,Email,Seats"),
}


async def test_files_values_and_refusals_are_checked(run, tmp_path):
    plugin = shutil.copytree(RSVP, tmp_path / RSVP.name, ignore=shutil.ignore_patterns("*.yml"))
    (plugin / "ada.png").write_bytes(sample_file("ada.png").content)
    reply = [
        do("fill", "[name=guest_name]", "Ada"),
        do("fill", "[name=guest_email]", "ada@example.com"),
        do("upload", "label:has([name=photo])", file={"name": "first.png"}),
        do(
            "evaluate",
            value="document.querySelector('[name=photo]').files[0].name",
            expect="first.png",
        ),
        do("upload", "[name=photo]", file="ada.png"),
        do("wait", "[name=seats]", expect=1),
        do("wait", "[name=action]", expect="event_rsvp_reply"),
        do("evaluate", value="1 > 2"),
        do("click", ".event-rsvp button"),
        do("wait", ".event-rsvp-notice"),
    ]
    export = do("download", EXPORT, name="guests.csv", expect="Ada,ada@example.com,1")
    passing = {
        "export": look(export, url=GUESTS, text_contains=["ada.png"]),
        "refused": look(do("goto", url=GUESTS, expect=403), url=None, user="subscriber"),
    }
    failing = {
        name: look(action, url=GUESTS if action["selector"] == EXPORT else "/rsvp/")
        for name, (action, _) in FAILING.items()
    }
    result = await run(
        plugin,
        {"name": "reply", "type": "visual", "url": "/rsvp/", "actions": reply},
        test_mode="both",
        setup=[
            "wp post create --post_status=publish --post_name=rsvp --post_content='[event_rsvp]'"
        ],
        visual_tests=named(passing | failing),
    )
    assert [step(result, name).failures for name in ("reply", *passing)] == [[], [], []]
    told = {name: " ".join(step(result, name).failures) for name in FAILING}
    assert {name: text for name, text in told.items() if FAILING[name][1] not in text} == {}
    assert "expect: true" in only(result.warnings, "scenario_weak").hint


def test_an_uploads_path_starts_at_the_spec_and_is_confined(tmp_path):
    (tmp_path / "a.txt").write_text("a")
    spec = tmp_path / "spec.yml"
    spec.write_text(
        "visual_tests: [{url: /, actions: [{action: upload, selector: a, file: a.txt}]}]"
    )
    request = RunRequest(plugin_path=str(RSVP), test_mode="both", **read_spec(spec))
    assert with_uploads_read(request, [tmp_path]).visual_tests[0].actions[0].file.base64 == "YQ=="
    with pytest.raises(InvalidRequest) as refusal:
        with_uploads_read(request, [RSVP])
    assert refusal.value.code == "path_not_allowed"


@pytest.mark.parametrize(
    "action",
    [
        do("click", "a", expect="b"),
        do("goto", url="/", expect="forbidden"),
        do("wait", url="/", expect="b"),
        do("download", "a", expect=""),
        do("upload", "a"),
    ],
)
def test_what_cannot_be_checked_is_refused(action):
    with pytest.raises(ValidationError):
        VisualAction(**action)
