"""A run leaves the host as it found it, and shows strangers nothing."""

import httpx
import pytest

from plugincompass.hosts.choice import choose_host
from tests.ssh.plugins import hard_coding, marking
from tests.ssh.support import PATIENCE, changed, clean_snapshot, left_behind
from tests.stack.mariadb import PASSWORD
from tests.support import custom

# The SSH user cannot empty a folder that the web server's user made like this.
OWN_FOLDERS = """
register_activation_hook( __FILE__, function () {
    $folder = wp_upload_dir()['basedir'] . '/reports/deep';
    mkdir( $folder, 0755, true );
    file_put_contents( "$folder/report.txt", 'text' );
    chmod( $folder, 0755 );
    chmod( dirname( $folder ), 0755 );
} );
"""


@pytest.fixture(params=[False, True], ids=["single", "multisite"])
def isolated(request, ssh_settings):
    return changed(ssh_settings, multisite=request.param)


async def test_deleting_a_site_removes_all_that_it_made(ssh_host, isolated, run, make_plugin):
    before = await clean_snapshot(ssh_host, isolated)
    result = await run(make_plugin(marking("own") + OWN_FOLDERS), using=dict(isolated))
    assert result.errors == []
    assert (result.site_id in ssh_host.wp("site", "list", "--field=url")) == isolated.multisite
    (folder,) = ssh_host.path.glob("wp-content/plugincompass/files-*/**/reports/deep")
    assert (folder.stat().st_uid, folder.stat().st_mode & 0o777) == (
        ssh_host.web_account.pw_uid,
        0o755,
    )
    await choose_host(isolated).delete_site(result.site_id)
    assert await left_behind(ssh_host, isolated, before) == {}


async def test_cleanup_spares_what_only_looks_like_ours(ssh_host, ssh_settings, run, make_plugin):
    slug = "test-0123456789ab"
    number = ssh_host.wp("site", "create", f"--slug={slug}", "--porcelain")
    try:
        before = await clean_snapshot(ssh_host, ssh_settings)
        assert any(slug in path for _, _, path in before["sites"])
        result = await run(make_plugin(), using=dict(ssh_settings) | {"cleanup_delay": 0})
        assert result.errors == []
        assert await left_behind(ssh_host, ssh_settings, before) == {}
    finally:
        ssh_host.wp("site", "delete", number, "--yes")


async def test_hard_coded_table_names_never_reach_the_host(ssh_host, isolated, run, make_plugin):
    before = await clean_snapshot(ssh_host, isolated)
    prefix = ssh_host.options.table_prefix
    query = custom("query", f"wp db query 'DELETE FROM {prefix}usermeta' || true")
    plugin = make_plugin(hard_coding(prefix))
    result = await run(plugin, query, using=dict(isolated) | {"cleanup_delay": 0})
    assert result.status != "error", result.errors
    assert await left_behind(ssh_host, isolated, before) == {}


async def test_private_files_cannot_be_fetched(ssh_host, ssh_settings, run, make_plugin):
    plugin = make_plugin("error_log( 'private' . ' words' );", files={"asset.txt": "asset"})
    result = await run(plugin, using=dict(ssh_settings))
    ours = ssh_host.path / "wp-content/plugincompass"
    (folder,) = ours.glob(f"private-*/sites/{result.site_id}")
    files = [file for file in folder.rglob("*") if file.is_file()]
    assert any(b"private words" in file.read_bytes() for file in files)

    async with httpx.AsyncClient(timeout=PATIENCE) as browser:
        async with choose_host(ssh_settings).visit(result.site_id) as link:
            secret = (await browser.get(link)).cookies[f"plugincompass-secret-{result.site_id}"]
        browser.cookies.clear()
        for file in [*files, *ssh_host.path.rglob("*wp-config*")]:
            text = (await browser.get(f"{ssh_host.url}/{file.relative_to(ssh_host.path)}")).text
            assert not any(word in text for word in (secret, "private words", PASSWORD)), file
        listing = await browser.get(f"{ssh_host.url}/wp-content/plugincompass/")
        assert "private-" not in listing.text

    # A site's name is public, so it must not lead to the site's files.
    (asset,) = ours.glob("files-*/**/asset.txt")
    files_folder = asset.relative_to(ours).parts[0]
    assert result.site_id.removeprefix("test-") not in files_folder
    assert len(files_folder) >= len("files-") + 16
