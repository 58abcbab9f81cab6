"""One user's cookies and nonces on a site."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field

import httpx

from plugincompass.checks.site.request import Page


def _is_auth_cookie(name: str) -> bool:
    return name.startswith("wordpress_") and name != "wordpress_test_cookie"


@dataclass
class Login:
    jar: httpx.Cookies = field(default_factory=httpx.Cookies)
    auth_cookies: dict[str, str] = field(default_factory=dict)
    nonces: dict[str, str] = field(default_factory=dict)
    # Made with the plugin loaded, in a request that was made anyway.
    plugin_nonces: dict[str, str] = field(default_factory=dict)

    @classmethod
    def with_cookies(
        cls, site_url: str, cookies: Mapping[str, str], nonces: Mapping[str, str]
    ) -> "Login":
        login, path = cls(auth_cookies=dict(cookies), nonces=dict(nonces)), httpx.URL(site_url).path
        lines = [("set-cookie", f"{n}={v}; Path={path.rstrip('/')}/") for n, v in cookies.items()]
        login.keep_cookies(Page(f"{site_url}/", 200, headers=httpx.Headers(lines)))
        return login

    def copy(self) -> "Login":
        jar = httpx.Cookies()
        for cookie in self.jar.jar:
            jar.jar.set_cookie(copy.copy(cookie))
        return Login(jar, self.auth_cookies, self.nonces, dict(self.plugin_nonces))

    def cookie_header(self, url: str) -> str:
        request = httpx.Request("GET", url)
        self.jar.set_cookie_header(request)
        return str(request.headers.get("cookie", ""))

    def keep_cookies(self, page: Page) -> None:
        if "set-cookie" in page.headers:
            lines = [("set-cookie", line) for line in page.headers.get_list("set-cookie")]
            headers = httpx.Headers(lines, encoding="utf-8")
            request = httpx.Request("GET", page.url)
            self.jar.extract_cookies(httpx.Response(200, headers=headers, request=request))

    @property
    def has_changed_user(self) -> bool:
        """Whether a page has logged this browser in or out."""
        now = {(c.name, c.value) for c in self.jar.jar if _is_auth_cookie(c.name)}
        return now != set(self.auth_cookies.items())

    def drop_auth_cookies(self) -> None:
        for cookie in [cookie for cookie in self.jar.jar if _is_auth_cookie(cookie.name)]:
            self.jar.jar.clear(cookie.domain, cookie.path, cookie.name)
