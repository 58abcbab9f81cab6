"""The backstop for a request that the probe cannot stop."""

import asyncio
import time
from typing import TYPE_CHECKING, Any

from plugincompass.checks.site.request import Request
from plugincompass.findings.records import End, Hang

if TYPE_CHECKING:
    from plugincompass.checks.site.step import Step


async def answers_in_time(step: "Step", sending: asyncio.Future[Any]) -> bool:
    """Waiting for a worker does not count."""
    began, limit = None, step.limit
    allowed = limit.seconds + limit.grace
    # PHP's own limit, which names the line, is in whole seconds and must get its turn first.
    least_work = max(limit.seconds / 2, min(limit.cpu_seconds, limit.seconds / 3) + 2)
    while not (await asyncio.wait([sending], timeout=0.2))[0]:
        if began is None and await step.session.journal.running(step.tag):
            began = time.monotonic()
        if began is None or (elapsed := time.monotonic() - began) < allowed:
            continue
        if step.without_plugin or elapsed / await _slowdown(step) >= least_work:
            (await step.records()).append(Hang(seconds=elapsed))
            await step.session.site.stop_requests()
            return False
        allowed = elapsed + limit.seconds / 2
    return True


async def _slowdown(step: "Step") -> float:
    """How many times longer than its own work a request takes on the host just now."""
    bare = step.session.unjudged(step.limit, without_plugin=True)
    page = await bare.request(Request("/wp-login.php", follow=False))
    return max([1, *(end.seconds / max(end.cpu_seconds, 0.1) for end in page.records.of(End))])
