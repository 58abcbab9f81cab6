"""Signs that the plugin's own form or link cannot work, whatever a person enters."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from plugincompass.checks.html import visible_text
from plugincompass.checks.site.request import ANONYMOUS, Page, Request, Told
from plugincompass.checks.site.step import Step
from plugincompass.checks.site.writes import lasting_writes
from plugincompass.checks.usage.screens import View
from plugincompass.findings.blame import first_origin
from plugincompass.findings.fault import Origin
from plugincompass.findings.records import Callback, HttpCall, Mail, NonceUse, Redirect, WpDie

_REFERER_CHECKS = ("check_admin_referer", "check_ajax_referer")
_QUERY_VARIABLES = ("name", "year", "day", "hour", "minute", "author", "p", "error", "attachment")
_STORES = (
    r"update_(option|\w+_meta)\b|wp_(insert|update|delete|trash)_\w+|wpdb->(insert|update|delete)"
)


@dataclass
class Attempt:
    """A form that was sent, or a link that was followed."""

    step: Step
    start: View
    # Its `fields` hold what it carried, also for a GET.
    request: Request
    answer: Page
    hooks: Mapping[str, Callback]

    @property
    def script(self) -> str:
        return urlsplit(self.answer.first.url).path.rpartition("/")[2]

    def sent(self, name: str) -> str:
        return dict(self.request.fields).get(name, "")

    @property
    def has_effect(self) -> bool:
        first = self.answer.first
        is_download = "content-disposition" in first.headers or not first.is_html
        return bool(
            lasting_writes(first.records) or first.records.of(Mail, HttpCall) or is_download
        )

    @property
    def nonce_checks(self) -> list[NonceUse]:
        return [use for use in self.answer.first.records.of(NonceUse) if use.use == "checked"]

    def origin_naming(self, *names: str) -> Origin:
        """Where the plugin gives one of these names, or else the code that printed the screen."""
        blame, callback = self.step.session.blame, self.start.screen.callback
        found = (blame.of_name(name) or blame.of_text(name) for name in names if name)
        printer = blame.of_callback(callback) if callback and callback.own else blame.main_file
        return next(filter(None, found), printer)

    def expected_effect(self) -> dict[str, Any]:
        """An assertion that the repaired plugin is likely to meet."""
        source = self.step.session.source
        stores = re.compile(_STORES.encode())
        if any(stores.search(source.plugin.files[file]) for file in source.php_files):
            return {"stores": True}
        return {"mail_contains": ["@"]}


@dataclass
class Refusal:
    # Continues a sentence that names the form or link.
    what: str
    origin: Origin
    hint: str
    # None are needed where the status tells.
    assertions: dict[str, Any] = field(default_factory=dict)

    def proof(self, scenarios: Sequence[Told]) -> list[Told]:
        last = {key: value for key, value in scenarios[-1].items() if key != "assertions"}
        return [
            *scenarios[:-1],
            last | ({"assertions": self.assertions} if self.assertions else {}),
        ]


def refusal_of(attempt: Attempt) -> Refusal | None:
    found = (sign(attempt) for sign in (_nonce_refused, _no_handler, _not_registered, _dead_end))
    refusal = next(filter(None, found), None)
    if refusal and attempt.answer.status < 400 and not refusal.assertions:
        refusal.assertions = attempt.expected_effect()
    return refusal


def _nonce_refused(attempt: Attempt) -> Refusal | None:
    """A handler may try several nonces, to learn which form was sent."""
    blame, checks = attempt.step.session.blame, attempt.nonce_checks
    hint = "Check the nonce with the same action and field name that it is made with."
    for stop in attempt.answer.first.records.of(WpDie):
        origin = blame.of_stack(stop.stack)
        if origin.source == "plugin" and any(f.function in _REFERER_CHECKS for f in stop.stack):
            return Refusal("is always refused: the check of its nonce fails.", origin, hint)
    if attempt.has_effect or attempt.script == "options.php" or any(c.is_valid for c in checks):
        return None
    made = {u.value: u.action for u in attempt.start.page.records.of(NonceUse) if u.use == "made"}
    carried = {made[value] for _, value in attempt.request.fields if value in made}
    for check in checks:
        if check.value in made and made[check.value] in carried:
            what = (
                f"is always refused: its nonce is made for '{made[check.value]}', and checked "
                f"for '{check.action}'."
            )
            return Refusal(what, blame.of_stack(check.stack), hint)
        if not check.value and (check.action in carried or attempt.answer.first.records.of(WpDie)):
            what = (
                f"is always refused: the nonce for '{check.action}' is not where it is looked for."
            )
            return Refusal(what, blame.of_stack(check.stack), hint)
    return None


def _stopped_by_core(attempt: Attempt, page: Page) -> bool:
    stops, blame = page.records.of(WpDie), attempt.step.session.blame
    return page.status >= 400 and any(blame.of_stack(s.stack).source == "core" for s in stops)


def _no_handler(attempt: Attempt) -> Refusal | None:
    first, action = attempt.answer.first, attempt.sent("action")
    if attempt.script not in ("admin-post.php", "admin-ajax.php") or attempt.has_effect:
        return None
    if not (first.status == 400 and _stopped_by_core(attempt, first)):
        return None
    prefix = "admin_post_" if attempt.script == "admin-post.php" else "wp_ajax_"
    hook = prefix + "nopriv_" * (attempt.request.user == ANONYMOUS) + action
    origin = attempt.origin_naming(prefix + action, f"{prefix}nopriv_{action}", action)
    who = "visitors" if attempt.request.user == ANONYMOUS else "users"
    what = f"has no handler for {who}: nothing is hooked on {hook}."
    return Refusal(what, origin, f"Hook its handler on {hook}, whenever the plugin loads.")


def _not_registered(attempt: Attempt) -> Refusal | None:
    first, group = attempt.answer.first, attempt.sent("option_page")
    if attempt.script != "options.php" or attempt.has_effect:
        return None
    source = attempt.step.session.source
    if not group and first.status == 200:
        what = "saves nothing: it is sent to options.php with no option group."
        hint = "Call settings_fields() inside the form, with the group of register_setting()."
        return Refusal(what, attempt.origin_naming("options.php"), hint)
    if not _stopped_by_core(attempt, first):
        return None
    origin = first_origin(source.calls_naming(group, "settings_fields"))
    hint = (
        "Give settings_fields() the group that register_setting() is given on admin_init. For "
        f"roles below administrator, also filter option_page_capability_{group}."
    )
    what = f"cannot be saved. WordPress answers: {visible_text(first.text)[:160]}"
    return Refusal(what, origin or attempt.origin_naming(group), hint)


def _dead_end(attempt: Attempt) -> Refusal | None:
    answer, session = attempt.answer, attempt.step.session
    redirects = (session.blame.of_stack(r.stack) for r in answer.first.records.of(Redirect))
    sender = next((origin for origin in redirects if origin.source == "plugin"), None)
    if "/wp-admin/" in answer.url and "page=" in answer.url and _stopped_by_core(attempt, answer):
        address = answer.url.removeprefix(session.site.facts.url)
        what = f"leads to {address[:120]}, which WordPress refuses with HTTP {answer.status}."
        origin = sender or attempt.origin_naming(attempt.sent("page"))
        return Refusal(
            what, origin, "Use the slug and the parent that the page is registered with."
        )
    if attempt.script == "admin-post.php" and _is_blank(answer.first):
        action = attempt.sent("action")
        handlers = (c for c in attempt.hooks.values() if c.hook.endswith(f"_{action}"))
        handler = next(map(session.blame.of_callback, handlers), None)
        hint = "End the handler with wp_safe_redirect() and exit."
        origin = handler or attempt.origin_naming(action)
        return Refusal("ends on a blank page.", origin, hint, {"contains": ["<"]})
    is_same_page = urlsplit(answer.url).path == urlsplit(attempt.start.page.url).path
    taken = [name for name, _ in attempt.request.fields if name in _QUERY_VARIABLES]
    if answer.status == 404 and is_same_page and taken and not answer.records.of(WpDie):
        what = f"ends on a 404 page: WordPress takes its field '{taken[0]}' for a query variable."
        origin = attempt.origin_naming(f'name="{taken[0]}"', f"name='{taken[0]}'")
        return Refusal(what, origin, "Give the field a name with the plugin's prefix.")
    return None


def _is_blank(page: Page) -> bool:
    is_download = "content-disposition" in page.headers or "refresh" in page.headers
    return page.status == 200 and page.is_html and not (page.text.strip() or is_download)
