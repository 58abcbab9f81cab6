"""A file that a form or the browser sends."""

from typing import Annotated

from pydantic import Field

from plugincompass.models.strict import StrictModel
from plugincompass.models.texts import Text

_BASE64 = r"^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$"


class Upload(StrictModel):
    name: Text = Field(description="The file's name.")
    content: str | None = Field(None, description="Its text. By default a sample of that type.")
    base64: Annotated[str, Field(pattern=_BASE64)] | None = Field(
        None, description="Its bytes, in place of content."
    )
