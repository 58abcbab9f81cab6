import pytest

from plugincompass.cli.flags import Flags, build_request, parse_requirement
from plugincompass.cli.progress import PlainProgress
from plugincompass.models.events import Downloading
from plugincompass.models.request import parse_request


def request_from(folder, text, **flags):
    (folder / "plugincompass.yml").write_text(text)
    return parse_request(build_request(Flags(str(folder), **flags)))


@pytest.mark.parametrize(
    ("spec", "flag", "fixes"),
    [
        ("", None, False),
        ("auto_fix: null", None, False),
        ("auto_fix: true", None, True),
        ("auto_fix: false", True, True),
        ("auto_fix: true", False, False),
    ],
)
def test_files_change_only_when_asked(tmp_path, spec, flag, fixes):
    assert request_from(tmp_path, spec, fix=flag).auto_fix is fixes


def test_flags_win_and_the_spec_fills_the_rest(tmp_path):
    spec = "plugin_path: other\ntimeout: 5\nstrict: true\naudit: true"
    request = request_from(tmp_path, spec, timeout="9", audit=False, wp=["7.1"], php=["7.4", "8.2"])
    assert request.plugin_path == str(tmp_path)
    assert (request.timeout, request.strict, request.audit) == (9, True, False)
    assert (request.wordpress_version, request.php_version) == ("7.1", ["7.4", "8.2"])


def test_site_flags_add_to_the_spec_and_the_guarding_flags_arrive(tmp_path):
    spec, pairs = "site: {locale: de_DE, theme: classic}", ["locale=fr_FR", "multisite"]
    request = request_from(tmp_path, spec, site=pairs, compare_with="HEAD", grade=True)
    assert request.site.given == {"locale": "fr_FR", "theme": "classic", "multisite": True}
    assert (request.compare_with, request.grade_scenarios) == ("HEAD", True)


def test_a_named_spec_replaces_the_default_one(tmp_path):
    (tmp_path / "ci.json").write_text('{"timeout": 7}')
    request = request_from(tmp_path, "strict: true", spec=tmp_path / "ci.json")
    assert (request.timeout, request.strict) == (7, False)


def test_required_plugins_are_merged_by_slug(tmp_path):
    spec = "required_plugins: [{plugin_slug: a}, {plugin_slug: b, version: '1.0'}]"
    required = request_from(tmp_path, spec, require=["b@>=2"]).required_plugins
    assert [(p.plugin_slug, p.version) for p in required] == [("a", None), ("b", ">=2")]


@pytest.mark.parametrize(
    ("text", "slug", "source"),
    [
        ("woocommerce", "woocommerce", None),
        ("https://example.com/dl/contact-form-7.5.9.zip?key=a/b", "contact-form-7", "url"),
        ("https://example.com/contact-form-7.zip", "contact-form-7", "url"),
        ("../my helper/", "my-helper", "local"),
        ("helper.zip", "helper", "local"),
    ],
)
def test_a_requirement_is_a_slug_url_or_path(text, slug, source):
    entry = parse_requirement(text)
    assert (entry["plugin_slug"], entry.get("source")) == (slug, source)


def test_a_download_does_not_flood_a_log(capsys):
    show = PlainProgress()
    for done in range(1001):
        show(Downloading(what="PHP", done=done, total=1000))
    assert capsys.readouterr().err.splitlines() == [
        f"Fetching PHP ({share}%)" for share in range(0, 101, 10)
    ]
