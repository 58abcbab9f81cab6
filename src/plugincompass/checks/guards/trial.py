"""One request that changed something, tried by lower roles and without its nonce."""

import json
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode, urlsplit

from plugincompass.checks.forms.sample_values import TOKEN, token_for
from plugincompass.checks.guards import reserved
from plugincompass.checks.guards.locating import handler_line
from plugincompass.checks.guards.raw_calls import RawCall
from plugincompass.checks.guards.replaying import Replayer
from plugincompass.checks.site.request import ADMINISTRATOR, ANONYMOUS, EMPTY_AJAX, Request, Told
from plugincompass.checks.site.step import Step
from plugincompass.checks.uses import Target, Use, plugins_writes, target_of
from plugincompass.findings.fault import Fault
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.records import NonceUse, Write

NONCE_MISSING = FindingType(
    "nonce_missing",
    "security",
    "error",
    "A request changes what only an administrator may change, without a valid nonce. Any other "
    "site can make the administrator's browser send it. It is a note if little is at stake.",
    "Print a nonce with wp_nonce_field() or wp_nonce_url(), and call check_admin_referer() or "
    "check_ajax_referer() before anything is changed. Refuse a request that has none, too.",
)
CAPABILITY_MISSING = FindingType(
    "capability_missing",
    "security",
    "error",
    "A visitor or a lower role can change what the plugin keeps for a higher role. It is a note "
    "if the write may be meant to be public.",
    "Call current_user_can() with the capability that this needs, in the handler or in the "
    "route's permission_callback. A nonce is no permission.",
)
_ROLES = (ANONYMOUS, "subscriber", "author")
_WHO = {ANONYMOUS: "A visitor", "subscriber": "A subscriber", "author": "An author"}
_NAME_A_SCREEN = ("page", "post_type", "tab")
Scenarios = tuple[Told, ...]


class Trial:
    def __init__(self, replayer: Replayer, use: Use, call: RawCall, step: Step) -> None:
        self.replayer, self.use, self.call, self.step = replayer, use, call, step
        self.session = replayer.session
        # Whether no lower role could do it.
        self.is_guarded = False
        # What a lower role did that may be meant to be public.
        self._in_doubt: tuple[str, list[Write], Scenarios] | None = None

    async def _stored_by(self, scenarios: Scenarios) -> list[Write]:
        self.replayer.undo()
        if not (page := await self.replayer.run(scenarios, follows=False)):
            self.session.skip(f"one guard of {self.use.name}", "the request could not be repeated")
            return []
        writes = plugins_writes(page.records, self.session.blame)
        telling = reserved.telling_writes(self.session, self.use, writes)
        if not telling or any(TOKEN.search(write.query) for write in telling):
            return telling
        anyway = await self._stored_anyway(scenarios[-1]["user"])
        return [write for write in telling if _effect(write) not in anyway]

    async def _stored_anyway(self, role: str) -> set[tuple[Target, bool]]:
        """By a request that asks for nothing, as when something that the plugin keeps has expired."""
        self.replayer.undo()
        page = await self.replayer.new_step().request(_asking_nothing(self.use, role))
        return set(map(_effect, plugins_writes(page.records, self.session.blame)))

    def _report(
        self, kind: FindingType, what: str, write: Write, proof: Scenarios, *, is_sure: bool
    ) -> None:
        changed = (
            f"the option {write.key}" if write.table == "options" else f"the table {write.table}"
        )
        origin = handler_line(self.session.blame, write.stack)
        fault = Fault(
            kind, origin, what.replace("{changed}", changed).replace("{use}", self.use.name)
        )
        fault.severity = None if is_sure else "note"
        fault.reproduce = [*self.use.history, *proof]
        self.step.report(fault)

    async def try_lower_roles(self) -> bool:
        """Whether the change is one that the plugin keeps for a higher role."""
        use, user = self.use, self.use.request.user
        roles = _ROLES if user not in _ROLES else _ROLES[: _ROLES.index(user) + (user == ANONYMOUS)]
        for role in roles if user != "editor" else _ROLES[:2]:
            has_nonce = await self._gets_nonce(role)
            # An author who gets no further than a subscriber would be refused alike.
            if role == "author" and not has_nonce:
                continue
            proof = self.call.sent_by(role, has_nonce=has_nonce)
            if not (writes := await self._stored_by(proof)):
                continue
            if await self._is_offered_to(role):
                return role == "author"
            write = await self._reserved_of(writes, proof)
            if write and role == "author" and self._is_left_to_authors(write):
                return True
            what = f"{_WHO[role]} can change {{changed}} through {{use}}."
            if write:
                self._report(CAPABILITY_MISSING, what, write, proof, is_sure=True)
            elif not reserved.is_trivial(use, writes):
                self._in_doubt = (what, writes, proof)
            return bool(write)
        self.is_guarded = user not in _ROLES[:2]
        return self.is_guarded

    def _is_left_to_authors(self, write: Write) -> bool:
        """Content, or a choice such as a report's period, on a page that the plugin opens to them."""
        if write.table != "options":
            return True
        action, nonces = self.call.nonce_action, self.session.audit.nonces
        giving = nonces.page_giving(action, "author") or nonces.page_giving(action, ADMINISTRATOR)
        is_a_choice = write.verb != "delete" and not TOKEN.search(write.query)
        return bool(is_a_choice and self.use.kind == "action" and giving and "page=" in giving.url)

    def settle_doubt(self, guarded: set[Target]) -> None:
        """`guarded` is what the plugin's other requests let no lower role write."""
        if self._in_doubt:
            what, writes, proof = self._in_doubt
            write = reserved.undoes_anothers_work(self.use, writes, guarded)
            self._report(CAPABILITY_MISSING, what, write or writes[0], proof, is_sure=bool(write))

    async def _gets_nonce(self, role: str) -> bool:
        """From one of this role's own pages, or from another's that this role may open."""
        action, nonces = self.call.nonce_action, self.session.audit.nonces
        if not action or nonces.page_giving(action, role):
            return bool(action)
        giving = nonces.page_giving(action, ANONYMOUS) or nonces.page_giving(action, ADMINISTRATOR)
        if not giving or giving.fields or ("/wp-admin/" in giving.url and role == ANONYMOUS):
            return False
        page = await self.replayer.new_step().request(replace(giving, user=role))
        made = (one for one in page.records.of(NonceUse) if one.use == "made")
        return any(one.action == action and one.value in page.text for one in made)

    async def _is_offered_to(self, role: str) -> bool:
        """Whether the plugin shows this role the same form or link, or one for the same action."""
        use = self.use
        if use.kind in ("form", "link"):
            self.replayer.undo()
            prepared = await self.replayer.prepare(
                [told | {"user": role} for told in use.scenarios]
            )
            if prepared and (use.kind == "form" or self.session.captured.get(_link_name(use))):
                return True
        return any(
            other.kind in ("form", "link")
            and other.request.user in (role, ANONYMOUS)
            and other.action == use.action != ""
            for other in self.session.audit.uses.all()
        )

    async def _reserved_of(self, writes: list[Write], proof: Scenarios) -> Write | None:
        use = self.use
        if reserved.changes_another_user(writes):
            return writes[0]
        if reserved.is_trivial(use, writes):
            return None
        if use.kind in ("form", "link"):
            return writes[0]
        option = reserved.may_be_a_setting(use, writes)
        if option and not await self._replaces(option, proof):
            return None
        return option or reserved.reserved_write(self.session, use, writes)

    async def _replaces(self, option: Write, proof: Scenarios) -> bool:
        """A sign-up adds to what an option holds. A setting takes its place."""
        first = set(TOKEN.findall(json.dumps(proof[-1])))
        again = json.loads(TOKEN.sub(lambda found: token_for(found[0]), json.dumps(proof[-1])))
        self.replayer.undo()
        page = await self.replayer.run([*proof, again], follows=False)
        writes = plugins_writes(page.first.records, self.session.blame) if page else []
        same = [write for write in writes if target_of(write) == target_of(option)]
        return bool(same) and not first & {*TOKEN.findall(same[-1].query)}

    async def try_without_nonce(self, *, is_reserved: bool) -> None:
        use = self.use
        for proof, lack in zip(
            self.call.without_nonce(use.request.user), ("no", "a wrong"), strict=False
        ):
            if writes := await self._stored_by(proof):
                # Of a call that we made up, only what it was sent or removed is its own doing.
                is_its_doing = (
                    use.kind in ("form", "link")
                    or any(write.verb == "delete" or TOKEN.search(write.query) for write in writes)
                    or bool(reserved.reserved_write(self.session, use, writes))
                )
                is_sure = is_reserved and is_its_doing and not reserved.is_trivial(use, writes)
                what = (
                    f"With {lack} nonce, {{use}} still changes {{changed}}, so another site can "
                    f"make a logged-in {use.request.user} do that."
                )
                self._report(NONCE_MISSING, what, writes[0], proof, is_sure=is_sure)
                return


def _asking_nothing(use: Use, role: str) -> Request:
    """A plain visit to the admin page that the use went to, or else an ajax call with no action."""
    address = urlsplit(use.request.url)
    screen = {key: value for key, value in parse_qsl(address.query) if key in _NAME_A_SCREEN}
    if "page" not in screen or "/wp-admin/" not in address.path:
        return replace(EMPTY_AJAX, user=role)
    script = address.path.rpartition("/wp-admin/")[2]
    return Request(f"/wp-admin/{script}?{urlencode(screen)}", user=role, follow=False)


def _effect(write: Write) -> tuple[Target, bool]:
    return target_of(write), write.verb == "delete"


def _link_name(use: Use) -> str:
    return str(use.scenarios[-1]["url"]).strip("{}")
