"""Code that cannot run on the oldest PHP or WordPress that the header allows."""

from itertools import filterfalse

from plugincompass.checks.inspections.session import AuditSession, inspection
from plugincompass.checks.inspections.site_definitions import definitions_of, in_own_files
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.findings.policy import Doubt
from plugincompass.plugins.versions import release_name
from plugincompass.source.requirements import PHP, WORDPRESS, Requirements, TooNew, version_numbers

NEWER_THAN_DECLARED = FindingType(
    "newer_than_declared",
    "compatibility",
    "error",
    "The plugin uses syntax or a name that is newer than its Requires PHP or Requires at least. "
    "It is a warning for what WordPress had before 5.0, which hardly a site lacks.",
    "Raise the header's version, or do without the newer feature.",
)


@inspection("requirements", "compatibility")
async def requirements(session: AuditSession) -> None:
    """Checks that the source uses nothing newer than the header's PHP and WordPress versions."""
    headers = session.plugin.headers
    if PHP not in headers and WORDPRESS not in headers:
        return
    declared = Requirements(session.source, await definitions_of(session))
    # One change to the header mends every use, so each thing is told once.
    first: dict[str, TooNew] = {}
    for use in await in_own_files(session, "required versions", declared.in_file):
        first.setdefault(use.what, use)
    for use in filterfalse(_is_on_nearly_every_site, first.values()):
        session.report(_fault(use, headers[use.header]))
    if old := list(filter(_is_on_nearly_every_site, first.values())):
        fault = _fault(max(old, key=lambda use: version_numbers(use.version)), headers[WORDPRESS])
        fault.doubt = Doubt.ANCIENT_SITES_ONLY
        session.report(fault)


def _is_on_nearly_every_site(use: TooNew) -> bool:
    return use.header == WORDPRESS and version_numbers(use.version) < (5, 0, 0)


def _fault(use: TooNew, declared: str) -> Fault:
    spot, header, what, version = use
    product = "PHP" if header == PHP else "WordPress"
    message = (
        f"The header says {header}: {declared}, but this line uses {what}, which came "
        f"with {product} {version}. On an older one it is a fatal error."
    )
    hint = f"Set {header} to {release_name(version)}, or do without it."
    origin = Origin("plugin", spot.file, spot.line)
    return Fault(NEWER_THAN_DECLARED, origin, message, hint, what, foretells=[origin])
