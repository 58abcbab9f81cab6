"""Kinds of text that scenarios and visual tests share."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field


def require_site_url(url: str) -> str:
    if re.match(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//", url.strip()) or re.search(r"[\\\x00-\x1f]", url):
        raise ValueError("must be a path on the test site, such as /my-page")
    return url.strip()


# An empty text is in every output, so asserting it could never fail.
Text = Annotated[str, Field(min_length=1)]
SiteUrl = Annotated[Text, AfterValidator(require_site_url)]
