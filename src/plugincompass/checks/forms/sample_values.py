"""A valid value for something, going by what it is called."""

import re
import zlib
from datetime import date, timedelta

_LETTERS = "bcdfghjkmnpqrstvwxz"
TOKEN = re.compile(f"zq[{_LETTERS}]{{4}}")
IMPOSSIBLE_DATE = "2030-13-45"
# Every record that the audit names starts with it.
FIRST_WORD = "Sample"
OUR_WORDS = re.compile(f"{FIRST_WORD} {TOKEN.pattern}")
# The first that matches one of the name's words wins.
_KINDS = {
    "email": r"e?mails?|recipients?",
    "url": r"urls?|website|link|uri|href|homepage|endpoint|webhook|src",
    "domain": r"domains?|hosts?|hostname",
    "color": r"colou?rs?|background|bg",
    "tel": r"(tele)?phone|tel|mobile|whatsapp|fax",
    "id": r"ids?",
    "number": r"count|number|num|qty|quantity|limit|amount|price|cost|fee|size|width|height|days"
    r"|hours|minutes|seconds|age|max|min|length|per|total|rating|stars|score|columns|cols|rows"
    r"|offset|paged?|index|priority|interval|delay|timeout|duration|percent|rate|seats|guests"
    r"|margin|padding|radius|speed|depth|level|weight|votes|threshold|wpm|stock|points",
    "year": r"year",
    "date": r"date|day|deadline|dob|birthday|until|expires?|expiry|due",
    "time": r"time|opens?|closes?",
    "postcode": r"zip|postcode|postal",
    "ip": r"ips?",
    "password": r"pass(word)?|pwd",
    "code": r"css|js|javascript|scripts?|php|snippet|html",
    "slug": r"slug|key|code|token|secret|class|prefix|username|login|handle|sku|tag|base",
    "words": r"(first|last|full|nick)?name|title|text|label|message|subject|description|notes?"
    r"|content|comments?|heading|caption|body|question|answer|city|address|company|search|s|q"
    r"|query|term|summary|author|intro|notice|reason|quote|excerpt|subtitle|tagline|location",
}


def token_for(name: str) -> str:
    """Letters that no page holds by chance, and the same in every run."""
    number = zlib.crc32(name.encode(errors="replace"))
    return "zq" + "".join(_LETTERS[number // 19**place % 19] for place in range(4))


def words_of(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def kind_of(*names: str) -> str | None:
    """The last word says most: email_subject is words, and subject_email an address."""
    for name in names:
        for word in reversed(words_of(name)):
            if kind := next((k for k, known in _KINDS.items() if re.fullmatch(known, word)), None):
                return kind
    return None


def sample_of(kind: str | None, name: str) -> str:
    """`kind` is an input's type, or what `kind_of` gave."""
    token, day = token_for(name), date.today() + timedelta(days=30)
    is_end = re.search(r"end|out|until|to\b|close", name, re.I)
    if re.search(r"birth|dob|from|since", name, re.I):
        day -= timedelta(days=30 * 365)
    elif is_end:
        day += timedelta(days=2)
    samples = {
        "email": f"{token}@example.com",
        "url": f"https://example.com/{token}",
        "domain": "example.com",
        "color": "#1a7f5a",
        "tel": "+15555550123",
        "id": "1",
        "number": "3",
        "year": str(day.year),
        "date": day.isoformat(),
        "datetime-local": f"{day}T10:30",
        "date-time": f"{day}T10:30:00",
        "month": f"{day:%Y-%m}",
        "week": f"{day:%G-W%V}",
        "time": "12:30" if is_end else "10:30",
        "postcode": "10115",
        "ip": "192.0.2.7",
        "password": "Zq7-sample-Passw0rd",
        # A comment in CSS, JavaScript and PHP alike.
        "code": f"/* {token} */",
        "slug": token,
    }
    return samples.get(kind or "", f"{FIRST_WORD} {token}")
