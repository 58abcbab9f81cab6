"""A form, link or call as a bare request, so that its nonce and its sender can be changed."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from plugincompass.checks.guards.replaying import Replayer
from plugincompass.checks.site.request import Page, Pairs, Told
from plugincompass.checks.site.retelling import scenario
from plugincompass.checks.uses import Use
from plugincompass.findings.records import NonceUse

STORES_NOTHING = {"any_status": True, "stores": False}
_WRONG_NONCE = "0123456789"


@dataclass(frozen=True)
class RawCall:
    # What makes the page that it is sent to.
    before: tuple[Told, ...]
    # Without its nonce.
    told: Told
    nonce_action: str = ""
    nonce_field: str = ""

    def _as(self, name: str, user: str, **keys: Any) -> tuple[Told, ...]:
        given = {"name": name[:120], "user": user, "assertions": STORES_NOTHING}
        return (*self.before, self.told | given | keys)

    def without_nonce(self, user: str) -> list[tuple[Told, ...]]:
        """With none, and then with a wrong one."""
        tries = [self._as("With no nonce it stores nothing", user)]
        if self.nonce_field:
            data = self.told.get("data", {}) | {self.nonce_field: _WRONG_NONCE}
            tries.append(self._as("With a wrong nonce it stores nothing", user, data=data))
        return tries

    def sent_by(self, role: str, *, has_nonce: bool) -> tuple[Told, ...]:
        nonce = {"nonce_action": self.nonce_action, "nonce_field": self.nonce_field}
        keys = {key: value for key, value in nonce.items() if value and has_nonce}
        return self._as(f"Sent as {role} it stores nothing", role, **keys)


async def raw_call(replayer: Replayer, use: Use) -> RawCall | None:
    told = use.scenarios[-1]
    if use.kind in ("action", "route"):
        bare = {key: value for key, value in told.items() if not key.startswith("nonce_")}
        return RawCall((), bare, told.get("nonce_action", ""), told.get("nonce_field", ""))
    if not (prepared := await replayer.prepare(use.scenarios)):
        return None
    request, page = prepared
    site = replayer.session.site.facts.url
    address = urlsplit(request.url.removeprefix(site))
    query, nonces = parse_qsl(address.query), _nonces_on(page)
    found = next(
        ((nonces[v], name) for name, v in (*request.fields, *query) if v in nonces), ("", "")
    )

    def portable(pairs: Pairs) -> Pairs:
        kept = (pair for pair in pairs if pair[1] not in nonces and pair[0] != "_wp_http_referer")
        return [(name, value.replace(site, "{site_url}")) for name, value in kept]

    url, before = address.path, tuple[Told, ...]()
    if "shortcode" in use.scenarios[0] and "/wp-admin/" not in url:
        where = {"page": {"selector": "link[rel=canonical]", "attribute": "href"}}
        content = use.scenarios[0]["shortcode"]
        before = (scenario(f"Show {content}", "shortcode", shortcode=content, capture=where),)
        url = "{page}" if url.startswith("/page-") else url
    if request.method == "GET":
        data = _as_data(portable(query))
    else:
        url += f"?{urlencode(portable(query))}" if query else ""
        data = _as_data(portable(request.fields))
    bare = scenario("", "endpoint", url=url, method=request.method, data=data)
    return RawCall(before, bare, *found)


def _nonces_on(page: Page | None) -> dict[str, str]:
    uses = page.records.of(NonceUse) if page else []
    return {use.value: use.action for use in uses if use.use == "made"}


def _as_data(pairs: Pairs) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for name, value in pairs:
        if name.endswith("[]"):
            data.setdefault(name[:-2], [])
            data[name[:-2]] = (
                [*data[name[:-2]], value] if isinstance(data[name[:-2]], list) else [value]
            )
        else:
            data[name] = value
    return data
