"""The host's own WordPress."""

import shutil
from pathlib import Path

from plugincompass.hosts.embedded.archive import archive_dir
from tests.stack.accounts import give
from tests.stack.mariadb import PASSWORD
from tests.stack.servers import call
from tests.support import CACHE

_EXTRAS = Path(__file__).parent / "extras"
_CONTENT = """
$GLOBALS['wp_rewrite']->set_permalink_structure( '/%postname%/' );
flush_rewrite_rules( false );
wp_insert_post( array( 'post_title' => 'Host news', 'post_status' => 'publish', 'post_author' => 1 ) );
"""


def copy_files(folder, account, options):
    archive, www = archive_dir(CACHE), folder / "www"
    if not (archive / "wp-cli.phar").exists():
        raise RuntimeError("WordPress has not been fetched: run python -m tests.prefetch")
    call("cp", "-RP", archive / "wordpress", www)
    (www / "wp-content").unlink()
    (www / "wp-config.php").unlink()
    call("cp", "-RL", archive / "wp-content", www / "wp-content")
    (www / "wp-content/uploads").mkdir(exist_ok=True)
    shutil.copy(archive / "wp-cli.phar", folder.make("bin") / "wp")
    (folder / "bin/wp").chmod(0o755)
    folder.render(
        "wp-config.php", "www/wp-config.php", prefix=options.table_prefix, password=PASSWORD
    )
    folder.make("php.d")
    folder.render("no-mail.ini", "php.d/no-mail.ini")
    if options.web == "apache":
        folder.render("htaccess", "www/.htaccess")
    call("chmod", "-R", "u=rwX,go=rX", www)
    give(account, www)


def install(stack):
    how = ["multisite-install", "--subdomains"] if stack.options.subdomains else ["install"]
    owner = ["--admin_user=owner", "--admin_email=owner@example.test", "--skip-email"]
    stack.wp("core", *how, f"--url={stack.url}", "--title=The host", *owner)
    stack.wp("eval", _CONTENT)
    if stack.options.extras:
        _add_extras(stack)


def _add_extras(stack):
    content = stack.path / "wp-content"
    stack.folder.make("object-cache").chmod(0o777)
    stack.folder.make("www/wp-content/mu-plugins")
    for name in ("plugins/host-network.php", "mu-plugins/host-must-use.php", "object-cache.php"):
        shutil.copy(_EXTRAS / Path(name).name, content / name)
        (content / name).chmod(0o644)
    give(stack.ssh_account, content)
    network = ["--network"] if stack.options.subdomains else []
    stack.wp("plugin", "activate", "host-network", *network)
