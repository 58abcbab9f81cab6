"""A machine with no PHP, database, web server or browser, and a user who is not root."""

import json

import pytest

from plugincompass.hosts.embedded.mysql import MARIADB
from plugincompass.hosts.packages.install import install
from plugincompass.models.events import ignore_event
from plugincompass.models.problems import HostError
from tests.bare_machine import on_a_bare_machine
from tests.front_ends.support import run_cli
from tests.mirror import Mirror, apt_configuration
from tests.support import CACHE, DEBIAN_MIRROR, EXAMPLE, custom

pytestmark = pytest.mark.server
DRAWS = 'wp eval \'imagepng( imagecreatetruecolor( 2, 2 ), "a.png" ); echo getimagesize( "a.png" )[3];\''


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    with Mirror(DEBIAN_MIRROR) as server:
        monkeypatch.setenv("APT_CONFIG", apt_configuration(tmp_path, server.source))
        yield server


def test_the_first_run_obtains_a_whole_stack_and_later_ones_need_no_mirror(
    mirror, cli_env, tmp_path
):
    (cache := tmp_path / "fresh/cache").mkdir(parents=True)
    (cache / "runtime").symlink_to(CACHE / "runtime")
    env = cli_env | {"PLUGINCOMPASS_HOME": str(cache.parent), "PLAYWRIGHT_BROWSERS_PATH": "/absent"}
    scenarios = [
        custom("gd", DRAWS, contains=['width="2"']),
        {"name": "browser", "type": "visual", "url": "/", "expected_text": "Hello world"},
    ]
    spec = {"audit": False, "database": "mysql", "test_scenarios": scenarios}
    (tmp_path / "spec.json").write_text(json.dumps(spec))

    def run():
        arguments = ("test", EXAMPLE, "--spec", "spec.json", "--json")
        done = run_cli(env, *arguments, cwd=tmp_path, command=on_a_bare_machine())
        result = json.loads(done.stdout)
        assert (result["status"], result["errors"]) == ("passed", [])
        assert result["environment"]["stand_ins"] == []
        assert result["environment"]["database"].startswith("MariaDB")
        return done.stderr

    progress = run()
    assert all(f"Fetching {part} (100%)" in progress for part in ("MariaDB", "nginx", "Chromium"))
    assert "Fetching PHP" in progress
    mirror.files = tmp_path
    assert "Fetching" not in run()


async def test_a_spoilt_download_leaves_nothing_and_the_next_recovers(mirror, tmp_path):
    for spoil in (lambda content: content[:-1000], lambda content: content[::-1]):
        mirror.spoil = lambda path, content, spoil=spoil: (
            spoil(content) if "mariadb-server-core" in path else content
        )
        with pytest.raises(HostError, match="apt could not fetch MariaDB"):
            await install(MARIADB, tmp_path, ignore_event)
        assert [path for path in tmp_path.glob("programs/*mariadb*") if path.is_dir()] == []
    mirror.spoil = lambda path, content: content
    assert (await install(MARIADB, tmp_path, ignore_event) / MARIADB.programs[0]).is_file()


async def test_a_mirror_whose_signature_does_not_hold_is_not_used(mirror, tmp_path):
    mirror.spoil = lambda path, content: content.replace(b"Origin: Debian", b"Origin: Others")
    assert await install(MARIADB, tmp_path, ignore_event) is None
