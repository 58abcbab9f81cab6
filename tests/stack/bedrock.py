"""Turns a plain WordPress into Bedrock's layout."""

from tests.stack.accounts import give
from tests.stack.servers import call

_WP_CONFIG = """<?php
require_once dirname(__DIR__) . '/bedrock-config.php';
require_once dirname(__DIR__) . '/application.php';
require_once ABSPATH . 'wp-settings.php';
"""
_INDEX = "<?php define('WP_USE_THEMES', true); require __DIR__ . '/wp/wp-blog-header.php';"


def rearrange(folder, account, url):
    www = folder / "www"
    core = www.rename(folder / "core")
    folder.make("www")
    (core / "wp-content").rename(www / "app")
    plain = (core / "wp-config.php").read_text().partition("/* That's all")[0]
    (core / "wp-config.php").unlink()
    core.rename(www / "wp")
    places = {
        "WP_HOME": url,
        "WP_SITEURL": f"{url}/wp",
        "WP_CONTENT_DIR": www / "app",
        "WP_CONTENT_URL": f"{url}/app",
    }
    plain += "".join(f"define( '{name}', '{value}' );\n" for name, value in places.items())
    (folder / "application.php").write_text(
        plain.replace("define(", r"Roots\WPConfig\Config::define(")
        + "Roots\\WPConfig\\Config::apply();\n"
        + f"defined( 'ABSPATH' ) || define( 'ABSPATH', '{www}/wp/' );\n"
    )
    folder.render("bedrock-config.php")
    (www / "wp-config.php").write_text(_WP_CONFIG)
    (www / "index.php").write_text(_INDEX)
    call("chmod", "644", folder / "application.php", www / "wp-config.php", www / "index.php")
    give(account, www)
