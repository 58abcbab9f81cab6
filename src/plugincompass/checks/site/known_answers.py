"""Pages that need not be asked for again, since the site is back where it was when it gave them."""

from collections.abc import Mapping
from dataclasses import replace

from plugincompass.checks.site.request import Page
from plugincompass.findings.records import Begin, CheckpointDone, End, NonceUse, ShutDown

# A page with any other record wrote, called out or went wrong.
_UNEVENTFUL = (Begin, End, ShutDown, NonceUse, CheckpointDone)
_MOST_PAGES = 40
Key = tuple[object, ...]


def key_of(state: object, method: str, url: str, headers: Mapping[str, str]) -> Key | None:
    """None for a request whose answer may depend on more than the checkpoint holds."""
    cookies = headers.get("Cookie", "").split(";")
    is_plain = state and method == "GET" and _are_wordpresses(cookies)
    return (state, url, *sorted(headers.items())) if is_plain else None


def _are_wordpresses(cookies: list[str]) -> bool:
    """A plugin's own cookie may stand for a PHP session, which no checkpoint restores."""
    return all(c.strip().startswith(("wordpress_", "wp-settings")) for c in cookies if c)


class KnownAnswers:
    def __init__(self) -> None:
        self._pages: dict[Key, Page] = {}

    def recall(self, key: Key | None) -> Page | None:
        return replace(self._pages[key]) if key and key in self._pages else None

    def keep(self, key: Key | None, page: Page) -> None:
        is_whole = page.status == 200 and page.records.of(End) and not page.truncated
        is_uneventful = all(isinstance(record, _UNEVENTFUL) for record in page.records)
        if (
            key
            and is_whole
            and is_uneventful
            and _are_wordpresses(page.headers.get_list("set-cookie"))
        ):
            self._pages[key] = replace(page)
            if len(self._pages) > _MOST_PAGES:
                del self._pages[next(iter(self._pages))]
