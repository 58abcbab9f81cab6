"""What to tell the user when the model's provider fails."""

import re
from collections.abc import Container, Mapping
from typing import Any, NamedTuple

from plugincompass.builder.opencode import MODEL_HINT

OVERFLOW = "ContextOverflowError"
_MOST_QUOTED = 1000


class _Kind(NamedTuple):
    statuses: Container[int]
    # OpenCode gives no status with a retry, or when no answer came.
    words: str
    cause: str
    remedy: str


_NO_CREDIT = _Kind(
    (402,),
    r"insufficient.(quota|credit|balance|funds)|credit balance|billing",
    "The account at the model's provider has no credit left.",
    "Check the plan and billing there, or choose another model.",
)
_KINDS = (
    _NO_CREDIT,
    _Kind(
        (),
        # The server in these words is OpenCode's own.
        r"Unexpected server error\. Check server logs",
        "OpenCode failed before it asked a model, as it does when none is set up.",
        MODEL_HINT,
    ),
    _Kind(
        (401,),
        r"ProviderAuthError|api.?key|unauthori[sz]ed",
        "The model's provider did not accept the login.",
        "Run `opencode auth login` as this server's user, then send the message again.",
    ),
    _Kind(
        (403,),
        r"forbidden",
        "The provider does not let this account use the model.",
        "Check the account's access there, or choose another model.",
    ),
    _Kind(
        (404,),
        r"model.?not.?found|no (providers?|models?) (found|available)",
        "The model was not found.",
        f"Choose another model. To add one: {MODEL_HINT}",
    ),
    _Kind(
        (429,),
        r"rate.?limit|too many requests|usage limit|quota",
        "The model's provider limits how much this account may ask.",
        "Wait for the limit to pass, raise it at the provider, or choose another model.",
    ),
    _Kind(
        (408,),
        r"timed? ?out",
        "The model did not answer in time.",
        "Try again later, or choose another model.",
    ),
    _Kind(
        range(500, 600),
        r"overloaded|unavailable|server.(had an )?error|bad gateway",
        "The model's provider has a fault of its own.",
        "Try again later, or choose a model of another provider.",
    ),
    _Kind(
        (),
        r"connect|ENOTFOUND|ECONN|socket|fetch failed|certificate",
        "The model's provider cannot be reached.",
        "Check this server's network, and the provider's address in OpenCode's `opencode.json`.",
    ),
)
_TOO_LONG = _Kind(
    (),
    "",
    "The conversation is too long for the model, and OpenCode could not shorten it.",
    "Send a shorter message, or choose a model with a larger context.",
)
_OTHER = _Kind(
    (), "", "The request to the model failed.", "Send the message again, or choose another model."
)


def _kind_of(status: int | None, words: str) -> _Kind:
    named = [kind for kind in _KINDS if re.search(kind.words, words, re.IGNORECASE)]
    # Providers report an empty account under several statuses.
    if _NO_CREDIT in named:
        return _NO_CREDIT
    if status:
        return next((kind for kind in _KINDS if status in kind.statuses), _OTHER)
    return named[0] if named else _OTHER


def explain_error(error: Mapping[str, Any]) -> tuple[str, str]:
    """The cause and the remedy of an error that ended the answer."""
    name, data = error.get("name", "Error"), error.get("data") or {}
    status, said = data.get("statusCode"), str(data.get("message") or name)[:_MOST_QUOTED]
    kind = _TOO_LONG if name == OVERFLOW else _kind_of(status, f"{name} {said}")
    return f"{kind.cause} {f'HTTP {status}' if status else 'OpenCode reports'}: {said}", kind.remedy


def explain_retry(said: str, attempt: int, seconds: int) -> tuple[str, str]:
    kind = _kind_of(None, said)
    wait = f"{seconds} s" if seconds < 120 else f"{round(seconds / 60)} min"
    cause = (
        f"{kind.cause} Retry {attempt} follows in {wait}. OpenCode reports: {said[:_MOST_QUOTED]}"
    )
    remedy = "" if kind is _OTHER else f" If it goes on: {kind.remedy}"
    return cause, f"Wait, or press Stop.{remedy}"


def remedy_for_exit(said: str) -> str:
    """For an OpenCode that ended without reporting an error of the model."""
    if (kind := _kind_of(None, said)) is not _OTHER:
        return kind.remedy
    return (
        "Send the message again. If this repeats, try `opencode run hello` as this server's user."
    )
