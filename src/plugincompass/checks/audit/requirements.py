"""Code that cannot run on the oldest PHP or WordPress that the header allows."""

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.registry import check
from plugincompass.checks.site_definitions import definitions_of, in_own_files
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_type import FindingType
from plugincompass.plugins.versions import release_name
from plugincompass.source.requirements import PHP, WORDPRESS, Requirements, TooNew

NEWER_THAN_DECLARED = FindingType(
    "newer_than_declared",
    "compatibility",
    "error",
    "The plugin uses syntax or a name that is newer than its Requires PHP or Requires at least.",
    "Raise the header's version, or do without the newer feature.",
)


@check("requirements", "compatibility", seconds=20)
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
    for spot, header, what, version in first.values():
        product = "PHP" if header == PHP else "WordPress"
        message = (
            f"The header says {header}: {headers[header]}, but this line uses {what}, which came "
            f"with {product} {version}. On an older one it is a fatal error."
        )
        hint = f"Set {header} to {release_name(version)}, or do without it."
        origin = Origin("plugin", spot.file, spot.line)
        session.report(Fault(NEWER_THAN_DECLARED, origin, message, hint, what, foretells=[origin]))
