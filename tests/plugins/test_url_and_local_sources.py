import logging
import os

import pytest

from plugincompass.models.problems import HostError
from plugincompass.plugins import fetching
from plugincompass.plugins.requested import slug_of_source
from tests.directory import plugin_zip
from tests.plugins.support import chosen, refusal
from tests.support import codes


async def test_a_changed_file_is_noticed_and_the_last_one_serves_offline(resolve, directory):
    entry, runs = {"source_url": f"{directory.url}/get"}, []
    for version in ("1.0", "2.0"):
        directory.files["/get"] = plugin_zip("shop-main", version)
        runs.append(await resolve(entry))
    directory.is_down = True
    runs.append(await resolve(entry))
    loaded = [run.dependencies[0].load() for run in runs]
    assert [bundle.version for bundle in loaded] == ["1.0", "2.0", "2.0"]
    assert {bundle.slug for bundle in loaded} == {"shop"}
    assert [codes(run.warnings) for run in runs] == [[], [], ["dependency_from_cache"]]


async def test_an_unchanged_file_is_revalidated(resolve, directory, monkeypatch):
    replies = [(200, {"ETag": '"a"'}, plugin_zip("shop", "1.0")), (304, {}, b"")]
    directory.answer = lambda _: replies.pop(0)
    sent, fetch = [], fetching.fetch

    def noting_headers(*arguments, **options):
        sent.append(options["headers"])
        return fetch(*arguments, **options)

    monkeypatch.setattr(fetching, "fetch", noting_headers)
    for _ in range(2):
        assert chosen(await resolve({"source_url": f"{directory.url}/get"})) == ["shop 1.0"]
    assert sent == [{}, {"If-None-Match": '"a"'}]


@pytest.mark.parametrize("path", ["/absent", "/page", "/loop", "/large", "/elsewhere", "/busy"])
async def test_a_failure_never_shows_a_urls_secrets(
    resolve, directory, cold, caplog, monkeypatch, path
):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setattr(fetching, "MAX_DOWNLOAD_BYTES", 1000)
    directory.files |= {"/page": b"<html>", "/large": plugin_zip("shop", "1.0", "x" * 1000)}
    directory.redirects |= {"/loop": "loop?key=s3cret", "/elsewhere": "ftp://127.0.0.1/?s3cret"}
    directory.is_down = path == "/busy"
    url = f"{directory.url.replace('//', '//me:s3cret@')}{path}?key=s3cret"
    code = "dependency_unavailable" if directory.is_down else "dependency_download_failed"
    said = await refusal(resolve({"source_url": url}), "dependency", code)
    records = "".join(record.read_text() for record in cold.cache_dir.rglob("*.json"))
    assert "s3cret" not in said + caplog.text + records


async def test_a_download_has_a_deadline(resolve, directory, monkeypatch):
    monkeypatch.setattr(fetching, "DOWNLOAD_SECONDS", 0)
    entry = {"source_url": directory.add_plugin("shop", "1.0")}
    assert "in time" in await refusal(resolve(entry), "dependency", "dependency_unavailable")


async def test_an_unchanged_folder_is_not_read_again(resolve, make_plugin, monkeypatch):
    entry = {"source_url": str(make_plugin(slug="shop", files={"node_modules/a.js": "a"}))}
    (first,) = (await resolve(entry)).dependencies
    assert "node_modules/a.js" in first.load().files
    monkeypatch.delattr("plugincompass.plugins.dependency.read_plugin")
    assert (await resolve(entry)).dependencies == [first]


async def test_an_edit_that_keeps_size_and_date_is_noticed(resolve, make_plugin):
    file = make_plugin(slug="shop", files={"inc/a.php": "old"}) / "inc/a.php"
    entry, was = {"source_url": str(file.parents[1])}, file.stat()
    (before,) = (await resolve(entry)).dependencies
    while file.stat().st_ctime_ns == was.st_ctime_ns:
        file.write_text("new")
        os.utime(file, ns=(was.st_atime_ns, was.st_mtime_ns))
    (after,) = (await resolve(entry)).dependencies
    assert after.load().files["inc/a.php"] == b"new"
    with pytest.raises(HostError, match="changed before use"):
        before.load()


async def test_a_missing_folder_names_the_dependency(resolve, tmp_path):
    entry = {"source_url": str(tmp_path / "absent")}
    assert "required plugin shop" in await refusal(resolve(entry), "request", "plugin_not_found")


@pytest.mark.parametrize(
    ("place", "slug"),
    [
        ("/zips/woocommerce.10.9.zip", "woocommerce"),
        ("/zips/woocommerce-10.9.0.zip", "woocommerce"),
        ("/zips/woocommerce-main.zip", "woocommerce"),
        ("/zips/woocommerce.10.9 (1).zip", "woocommerce"),
        ("/zips/contact-form-7.6.0.1.zip", "contact-form-7"),
        ("https://example.com/woocommerce.latest-stable.zip?key=a/b", "woocommerce"),
        ("https://example.com/owner/shop/archive/refs/tags/v1.2.0.zip", "shop"),
        ("https://example.com/owner/shop/-/archive/main/shop-main.zip", "shop"),
        ("https://example.com/owner/repo/releases/download/1.2/shop.zip", "shop"),
        ("https://example.com/files/archive/shop.1.2.zip", "shop"),
    ],
)
def test_a_files_name_gives_the_slug_that_headers_use(place, slug):
    assert slug_of_source(place) == slug
