"""Files that no request loads may not even parse."""

from plugincompass.checks.inspections.session import AuditSession, inspection
from plugincompass.checks.site.replies import ParseErrors
from plugincompass.findings import types
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.policy import Doubt
from plugincompass.source.plugin_source import is_own_code


@inspection("syntax", "crash")
async def syntax(session: AuditSession) -> None:
    """Parses each of the plugin's PHP files with the site's PHP, whether or not they load."""
    files = list(filter(is_own_code, session.source.php_files))
    for error in (await session.call("syntax", ParseErrors, files=files)).errors:
        origin, message = Origin("plugin", error.file, error.line), f"Parse error: {error.message}"
        hint = "Correct the syntax: PHP stops as soon as this file is loaded."
        # It only warns, since the file may be meant for a newer PHP.
        session.report(Fault(types.PHP_PARSE_ERROR, origin, message, hint, doubt=Doubt.NEVER_RUNS))
    session.log.exercised.append(f"syntax of {len(files)} PHP files")
