"""The plugin's own URLs: its rewrite rules, post types and taxonomies."""

import re
from urllib.parse import parse_qs, quote

from plugincompass.checks.audit import evidence
from plugincompass.checks.audit.auditor import Auditor
from plugincompass.checks.audit.inventory import ContentType, Inventory, Rules
from plugincompass.checks.bench import Step
from plugincompass.checks.client import ADMINISTRATOR, Visit
from plugincompass.checks.traffic import probe_call
from plugincompass.findings.blame import Blame
from plugincompass.models.result import Finding

REGISTRARS = (
    r"\b(add_rewrite_(rule|endpoint)|add_permastruct|add_feed|register_(post_type|taxonomy))\s*\("
)


def sample_path(pattern: str) -> str | None:
    """A path that a rule or route matches, where a simple guess does."""

    def choose(group: re.Match[str]) -> str:
        options = group[1].split("|")[0]
        return options if re.fullmatch(r"[\w/-]*", options) else guess(options)

    def guess(inner: str) -> str:
        tries = ("1", "2024", "01", "sample", "ab")
        return next((text for text in tries if _matches(inner, text)), "1")

    path = pattern.removeprefix("^").removesuffix("$").replace("/?", "/")
    for _ in range(5):
        path = re.sub(r"\((?:\?P?<\w+>|\?:)?([^()]*)\)\??", choose, path)
    path = re.sub(r"\\(\W)|\?$", lambda found: found[1] or "", path)
    return (
        path
        if any(_matches(pattern, text, whole=False) for text in (path, path.rstrip("/")))
        else None
    )


def _matches(pattern: str, text: str, *, whole: bool = True) -> bool:
    try:
        compiled = re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", pattern).replace("[\\w-", "[\\w\\-"))
    except re.error:
        return False
    return bool(compiled.fullmatch(text) if whole else compiled.match(text))


async def audit_urls(auditor: Auditor, front: Inventory, without: Rules) -> None:
    """`without` is the same site's rules with the plugin left out."""
    blame, rules = auditor.blame, front.rules
    own = {rule: str(to) for rule, to in rules.added.items() if rule not in without.added}
    if unstored := [rule for rule in rules.unstored if rule not in without.unstored]:
        auditor.bench.ledger.error(_not_flushed(unstored, own, blame))
    for rule in auditor.some(sorted(own, key=len), 12, "rewrite rules"):
        if finding := _unknown_variable(own[rule], rules, blame):
            auditor.bench.ledger.error(finding)
        if not (path := sample_path(rule)):
            auditor.report.skipped.append(f"rewrite rule {rule}: no URL could be guessed")
        elif rule not in unstored and not re.search(r"feed=|paged=", own[rule]):
            visit = Visit(f"/{path}")
            await auditor.request(f"rewrite rule {visit.url}", visit, evidence.partial(blame))
            auditor.own_pages.append(visit)
    for kind in auditor.some(front.post_types, 8, "post types"):
        await _audit_type(
            auditor, kind, "post type", ("edit.php?post_type=", "post-new.php?post_type=")
        )
    for kind in auditor.some(front.taxonomies, 8, "taxonomies"):
        await _audit_type(auditor, kind, "taxonomy", ("edit-tags.php?taxonomy=",))


async def _audit_type(
    auditor: Auditor, kind: ContentType, label: str, screens: tuple[str, ...]
) -> None:
    async def publish_and_view(step: Step) -> None:
        place = Visit("/", user=ADMINISTRATOR, follow=False)
        call = probe_call("sample", place, type=kind.name, is_taxonomy=label == "taxonomy")
        for reply in await step.replies(await step.visit(call)):
            for url in filter(step.connection.client.is_own, reply["urls"]):
                await auditor.load(step, Visit(url))

    await auditor.exercise(
        f"{label} {kind.name}", publish_and_view, sieve=evidence.partial(auditor.blame)
    )
    for screen in screens if kind.has_screen else ():
        url = f"/wp-admin/{screen}{quote(kind.name)}"
        await auditor.request(url, Visit(url, user=ADMINISTRATOR))


def _not_flushed(unstored: list[str], own: dict[str, str], blame: Blame) -> Finding:
    rule = min(unstored, key=lambda rule: (rule not in own, len(rule)))
    words = re.findall(r"[\w-]{3,}", rule)
    by_name = [rf"{REGISTRARS}\s*['\"]\W?{re.escape(word)}" for word in words[:1]]
    origin = blame.of_text(*by_name, REGISTRARS) or blame.main_file
    finding = origin.finding(
        "rewrite_not_flushed",
        f"/{sample_path(rule) or rule} answers 404: the plugin's rewrite rules are not in the "
        "stored table after activation.",
        "In the activation hook, register the rules and post types, then call "
        "flush_rewrite_rules(). Flushing alone is not enough, since init has already run.",
    )
    finding.step = "Audit: rewrite rules"
    return finding


def _unknown_variable(target: str, rules: Rules, blame: Blame) -> Finding | None:
    for name in parse_qs(target.partition("?")[2]):
        read = rf"""(get_query_var\s*\(\s*|query_vars\s*\[\s*)['"]{re.escape(name)}['"]"""
        if name not in rules.query_vars and (origin := blame.of_text(read)):
            finding = origin.finding(
                "query_var_unknown",
                f"A rewrite rule sets '{name}', which WordPress drops: it is not a query variable.",
                "Add it in the query_vars filter, or with add_rewrite_tag().",
            )
            finding.step = "Audit: rewrite rules"
            return finding
    return None
