"""One post, term or user to try things on."""

import shlex
from dataclasses import dataclass
from typing import Literal

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.site import evidence
from plugincompass.checks.site.replies import SampleUrls
from plugincompass.checks.site.request import ADMINISTRATOR, Request
from plugincompass.checks.site.retelling import command
from plugincompass.checks.site.step import Step

Kind = Literal["post", "term", "user"]
_TOLD_ID = "{sample_id}"


@dataclass(frozen=True)
class Sample:
    id: str
    # What a scenario writes in its place.
    told_id: str
    # Relative to the site: those that show it to visitors.
    urls: list[str]


async def add_sample(step: Step, kind: Kind, name: str) -> Sample | None:
    """`name` is its post type, taxonomy or role."""
    post = ["--post_title=Audit sample", "--post_content=Sample.", "--post_status=publish"]
    words = {
        "post": [f"--post_type={name}", *post],
        "term": [name, "Audit sample"],
        "user": ["audit-sample", "audit-sample@example.com", f"--role={name}"],
    }[kind]
    line = shlex.join(["wp", kind, "create", *words, "--porcelain", "--user=admin"])
    told = command(f"Add a {name}", line, capture={"sample_id": {"regex": r"(?m)^(\d+)$"}})
    place = Request("/", user=ADMINISTRATOR, follow=False).told_as(told)
    made = (await step.request(place.with_call("sample", kind=kind, type=name))).reply(SampleUrls)
    if not (made and made.id):
        return None
    site = step.session.site.facts.url
    urls = [url.removeprefix(site) for url in made.urls if step.session.client.is_own(url)]
    return Sample(str(made.id), _TOLD_ID, urls)


async def make_sample(session: AuditSession, kind: Kind, name: str) -> Sample | None:
    """It stays on the site. The check content-types judges the making of one."""

    async def work(step: Step) -> Sample | None:
        step.keeps_effects = True
        return await add_sample(step, kind, name)

    return await session.exercise(f"adding a {name}", work, evidence.nothing)
