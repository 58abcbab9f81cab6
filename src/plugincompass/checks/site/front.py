"""What stands in front of a site on a real host. The site's side is php/ssh/front.php."""

import secrets

import httpx

from plugincompass.hosts.base import SiteFacts
from plugincompass.hosts.basic_auth import password_needed
from plugincompass.models.problems import HostError

ANSWERS = "x-plugincompass-answers"
# What the site answers to a request that asked no question, such as a browser's.
NO_QUESTION = "-"
_QUESTION = "X-PluginCompass-Question"
_OUR_CACHE_CONTROL = "private, no-store, x-plugincompass"


def address_request(headers: httpx.Headers, site: SiteFacts) -> None:
    headers[_QUESTION] = secrets.token_hex(8)
    if site.authorization:
        if own := headers.get("Authorization"):
            headers["X-PluginCompass-Authorization"] = own
        headers["Authorization"] = site.authorization


def refusal_of(
    url: str, sent: httpx.Headers, reply: httpx.Response, site: SiteFacts
) -> HostError | None:
    """Why this reply is not the site's answer to this request."""
    if reply.headers.get(ANSWERS, sent[_QUESTION]) != sent[_QUESTION]:
        return cache_in_the_way(url)
    is_from_site = ANSWERS in reply.headers or "x-plugincompass-request" in reply.headers
    # A plugin may guard its own files with an .htaccess.
    if asks_for_password(reply) and not is_from_site and not url.startswith(site.content_url):
        return password_needed(url, site.authorization)
    return None


def asks_for_password(reply: httpx.Response) -> bool:
    challenge = reply.headers.get("www-authenticate", "")
    return reply.status_code == 401 and "basic" in challenge.lower()


def remove_our_cache_control(headers: httpx.Headers) -> None:
    """So that an assertion on this header is about the plugin."""
    if _OUR_CACHE_CONTROL in (value := headers.get("cache-control", "")):
        del headers["cache-control"]
        if rest := value.replace(_OUR_CACHE_CONTROL, "").strip(", "):
            headers["cache-control"] = rest


def cache_in_the_way(url: str) -> HostError:
    return HostError(
        "page_cache",
        f"A page cache is in the way: {url} gave the reply to an earlier request, although that "
        "forbade caching. Strangers can be given a test site's pages too.",
        "Make the cache pass over every URL that matches test-[0-9a-f]{12}, or obey "
        "Cache-Control. In nginx, take X-Accel-Expires out of fastcgi_ignore_headers.",
    )
