"""Values that end up as markup in a page, or as SQL in a query."""

from collections.abc import Sequence
from functools import partial

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.guards import carriers
from plugincompass.checks.guards.carriers import Carrier, Scenarios
from plugincompass.checks.guards.locating import building_line, of_callback, printing_line
from plugincompass.checks.guards.markers import Marker, became_markup
from plugincompass.checks.guards.replaying import Replayer
from plugincompass.checks.registry import check
from plugincompass.checks.site.request import ADMINISTRATOR, Page, Request
from plugincompass.checks.site.retelling import with_keys
from plugincompass.checks.site.step import Step
from plugincompass.checks.site.writes import lasting_writes
from plugincompass.checks.usage.finding import find_screens
from plugincompass.checks.usage.handling_code import key_of
from plugincompass.checks.usage.links import own_links
from plugincompass.checks.usage.screens import Screen, View
from plugincompass.checks.usage.touring import front_screens
from plugincompass.checks.uses import USING_CHECKS
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import Callback, SqlError, SqlMarker

OUTPUT_UNESCAPED = FindingType(
    "output_unescaped",
    "security",
    "error",
    "A value from someone who may not post HTML becomes an element or an attribute of a page.",
    "Escape it where it is printed: esc_html() in text, esc_attr() inside quotes, esc_url() for "
    "an address, or wp_kses_post() where some markup is allowed.",
)
SQL_INJECTION = FindingType(
    "sql_injection",
    "security",
    "error",
    "A value from the request changes the structure of a query.",
    "Pass values through $wpdb->prepare(). Match a column's name or a direction against a fixed list.",
)
_MOST_ALONE = 3
_MOST_SCREENS = 24


@check("injection", "security", after=USING_CHECKS, builds_on_them=True, seconds=31)
async def injection(session: AuditSession) -> None:
    """Sends inert markers through fields, parameters and attributes, and looks for them in HTML and SQL."""
    views = await find_screens(session)
    replayer = Replayer(session, await session.checkpoint("injection"))
    used = [carriers.of_use(session, use) for use in session.audit.uses.all()]
    every = [
        *carriers.of_content(session),
        *(carriers.of_screen(session, view) for view in views),
        # What anyone can send matters most, should time run out.
        *sorted(used, key=lambda carrier: not carrier.must_be_escaped),
    ]
    for carrier in session.at_most(
        80, [c for c in every if any(c.rounds())], "ways to send a value"
    ):
        work = partial(_examine, replayer, carrier, views)
        await session.exercise(f"markers in the {carrier.part}s of {carrier.name}", work)


async def _examine(replayer: Replayer, carrier: Carrier, views: Sequence[View], step: Step) -> None:
    await replayer.bring_to(carrier.history)
    together, strict = carrier.rounds()
    trial = _Trial(replayer, carrier, views, step)
    arrived = await trial.send(together) if together else set()
    # One marker may have had the request turned away before the others were looked at.
    rest = [marker for marker in together if len(together) > 1 and not arrived]
    rest += strict if carrier.must_be_escaped or len(together) < 6 else []
    for marker in rest[:_MOST_ALONE]:
        await trial.send([marker])


class _Trial:
    def __init__(
        self, replayer: Replayer, carrier: Carrier, views: Sequence[View], step: Step
    ) -> None:
        self.replayer, self.carrier, self.views, self.step = replayer, carrier, views, step
        self.session = replayer.session

    async def send(self, markers: Sequence[Marker]) -> set[Marker]:
        """Gives those that were shown, stored or found at fault."""
        carrier = self.carrier
        self.replayer.undo()
        scenarios = carrier.marked(markers)
        if not (page := await self.replayer.run(scenarios)):
            self.session.skip(f"markers in {carrier.name}", "it could not be repeated")
            return set()
        is_later_page = bool(page.earlier)
        found = self._judge(
            page,
            markers,
            scenarios,
            carrier.callback,
            "",
            shows=carrier.answer_counts or is_later_page,
        )
        queries = " ".join(write.query for write in lasting_writes(page.all_records))
        stored = [marker for marker in markers if marker.word in queries]
        if stored and carrier.must_be_escaped:
            await self._look_for(stored, scenarios)
        # Each page repeats its own address, in which the quotes are encoded.
        return {*found, *stored, *(m for m in markers if f" {m.word}" in page.text)}

    async def _look_for(self, markers: Sequence[Marker], sending: Scenarios) -> None:
        """On the screens that may show what was stored, and those that their rows link to."""
        ahead = [
            *(view.screen for view in self.views if view.screen.is_admin),
            *front_screens(self.views),
        ]
        for told in sending:
            if (
                told["type"] == "form"
                and "/wp-admin/" in told.get("url", "")
                and "page=" not in told["url"]
            ):
                user = ADMINISTRATOR if "post.php" in told["url"] else told["user"]
                opening = {
                    "name": "Open it again",
                    "type": "endpoint",
                    "url": told["url"],
                    "user": user,
                }
                ahead.insert(
                    0, Screen("editor", Request(told["url"]).told_as(opening), is_own=False)
                )
        seen = {screen.name for screen in ahead}
        for number, screen in enumerate(ahead):
            if number == _MOST_SCREENS:
                return
            if not (page := await self.replayer.run(screen.scenarios)):
                continue
            self._judge(
                page,
                markers,
                (*sending, *screen.scenarios),
                screen.callback,
                screen.name,
                shows=True,
            )
            if screen.is_own and any(marker.word in page.text for marker in markers):
                links = (link for link in own_links(self.session, View(screen, page, [])))
                for linked in (link.screen(screen) for link in links if not link.is_action):
                    if linked.name not in seen:
                        seen.add(linked.name)
                        ahead.append(linked)

    def _judge(
        self,
        page: Page,
        markers: Sequence[Marker],
        scenarios: Scenarios,
        callback: Callback | None,
        later: str,
        *,
        shows: bool,
    ) -> list[Marker]:
        carrier, session, found = self.carrier, self.session, []
        by_word = {marker.word: marker for marker in markers}
        for record in page.all_records.of(SqlMarker):
            if (marker := by_word.get(record.word)) and session.blame.of_stack(
                record.stack
            ).source != "dependency":
                origin = building_line(session, key_of(marker.key), record.stack, page)
                query = " ".join(record.query.split())[:200]
                message = (
                    f"{carrier.sender} can change a query through {self._naming(marker)}: {query}"
                )
                fault = Fault(
                    SQL_INJECTION, origin or of_callback(session.blame, callback), message
                )
                fault.reproduce = [*carrier.history, *scenarios]
                self.step.report(fault)
                found.append(marker)
        for marker, what in (
            became_markup(page, markers) if shows and carrier.must_be_escaped else ()
        ):
            if marker not in found and not page.all_records.of(SqlError):
                where = f"on the {later}" if later else "on the page that answers"
                message = (
                    f"{carrier.sender} can add HTML {where}: {self._naming(marker)} became {what}."
                )
                fault = Fault(
                    OUTPUT_UNESCAPED,
                    printing_line(session, key_of(marker.key), page, callback),
                    message,
                )
                absent = {"selector_count": {marker.selector: 0}}
                fault.reproduce = [*carrier.history, *with_keys(scenarios, assertions=absent)]
                self.step.report(fault)
                found.append(marker)
        return found

    def _naming(self, marker: Marker) -> str:
        return f"the {self.carrier.part} '{marker.key}' of {self.carrier.name}"
