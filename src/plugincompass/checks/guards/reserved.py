"""Whether what a request changed is something that the plugin keeps for a higher role."""

import re
from collections.abc import Sequence

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.calls.calling import DESTROYS
from plugincompass.checks.forms.sample_values import TOKEN
from plugincompass.checks.site.request import ADMINISTRATOR
from plugincompass.checks.uses import Served, Target, Use, target_of
from plugincompass.findings.records import Write

# Whoever changes these does no harm worth a failed run.
_TRIVIAL = re.compile(
    r"dismiss|(\b|_)(rate_?us|nag|welcome|tour|pointer)|review_?(notice|request|prompt|later)"
    r"|hide_?(\w+_)?notice|notice_?(hid|clos|seen)",
    re.I,
)
_PUBLIC_RECORD = re.compile(
    r"(\b|_)(last|latest|recent|logs?|count(er)?s?|stats?|votes?|cache|queue|hits|views)(\b|_)",
    re.I,
)
_ABOUT_SETTINGS = re.compile(r"setting|option|config|preference", re.I)
_BY_ID = re.compile(r"\bWHERE\s+`?\w*id`?\s*(=|IN)\s*\(?'?\d+'?\)?\s*(LIMIT 1)?$", re.I)
_USER_ID = re.compile(r"`?(?:user_id|ID)`? = '?(\d+)|\(`user_id`,[^)]*\) VALUES \('?(\d+)")


def telling_writes(session: AuditSession, use: Use, writes: Sequence[Write]) -> list[Write]:
    """Those that do what the use did: not what every visit stores, nor a log of a refusal."""
    usual = session.audit.uses.usual_writes
    wanted = [w for w in use.writes if target_of(w) not in usual or TOKEN.search(w.query)]
    sent = set(TOKEN.findall(f"{use.scenarios[-1]}"))
    carrying = [w for w in wanted if sent & {*TOKEN.findall(w.query)}]
    targets = {(*target_of(w), w.verb == "delete") for w in carrying or wanted}
    same = [w for w in writes if (*target_of(w), w.verb == "delete") in targets]
    if carrying:
        return [write for write in same if sent & {*TOKEN.findall(write.query)}]
    return same if len({target_of(w) for w in same}) == len({t[:2] for t in targets}) else []


def is_trivial(use: Use, writes: Sequence[Write]) -> bool:
    """A dismissed notice, or a preference of the sender's own."""
    said = f"{use.name} {use.action} {use.request.url.partition('?')[2]}"
    if use.kind != "form" and (
        _TRIVIAL.search(said) or all(_TRIVIAL.search(w.key) for w in writes)
    ):
        return True
    return all(write.table == "usermeta" and not _is_about_rights(write) for write in writes)


def _is_about_rights(write: Write) -> bool:
    return write.key.endswith(("capabilities", "user_level"))


def changes_another_user(writes: Sequence[Write]) -> bool:
    """The administrator, whose id is 1."""
    about = (w for w in writes if w.table in ("users", "usermeta"))
    return any(
        (_is_about_rights(w) and w.verb == "update")
        or "1" in {i for ids in _USER_ID.findall(w.query) for i in ids}
        for w in about
    )


def reserved_write(session: AuditSession, use: Use, writes: Sequence[Write]) -> Write | None:
    """For a call that no form showed us, so that only what it changes can tell."""
    in_admin = {
        target_of(write)
        for other in session.audit.uses.all()
        if other.kind in ("form", "link") and other.request.user == ADMINISTRATOR
        for write in other.writes
    }
    is_for_admin = _only_admin_pages_offer(session, use)
    sent = set(TOKEN.findall(f"{use.scenarios[-1]}"))

    def is_reserved(write: Write) -> bool:
        holds_text = bool(sent & {*TOKEN.findall(write.query)})
        if write.table == "options":
            is_setting = any(session.source.calls_naming(write.key, "register_setting"))
            is_setting |= bool(_ABOUT_SETTINGS.search(f"{use.name} {write.key}"))
            is_replaced = (
                write.verb == "delete" or holds_text or bool(use.scenarios[-1].get("json"))
            )
            is_replaced |= len(use.scenarios[-1].get("data", {})) > 1
            is_kept = is_setting or is_for_admin or target_of(write) in in_admin
            return is_kept and is_replaced and not _PUBLIC_RECORD.search(write.key)
        if write.table == "posts":
            return write.verb != "insert" and "SET `comment_count`" not in write.query
        changes_a_row = write.verb == "delete" or (holds_text and write.verb == "update")
        if write.table.endswith("meta"):
            return (
                write.table != "usermeta"
                and (holds_text or write.verb == "delete")
                and (is_for_admin or target_of(write) in in_admin)
            )
        if is_for_admin:
            return holds_text or (write.verb != "insert" and _is_by_id(write))
        return changes_a_row and _is_by_id(write) and target_of(write) in in_admin

    return next(filter(is_reserved, writes), None)


def may_be_a_setting(use: Use, writes: Sequence[Write]) -> Write | None:
    """An option that holds the caller's text. It is one if a second call replaces that text."""
    sent = set(TOKEN.findall(f"{use.scenarios[-1]}"))
    options = (w for w in writes if w.table == "options" and not _PUBLIC_RECORD.search(w.key))
    return next((write for write in options if sent & {*TOKEN.findall(write.query)}), None)


def undoes_anothers_work(use: Use, writes: Sequence[Write], guarded: set[Target]) -> Write | None:
    """It removes or overwrites what other requests let only a higher role write."""
    is_drastic = use.request.method in ("DELETE", "PUT", "PATCH") or DESTROYS.search(use.name)
    for write in writes:
        is_picked = write.table == "options" or _is_by_id(write)
        if is_drastic and is_picked and write.verb != "insert" and target_of(write) in guarded:
            return write
    return None


def _is_by_id(write: Write) -> bool:
    """Not by an address or a token, which its owner may know."""
    return bool(_BY_ID.search(write.query.strip())) or "WHERE" not in write.query.upper()


def _only_admin_pages_offer(session: AuditSession, use: Use) -> bool:
    """No page or script that a lower role was served names the action."""
    if not (name := use.action):
        return False
    word = name.encode(errors="replace")
    scripts = {f for f, text in session.plugin.files.items() if f.endswith(".js") and word in text}

    def offers(page: Served) -> bool:
        return name in page.text or bool(scripts & page.assets)

    pages = list(filter(offers, session.audit.uses.served))
    is_on_own_page = any("page=" in page.url and page.user == ADMINISTRATOR for page in pages)
    # A script that loads on every screen of wp-admin still serves the plugin's own page.
    return is_on_own_page and not any(
        "/wp-admin/" not in page.url or ("page=" in page.url and page.user != ADMINISTRATOR)
        for page in pages
    )
