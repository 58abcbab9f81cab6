"""Files that no request loads may not even parse."""

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.registry import check
from plugincompass.checks.site.replies import ParseErrors
from plugincompass.findings import types
from plugincompass.findings.fault import Fault, Origin
from plugincompass.source.plugin_source import is_own_code


@check("syntax", "crash", seconds=10)
async def syntax(session: AuditSession) -> None:
    """Parses up to 400 of the plugin's PHP files with the site's PHP, whether or not they load."""
    files = session.at_most(
        400, list(filter(is_own_code, session.source.php_files)), "PHP files to parse"
    )
    for error in (await session.call("syntax", ParseErrors, files=files)).errors:
        origin, message = Origin("plugin", error.file, error.line), f"Parse error: {error.message}"
        hint = "Correct the syntax: PHP stops as soon as this file is loaded."
        # It only warns, since the file may be meant for a newer PHP.
        session.report(Fault(types.PHP_PARSE_ERROR, origin, message, hint, severity="warning"))
    session.log.exercised.append(f"syntax of {len(files)} PHP files")
