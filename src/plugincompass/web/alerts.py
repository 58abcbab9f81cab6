"""One alert when a check starts to fail, and one when it recovers."""

import logging
from dataclasses import dataclass, field

from apprise import Apprise, NotifyFormat, NotifyType

from plugincompass.models.health import Health
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.settings import Settings

log = logging.getLogger(__name__)


@dataclass
class _Receiver:
    service: Apprise
    # The failures that it has been told of. What could not be delivered is tried again.
    knows: set[str] = field(default_factory=set)


class Alerts:
    def __init__(self, settings: Settings) -> None:
        # Its messages quote the URLs, which hold credentials.
        logging.getLogger("apprise").disabled = True
        self._host = settings.temporal_address or settings.host or "the embedded host"
        urls = settings.alert_urls.get_secret_value().split() if settings.alert_urls else []
        self._receivers = [_Receiver(Apprise(url)) for url in urls]
        for number, receiver in enumerate(self._receivers, 1):
            if not len(receiver.service):
                raise InvalidRequest(
                    "invalid_setting",
                    f"URL number {number} in PLUGINCOMPASS_ALERT_URLS is not one that Apprise knows.",
                    "Write it as Apprise's documentation does, such as json://host/path.",
                )

    async def tell(self, health: Health) -> None:
        failed = {
            c.name: f"{c.detail} {c.remedy or ''}" for c in health.checks if c.status == "failed"
        }
        # A check that another's failure kept from running has not recovered.
        unknown = {check.name for check in health.checks if check.status == "skipped"}
        for receiver in self._receivers:
            if new := sorted(failed.keys() - receiver.knows):
                body = "\n".join(f"{name}: {failed[name]}" for name in new)
                if await self._send(receiver, NotifyType.FAILURE, "failing", new, body):
                    receiver.knows.update(new)
            if mended := sorted(receiver.knows - failed.keys() - unknown):
                body = "\n".join(f"{name} works again." for name in mended)
                if await self._send(receiver, NotifyType.SUCCESS, "recovered", mended, body):
                    receiver.knows.difference_update(mended)

    async def _send(
        self, receiver: _Receiver, kind: NotifyType, news: str, names: list[str], body: str
    ) -> bool:
        title = f"PluginCompass on {self._host}: {', '.join(names)} {news}"
        sent = await receiver.service.async_notify(
            body, title, notify_type=kind, body_format=NotifyFormat.TEXT
        )
        if not sent:
            log.warning("An alert could not be delivered, and will be tried again: %s", title)
        return bool(sent)
