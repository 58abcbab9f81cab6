"""The links in wp-admin's menu."""

from urllib.parse import parse_qs, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

from plugincompass.checks.site.request import Page


def slug_of(url: str) -> str:
    return parse_qs(urlsplit(url).query).get("page", [""])[0]


def plugin_page_links(page: Page | None, site_url: str) -> list[str]:
    """Relative to the site, and as a browser sends them: without the fragment."""
    if not page:
        return []
    nodes = LexborHTMLParser(page.text).css("#adminmenu a[href]")
    urls = (urljoin(page.url, node.attributes["href"] or "").partition("#")[0] for node in nodes)
    own = (url.removeprefix(site_url) for url in urls if url.startswith(f"{site_url}/"))
    return list(dict.fromkeys(filter(slug_of, own)))
