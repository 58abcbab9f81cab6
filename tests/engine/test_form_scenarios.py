"""The form scenario, captures, `stores` and `any_status`, on a real site."""

import base64
from hashlib import md5

import pytest
from pydantic import ValidationError

from plugincompass.models.scenario import Scenario
from tests.support import ROOT, codes, custom, step

GUESTS = ROOT / "tests/fixtures/guest-list"
SETTINGS = "/wp-admin/options-general.php?page=guests"
BYTES = bytes(range(256))


def join(fields=None, expect=None, **keys):
    fields = {"guest": "Ada"} | (fields or {})
    form = {"type": "form", "shortcode": "guest_form", "fields": fields}
    return form | {"assertions": expect or {}} | keys


def get(url, expect=None, **keys):
    return {"type": "endpoint", "url": url, "assertions": expect or {}} | keys


def upload(file, name, content):
    arrived = {"photo[0]": name, "photo[1]": md5(content).hexdigest()}
    return join(files={"photo": file}, expect={"json": arrived})


def named(scenarios):
    return [scenario | {"name": name} for name, scenario in scenarios.items()]


def assert_outcomes(result, scenarios):
    """Each is a scenario and the words of its failure, or None if it must pass."""
    for name, (_, words) in scenarios.items():
        found = step(result, name)
        assert found.status == ("failed" if words else "passed"), (name, found.failures)
        assert (words or "") in " ".join(found.failures), name


async def test_forms_are_sent_as_a_browser_would_and_captures_carry_on(run_on_both, tmp_path):
    (tmp_path / "all.bin").write_bytes(BYTES)
    awkward = 'O\'Hara & "é" $(id)'
    defaults = {"city": "Oslo", "meal": "f", "news": "on", "do": "join", "roles": []}
    scenarios = {
        "defaults": join(expect={"json": defaults, "json_absent": ["days"], "stores": True}),
        "choices": join(
            {"meal": "Vegetables", "news": False, "days[]": ["sun"]},
            {"json": {"meal": "v", "days": ["sun"], "roles": ["editor"]}, "json_absent": ["news"]},
            user="editor",
        ),
        **{
            f"button {way}": join(submit=way, expect={"json": {"do": "preview"}, "stores": False})
            for way in ("Look first", "preview", "button.second")
        },
        "refused": join({"guest": ""}, {"status_code": 422, "stores": False}),
        "any status": join({"guest": ""}, {"any_status": True, "contains": ["is needed"]}),
        "any status of a page": get("/nowhere/", {"any_status": True, "stores": False}),
        "any status at login": get("/wp-admin/", {"any_status": True}),
        "by path": upload(str(tmp_path / "all.bin"), "all.bin", BYTES),
        "by the plugin's path": upload(
            "guest-list.php", "guest-list.php", (GUESTS / "guest-list.php").read_bytes()
        ),
        "by content": upload({"name": "a.csv", "content": "é,1\n"}, "a.csv", "é,1\n".encode()),
        "as bytes": upload({"name": "b", "base64": base64.b64encode(BYTES).decode()}, "b", BYTES),
        "sample": join(
            files={"photo": {"name": "c.png"}}, expect={"json": {"photo[2]": "image/png"}}
        ),
        "capture": join(
            {"guest": awkward},
            capture={
                "id": {"json": "id"},
                "who": {"json": "guest"},
                "none": {"json": "none"},
                "code": {"regex": r"code is (K-\d+)", "from": "mail"},
            },
        ),
        "in a URL and a capture": get(
            "/?ticket={code}",
            expected_text="Ticket K-42",
            capture={
                "link": {"selector": "#ticket-{id} a", "attribute": "href"},
                "word": {"regex": r"(\w+) {code}"},
            },
        ),
        "link": get("{link}", expected_text="{word} next"),
        "in fields": join(
            {"seat[{id}]": "{who}", "city": "{none}"},
            {"json": {"seat.{id}": awkward, "id": "{id}", "city": "{none}"}},
        ),
        "in a command": custom("", "printf '<%s>' {who}", contains=[f"<{awkward}>"]),
        "settings": {
            "type": "form",
            "url": SETTINGS,
            "fields": {"guest_title": "Gala"},
            "expected_text": "Settings saved",
            "assertions": {"stores": True},
        },
        "on the last page": {"type": "form", "assertions": {"contains": ['value="Gala"']}},
        "by selector": join(selector="#ask", capture={"n": {"regex": "Join"}})
        | {"fields": {"question": "Why"}},
    }
    result = await run_on_both(GUESTS, *named(scenarios))
    assert (result.status, [error.message for error in result.errors]) == ("passed", [])
    assert_outcomes(result, {name: (each, None) for name, each in scenarios.items()})
    assert "question=Why" in step(result, "by selector").command


async def test_what_cannot_be_done_fails_and_says_why(run):
    scenarios = {
        "field": (join({"gest": "A"}), "a field named 'gest'; the form has 'guest', 'city'"),
        "choice": (join({"meal": "Soup"}), "it offers 'f', 'v'"),
        "file": (join(files={"cv": {"name": "a.pdf"}}), "a file field named 'cv'"),
        "button": (join(submit="Send it!"), "the form has 'Join', 'Look first'"),
        "selector": (join(selector="#other"), "a form that matches '#other'"),
        "only the theme's form": ({"type": "form", "url": "/?s=zzz"}, "Expected a form;"),
        "nothing was sent": (custom("", "wp option get guests", wp_cli_success=False), None),
        "status": (join({"guest": ""}), "got 422"),
        "stores": (join(submit="preview", expect={"stores": True}), "it wrote nothing"),
        "stores not": (join(expect={"stores": False}), "wrote to options guests"),
        "crash": (get("/?crash", {"any_status": True}), "guest_missing"),
        "captured": (join(capture={"id": {"json": "id"}, "none": {"json": "none"}}), None),
        "not again": (join(capture={"id": {"json": "data.id"}}), "to capture id; got only the"),
        "no stale value": (
            get("/?ticket={id}", capture={"next": {"regex": "Ticket"}}),
            "a value for {id}",
        ),
        "nor what follows": (custom("", "echo {next}"), "a value for {next}"),
        "only in its name: {id}": (get("/"), None),
        "empty": (get("/", {"contains": ["{none}"]}), "got an empty one"),
        "no mail": (get("/", capture={"m": {"regex": ".", "from": "mail"}}), "got no mail"),
    }
    result = await run(GUESTS, *named({name: each for name, (each, _) in scenarios.items()}))
    assert result.status == "failed"
    assert_outcomes(result, scenarios)


async def test_mistakes_of_the_request_are_not_the_plugins(run):
    scenarios = {
        "no page": {"type": "form"},
        "page": get(SETTINGS, user="admin"),
        "another's page": {"type": "form", "user": "editor"},
        "lines": join(capture={"lines": {"json": "lines"}}),
        "header": get("/", headers={"X-Note": "{lines}"}),
        "path": join(expect={"json_absent": ["seat[x]"]}),
        "selector": get("/", capture={"a": {"selector": "p["}}),
    }
    result = await run(GUESTS, *named(scenarios))
    assert result.status == "invalid"
    assert [(error.step, error.source) for error in result.errors] == [
        (name, "request") for name in scenarios if name not in ("page", "lines")
    ]
    missing = await run(GUESTS, join(files={"photo": "absent.png"}, name="Upload"))
    assert (missing.status, codes(missing.errors)) == ("invalid", ["invalid_upload"])


async def test_captures_reach_the_browser_and_never_lead_off_the_site(run, outsider):
    keep = {"id": {"json": "id"}, "lost": {"json": "lost"}}
    link = {"link": {"selector": "#ticket-7 a", "attribute": "href"}}
    away = {"away": {"selector": "#away", "attribute": "href"}}
    scenarios = {
        "capture": (join(capture=keep), "to capture lost"),
        "partner's link": (get("/?elsewhere", capture=away), None),
        "partner's form": ({"type": "form", "selector": "#partner"}, "sent to this site"),
        "partner's page": (get("{away}", {"any_status": True}), "outside the site"),
        "shown": (
            get("/?ticket={id}", type="visual", expected_text="Ticket 7", capture=link),
            None,
        ),
        "not shown": (get("/?ticket={lost}", type="visual"), "a value for {lost}"),
    }
    typing = [{"action": "fill", "selector": "#ticket-{id} + input", "value": "{id}"}]
    visual = {
        "used": (
            {"url": "{link}", "actions": typing, "assertions": {"visible": ["#ticket-{id}"]}},
            None,
        ),
        "led away": ({"actions": [{"action": "goto", "url": "{away}"}]}, "outside the site"),
        "unused": ({"url": "/", "assertions": {"hidden": ["text={lost}"]}}, "a value for {lost}"),
    }
    result = await run(
        GUESTS,
        *named({name: each for name, (each, _) in scenarios.items()}),
        visual_tests=named({name: each for name, (each, _) in visual.items()}),
        test_mode="both",
        setup=[f"wp option update guest_partner {outsider.url}"],
    )
    assert_outcomes(result, scenarios | visual)
    assert (result.status, outsider.seen) == ("failed", [])


@pytest.mark.parametrize(
    ("key", "keys"),
    [
        ("any_status", {"type": "visual"}),
        ("stores", {"type": "block", "block": "a/b"}),
        ("no_console_errors", {}),
    ],
)
def test_an_assertion_that_its_type_would_not_check_is_refused(key, keys):
    with pytest.raises(ValidationError, match=f"'{key}'"):
        Scenario.model_validate(get("/", {key: True}, name="Look", **keys))
