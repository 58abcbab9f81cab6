"""The host's basic authentication, in the browser and out of its traces."""

import re
import zipfile
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from plugincompass.findings.secrets import Secrets
from plugincompass.hosts.base import SiteFacts
from plugincompass.hosts.basic_auth import user_and_password, written_forms

_CREDENTIALS = re.compile(r'("httpCredentials":\[?)\{(?:"(?:[^"\\]|\\.)*"|[^"}])*\}')


def context_options(site: SiteFacts) -> dict[str, Any]:
    if not site.authorization:
        return {}
    url, (user, password) = urlsplit(site.url), user_and_password(site.authorization)
    origin = f"{url.scheme}://{url.netloc}"
    return {"http_credentials": {"username": user, "password": password, "origin": origin}}


def remove_from_trace(trace: Path, site: SiteFacts) -> None:
    """A trace holds the context's options and each request's headers."""
    if not site.authorization:
        return
    secrets = Secrets()
    for form in written_forms(site.authorization):
        secrets.add(form)
    with zipfile.ZipFile(trace) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(trace, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            text = secrets.remove_from(content.decode(errors="surrogateescape"))
            if name.endswith(".trace"):
                # A short password is too common a text to mask wherever it stands.
                text = _CREDENTIALS.sub(r"\1{}", text)
            archive.writestr(name, text.encode(errors="surrogateescape"))
