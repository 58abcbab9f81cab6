"""Strings that stay untranslated, because they name the wrong text domain."""

from functools import partial

from plugincompass.checks.inspections.session import AuditSession, inspection
from plugincompass.checks.inspections.site_definitions import definitions_of, in_own_files
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.source.text_domains import domains_in, is_handled, own_domain, translated_domains

TEXT_DOMAIN_MISMATCH = FindingType(
    "text_domain_mismatch",
    "behaviour",
    "warning",
    "A string names a text domain that is not the plugin's, so it is never translated.",
    "Use the domain in the plugin's Text Domain header.",
)


@inspection("text-domain", "behaviour")
async def text_domain(session: AuditSession) -> None:
    """Checks that the plugin's strings name its own text domain."""
    source = session.source
    found = await in_own_files(session, "text domains", partial(domains_in, source))
    used = [domain for domain, _ in found]
    own = own_domain(source, used)
    if not (others := set(used) - {own}):
        return
    dependencies = (await definitions_of(session)).dependencies
    for domain in sorted(others - translated_domains(source, dependencies)):
        if is_handled(source, domain):
            continue
        spot, count = found[used.index(domain)][1], used.count(domain)
        message = f"This string names the text domain {domain}, and the plugin's is {own}."
        message += f" So do {count - 1} more." * (count > 1)
        origin, hint = Origin("plugin", spot.file, spot.line), f"Change the domain to {own}."
        session.report(Fault(TEXT_DOMAIN_MISMATCH, origin, message, hint, domain))
