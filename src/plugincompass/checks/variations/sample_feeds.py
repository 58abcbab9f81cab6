"""Replies in the public formats of feeds, which a plugin reads with a parser and not by keys."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

from plugincompass.findings.records import HttpCall

_XML_PARSERS = re.compile(rb"simplexml_load_|SimpleXMLElement|loadXML")


def feed_for(call: HttpCall, callers: Iterable[bytes]) -> dict[str, object] | None:
    """The keys of a mock, if the call is WordPress's for a feed or a calling file parses such a format."""
    # The same all day, so that a journey's replay is the same journey.
    today = datetime.now(UTC).replace(hour=10, minute=0, second=0, microsecond=0)
    is_cores = any(frame.function == "fetch_feed" for frame in call.stack)
    code = b"".join(callers)
    if not is_cores and b"VEVENT" in code:
        return {"body": _calendar(today), "headers": {"content-type": "text/calendar"}}
    if is_cores or _XML_PARSERS.search(code):
        return {"body": _news(today), "headers": {"content-type": "application/rss+xml"}}
    return None


def _news(today: datetime) -> str:
    items = "".join(
        f"<item><title>News {day}</title><link>https://example.com/news/{day}</link>"
        f"<guid>https://example.com/news/{day}</guid><category>News</category>"
        f"<pubDate>{format_datetime(today - timedelta(day))}</pubDate>"
        "<description><![CDATA[<p>Some words.</p>]]></description>"
        f'<enclosure url="https://example.com/news/{day}.mp3" length="1000" type="audio/mpeg"/></item>'
        for day in (1, 2)
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?><rss version="2.0"><channel><title>News</title>'
        f"<link>https://example.com/</link><description>Some words.</description>{items}</channel></rss>"
    )


def _calendar(today: datetime) -> str:
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Example//Events//EN"]
    for day in (1, 8):
        start = today + timedelta(day)
        lines += ["BEGIN:VEVENT", f"UID:{day}@example.com", f"DTSTAMP:{today:%Y%m%dT%H%M%SZ}"]
        lines += [f"DTSTART:{start:%Y%m%dT%H%M%SZ}", f"DTEND:{start:%Y%m%d}T120000Z"]
        lines += [
            f"SUMMARY:Meeting {day}",
            "DESCRIPTION:Some words.",
            "LOCATION:Hall",
            "END:VEVENT",
        ]
    return "\r\n".join([*lines, "END:VCALENDAR", ""])
