import os
import stat
import struct
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from plugincompass.models.problems import InvalidRequest
from plugincompass.models.request import Slug
from plugincompass.plugins.header import read_headers
from plugincompass.plugins.reading import read_plugin, read_zip_files
from plugincompass.plugins.slug import make_slug, without_version

MAIN = "<?php\n/*\n * Plugin Name: Demo\n * Version: 1.2\n */\n"
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


class Link(str):
    """Content that stands for a symbolic link to this target."""


def write_folder(root: Path, files: dict[str, str]) -> Path:
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Link):
            (root / name).symlink_to(content)
        else:
            (root / name).write_bytes(content.encode())
    return root


def write_zip(path: Path, files: dict[str, str]) -> Path:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            info = zipfile.ZipInfo(name)
            if isinstance(content, Link):
                info.external_attr = stat.S_IFLNK << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return path


def patch_last_entry(path: Path, offset: int, value: bytes) -> Path:
    content = bytearray(path.read_bytes())
    start = content.rindex(b"PK\1\2") + offset
    content[start : start + len(value)] = value
    path.write_bytes(content)
    return path


def refusal(path: Path) -> InvalidRequest:
    with pytest.raises(InvalidRequest) as caught:
        read_plugin(path)
    return caught.value


@pytest.fixture(params=["folder", "flat zip", "zip with a top folder", "Windows zip"])
def pack(request, tmp_path):
    def pack(files: dict[str, str]) -> Path:
        if request.param == "folder":
            return write_folder(tmp_path / "demo", files)
        if request.param == "flat zip":
            return write_zip(tmp_path / "demo.1.2.zip", files)
        files = {f"demo/{name}": content for name, content in files.items()}
        if request.param == "Windows zip":
            files = {name.replace("/", "\\"): content for name, content in files.items()}
        return write_zip(tmp_path / "download.zip", files | {"__MACOSX/demo/._demo.php": ""})

    return pack


def test_every_form_gives_the_same_plugin(pack):
    path = pack({"a.php": MAIN, "demo.php": MAIN, "inc/café x.php": "é"})
    bundle = read_plugin(path)
    assert (bundle.basename, bundle.version) == ("demo/demo.php", "1.2")
    assert bundle.files["inc/café x.php"] == "é".encode()
    assert bundle.folder == (path if path.is_dir() else None)
    assert read_plugin(path, "a").basename == "a/a.php"


def test_one_file_comes_without_its_neighbours(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(write_folder(tmp_path, {"Mon Café.php": MAIN, "b.php": ""})))
    bundle = read_plugin(Path("~/Mon Café.php"))
    assert (bundle.slug, list(bundle.files)) == ("mon-cafe", ["Mon Café.php"])
    assert bundle.folder == tmp_path


def test_a_name_without_latin_letters_gives_way_to_the_main_file(tmp_path):
    assert read_plugin(write_folder(tmp_path / "插件", {"shop.php": MAIN})).slug == "shop"


def test_what_does_not_ship_is_left_out(pack):
    ignore = "\ufeff/tests\r\n*.md\r\n!KEEP.md\r\nvendor/\r\ndocs/**\r\n!docs/a\r\n.distignore\r\n"
    kept = ["KEEP.md", "inc/tests/a.php", "docs/a"]
    for_development = ["tests/a.php", "x.md", "js/node_modules/a.js", "vendor/a", "docs/b"]
    private = [".git/config", ".env", "inc/.env.local"]
    files = dict.fromkeys(kept + for_development + private, "")
    path = pack(files | {"demo.php": MAIN, ".distignore": ignore})
    whole = {"demo.php", ".distignore", *kept, *for_development}
    assert set(read_plugin(path).files) == ({"demo.php", *kept} if path.is_dir() else whole)
    assert set(read_plugin(path, whole=True).files) == whole


@pytest.mark.parametrize(
    "use",
    [
        "plugins_url( 'node_modules/@ui/chart/a.js', __FILE__ );",
        "$base = plugin_dir_url( __FILE__ ) . 'node_modules/'; $base . '@ui/chart/a.js';",
    ],
)
def test_a_folder_keeps_the_node_packages_that_it_uses(tmp_path, use):
    used = dict.fromkeys(["node_modules/@ui/chart/a.js", "node_modules/@ui/chart/b/c.css"], "")
    unused = dict.fromkeys(["node_modules/@ui/other/a.js", "node_modules/webpack/a.js"], "")
    bundled = {"build.js": "// ./node_modules/webpack/a.js", "use.php": f"<?php {use}"}
    folder = write_folder(tmp_path / "demo", {"demo.php": MAIN, **used, **unused, **bundled})
    assert set(read_plugin(folder).files) == {"demo.php", *used, *bundled}


def test_an_ignored_main_file_is_named(tmp_path):
    problem = refusal(write_folder(tmp_path / "demo", {"demo.php": MAIN, ".distignore": "*.php"}))
    assert ".distignore leaves out the plugin's main file, 'demo.php'" in problem.message


def test_a_plugin_one_folder_down_is_pointed_at(pack):
    problem = refusal(pack({"trunk/demo.php": MAIN, ".hidden.php": MAIN, "readme.txt": ""}))
    assert problem.code == "no_plugin_header"
    assert "trunk'" in problem.hint


@pytest.mark.parametrize("place", ["wp-content/plugins/demo/demo.php", "release/demo-1.2.zip"])
def test_a_plugin_or_zip_that_lies_deeper_is_pointed_at(pack, place):
    problem = refusal(pack({place: MAIN, "node_modules/a/a.php": MAIN, "readme.txt": ""}))
    assert f"{place.removesuffix('/demo.php')}'" in problem.hint
    assert "node_modules" not in problem.hint


def test_the_folders_of_other_tools_are_left_out_unless_the_code_names_them(tmp_path):
    shipped = {"demo.php": f"{MAIN} readfile( __DIR__ . '/.well-known/a' );", ".well-known/a": ""}
    tools = {f"{name}/bin/python": Link("/usr/bin/python3") for name in (".venv", "tools/env")}
    tools |= {"tools/env/pyvenv.cfg": "", ".idea/a.xml": "", "target/CACHEDIR.TAG": ""}
    assert set(read_plugin(write_folder(tmp_path / "demo", shipped | tools)).files) == set(shipped)


def test_links_inside_become_copies_without_loops_or_secrets(pack):
    links = {"lib": "inc", "inc/up": "..", "inc/b": "../lib/a", "x": "y", "y": "x", "c": ".env"}
    files = {"demo.php": MAIN, "inc/a": "A", ".env": "secret", "gone": Link("nothing")}
    bundle = read_plugin(pack(files | {name: Link(to) for name, to in links.items()}))
    copies = dict.fromkeys(["inc/a", "inc/b", "lib/a", "lib/b"], b"A")
    assert bundle.files == {"demo.php": MAIN.encode(), **copies}


def test_a_link_that_leaves_is_refused(pack):
    problem = refusal(pack({"demo.php": MAIN, "inc/out": Link("../../other")}))
    assert (problem.code, "inc/out" in problem.message) == ("path_leaves_plugin", True)


def test_an_ignored_link_may_leave(tmp_path):
    files = {"demo.php": MAIN, "vendor": Link("../other"), ".distignore": "vendor/"}
    path = write_folder(tmp_path / "demo", files)
    assert set(read_plugin(path).files) == {"demo.php", ".distignore"}


def test_pipes_are_never_opened(tmp_path):
    write_folder(tmp_path, {"demo.php": MAIN, "link.php": Link("pipe.php")})
    os.mkfifo(tmp_path / "pipe.php")
    assert list(read_plugin(tmp_path).files) == ["demo.php"]
    assert refusal(tmp_path / "pipe.php").code == "not_a_plugin"


def test_an_unreadable_file_is_named(tmp_path, monkeypatch):
    def deny(*_):
        raise PermissionError(13, "Permission denied")

    write_folder(tmp_path, {"demo.php": MAIN})
    # Modes do not stop root, who often runs these tests.
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", deny)
        problem = refusal(tmp_path)
    assert "demo.php' cannot be read: Permission denied" in problem.message


@pytest.mark.parametrize("name", ["nothing", "~no-such-user/x", "a\0b"])
def test_a_missing_path_is_refused(name):
    assert refusal(Path(name)).code == "plugin_not_found"


@pytest.mark.parametrize("name", ["../x.php", "a/../../x", "..\\x", "/x.php", "C:\\x.php"])
def test_a_zip_entry_that_leaves_is_refused(tmp_path, name):
    path = write_zip(tmp_path / "a.zip", {"demo.php": MAIN, name: ""})
    assert refusal(path).code == "path_leaves_plugin"


@pytest.mark.parametrize(("name", "cause"), [("./demo.php", "twice"), ("demo.php/a", "two kinds")])
def test_clashing_zip_entries_are_refused(tmp_path, name, cause):
    assert cause in refusal(write_zip(tmp_path / "a.zip", {"demo.php": MAIN, name: ""})).message


@pytest.mark.parametrize(
    ("offset", "value", "cause"),
    [
        (8, b"\1", "encrypted"),
        (10, b"\x0c", "other than Deflate"),
        (24, struct.pack("<I", 2**31), "200 MB"),
        (24, struct.pack("<I", 5), "damaged"),
        (24, struct.pack("<I", 0), "damaged"),
    ],
)
def test_zip_entries_that_cannot_be_unpacked(tmp_path, offset, value, cause):
    path = write_zip(tmp_path / "a.zip", {"demo.php": MAIN, "data": "0" * 100_000})
    assert cause in refusal(patch_last_entry(path, offset, value)).message


def test_a_folder_over_the_size_limit_is_refused(tmp_path):
    write_folder(tmp_path, {"demo.php": MAIN, "video": ""})
    os.truncate(tmp_path / "video", 201 * 2**20)
    assert "200 MB" in refusal(tmp_path).message


def test_too_many_files_are_refused(tmp_path):
    files = dict.fromkeys(map(str, range(30_000)), "") | {"demo.php": MAIN}
    assert "30,000 files" in refusal(write_zip(tmp_path / "a.zip", files)).message


def test_any_zip_can_be_read(tmp_path):
    assert read_zip_files(write_zip(tmp_path / "a.zip", {"top/a/b": "B"})) == {"a/b": b"B"}


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"<?php /* Plugin Name: A */ echo 1;", "A"),
        (b"<?php\r# plugin name:A ?>\rVersion: 1", "A"),
        (b"<?php\n$a = 'Plugin Name: A';", None),
        (b"<?php\n// Plugin Name:\n// A", None),
        (b"<?php\n// Plugin Name: 0", None),
        (b"\n" * 8192 + b"Plugin Name: A", None),
    ],
    ids=range(6),
)
def test_headers_are_read_as_wordpress_reads_them(content, name):
    assert read_headers(content).get("Plugin Name") == name


@pytest.mark.parametrize(
    ("stem", "name"),
    [
        ("akismet.5.3.1", "akismet"),
        ("shop-v1.2.0-beta1", "shop"),
        ("shop-1.2.3 (2)", "shop"),
        ("contact-form-7", "contact-form-7"),
        ("contact-form-7.6.0.1", "contact-form-7"),
    ],
)
def test_a_zip_name_loses_its_version(stem, name):
    assert without_version(stem) == name


@seeded
@given(st.text(max_size=150))
def test_any_name_makes_a_valid_slug(name):
    slug = make_slug(name)
    assert TypeAdapter(Slug).validate_python(slug) == make_slug(slug)


@seeded
@given(position=st.integers(0, 10_000), byte=st.integers(0, 255), cut=st.booleans())
def test_a_damaged_zip_is_refused_or_intact(tmp_path_factory, position, byte, cut):
    path = write_zip(tmp_path_factory.getbasetemp() / "damaged.zip", {"demo/demo.php": MAIN})
    content = bytearray(path.read_bytes())
    position %= len(content)
    content[position] = byte
    path.write_bytes(content[:position] if cut else content)
    try:
        assert list(read_plugin(path).files.values()) == [MAIN.encode()]
    except InvalidRequest as problem:
        assert problem.hint
