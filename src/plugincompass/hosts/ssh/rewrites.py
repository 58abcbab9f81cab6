"""The web server rules that send a test site's URLs to WordPress."""

import re

_BEGIN, _END = "# BEGIN PluginCompass", "# END PluginCompass"
_SITE = "test-[0-9a-f]{12}"


def without_apache_rules(htaccess: str) -> str:
    return re.sub(rf"{_BEGIN}\r?\n.*?{_END}\r?\n", "", htaccess, flags=re.S)


def with_apache_rules(htaccess: str, base: str) -> str:
    """Our block comes first and matches test sites alone. `base` is the URL's path, or empty."""
    authorization = "E=HTTP_AUTHORIZATION:%{HTTP:Authorization}"
    return f"""{_BEGIN}
<IfModule mod_rewrite.c>
RewriteEngine On
RewriteRule ^({_SITE})/wp-admin$ {base}/$1/wp-admin/ [R=301,L]
RewriteRule ^{_SITE}/(wp-(content|admin|includes)/.*|(index|xmlrpc|wp-[a-z-]+)\\.php)$ {base}/$1 [L]
RewriteRule ^{_SITE}(/.*)?$ {base}/index.php [{authorization},L]
RewriteCond %{{HTTP_HOST}} ^{_SITE}\\.
RewriteCond %{{REQUEST_FILENAME}} !-f
RewriteCond %{{REQUEST_FILENAME}} !-d
RewriteRule . {base}/index.php [{authorization},L]
</IfModule>
{_END}
{without_apache_rules(htaccess)}"""


def nginx_rules(base: str) -> str:
    return f"""\
rewrite "^{base}/{_SITE}/wp-admin$" $uri/ permanent;
rewrite "^{base}/{_SITE}/(wp-(content|admin|includes)/.*|(index|xmlrpc|wp-[a-z-]+)\\.php)$" {base}/$1 last;
rewrite "^{base}/{_SITE}(/.*)?$" {base}/index.php last;
"""
