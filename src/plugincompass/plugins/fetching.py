"""One GET, bounded in size, time and redirects, that never repeats a URL's secrets."""

import asyncio
import io
import logging
import re
from collections.abc import Callable, Mapping
from contextlib import aclosing
from contextvars import ContextVar
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

from plugincompass.models.problems import InvalidRequest

if TYPE_CHECKING:
    import httpx

MAX_DOWNLOAD_BYTES = 200 * 2**20
DOWNLOAD_SECONDS = 600
_MAX_ANSWER_BYTES = 10 * 2**20
_ANSWER_SECONDS = 30
_CONNECT_SECONDS, _SILENCE_SECONDS = 5, 30
_MOST_REDIRECTS = 5
_TRIES = 3
_LONGEST_PAUSE = 10
# Its value may hold a password.
UNUSABLE_PROXY = "HTTPS_PROXY, HTTP_PROXY or ALL_PROXY names a proxy that cannot be used."
PROXY_REMEDY = "Give a URL that starts with http://, https://, socks5:// or socks5h://."

Progress = Callable[[int, int | None], None]

# httpx logs whole URLs, and a licence key is often in the query.
_is_fetching = ContextVar("is_fetching", default=False)
for _logger in ("httpx", "httpcore.http11"):
    logging.getLogger(_logger).addFilter(lambda _: not _is_fetching.get())


class Unreachable(Exception):
    """No answer came, so a cached copy may stand in."""


class Unusable(Exception):
    """An answer came, and it is not what was asked for."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]


def shown(url: str) -> str:
    """A URL without its credentials and query."""
    return re.split(r"[?#]", re.sub(r"//[^/]*@", "//", url, count=1))[0]


async def fetch_answer(url: str) -> tuple[int, bytes]:
    body = io.BytesIO()
    reply = await fetch(url, body, most=_MAX_ANSWER_BYTES, seconds=_ANSWER_SECONDS)
    return reply.status, body.getvalue()


async def fetch(
    url: str,
    sink: IO[bytes],
    *,
    most: int,
    seconds: float,
    headers: Mapping[str, str] | None = None,
    progress: Progress = lambda _done, _total: None,
) -> Reply:
    import httpx
    from socksio import SOCKSError

    token = _is_fetching.set(True)
    try:
        async with (
            asyncio.timeout(seconds),
            _new_client(headers or {}) as client,
            aclosing(await _open_patiently(client, url)) as response,
        ):
            await _copy(response, sink, most, progress if response.is_success else None)
            return Reply(response.status_code, response.headers)
    except (TimeoutError, httpx.TimeoutException):
        raise Unreachable(f"{shown(url)} did not answer in time") from None
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.DecodingError, UnicodeError):
        raise Unusable(f"{shown(url)} does not lead to a file over http(s)") from None
    except httpx.ConnectError as error:
        raise Unreachable(f"{shown(url)} cannot be reached ({error})") from None
    except (httpx.HTTPError, SOCKSError) as error:
        # The text of these can quote what the server sent.
        raise Unreachable(f"{shown(url)} broke off ({type(error).__name__})") from None
    finally:
        _is_fetching.reset(token)


def _new_client(headers: Mapping[str, str]) -> "httpx.AsyncClient":
    import ssl

    import httpx
    import truststore

    # The system's store holds a company's own authority, which httpx's bundle lacks.
    authorities = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        return httpx.AsyncClient(
            timeout=httpx.Timeout(_SILENCE_SECONDS, connect=_CONNECT_SECONDS),
            headers={"User-Agent": "PluginCompass", **headers},
            verify=authorities,
        )
    except (ValueError, httpx.InvalidURL):
        raise InvalidRequest("invalid_setting", UNUSABLE_PROXY, PROXY_REMEDY) from None


async def _open_patiently(client: "httpx.AsyncClient", url: str) -> "httpx.Response":
    for tries_left in reversed(range(_TRIES)):
        response = await _open(client, url)
        if response.status_code != 429 and not response.is_server_error:
            return response
        await response.aclose()
        asked = re.fullmatch(r"[0-9]{1,9}", response.headers.get("Retry-After", ""))
        pause = int(asked[0]) if asked else 0.3
        if not tries_left or pause > _LONGEST_PAUSE:
            break
        await asyncio.sleep(pause)
    wait = f" and asked for a wait of {pause} s" if asked else ""
    raise Unreachable(f"{shown(url)} answered {response.status_code}{wait}")


async def _open(client: "httpx.AsyncClient", url: str) -> "httpx.Response":
    # httpx would read each redirect's body whole, however large.
    request = client.build_request("GET", url)
    for _ in range(_MOST_REDIRECTS + 1):
        response = await client.send(request, stream=True)
        if not response.next_request:
            return response
        await response.aclose()
        if response.next_request.url.scheme not in ("https", request.url.scheme):
            raise Unusable(f"{shown(url)} redirects to an address that is not https")
        request = response.next_request
    raise Unusable(f"{shown(url)} redirects more than {_MOST_REDIRECTS} times")


async def _copy(
    response: "httpx.Response", sink: IO[bytes], most: int, progress: Progress | None
) -> None:
    total, done = int(response.headers.get("Content-Length", 0)) or None, 0
    async for chunk in response.aiter_bytes():
        done += len(chunk)
        if max(done, total or 0) > most:
            raise Unusable(f"{shown(str(response.url))} is over the limit of {most / 2**20:g} MB")
        sink.write(chunk)
        if progress:
            progress(response.num_bytes_downloaded, total)
