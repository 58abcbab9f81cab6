"""Small, valid files of the types that upload fields ask for."""

import base64
import io
import mimetypes
import zipfile
from pathlib import PurePosixPath

from plugincompass.checks.forms.sample_values import kind_of, sample_of
from plugincompass.checks.site.request import File
from plugincompass.models.upload import Upload
from plugincompass.source.columns import columns_read
from plugincompass.source.plugin_source import PluginSource

_PICTURES = {"png": "PNG", "jpg": "JPEG", "jpeg": "JPEG", "gif": "GIF", "webp": "WEBP"}
_TEXTS = {
    "txt": "Some words.\n",
    "csv": "name,email,amount\nSample,sample@example.com,3\nOther,other@example.com,4\n",
    "json": "{}\n",
    "xml": '<?xml version="1.0"?>\n<items></items>\n',
    "svg": '<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"></svg>\n',
    "pdf": "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
    "2 0 obj<</Type/Pages/Kids[]/Count 0>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n",
}
_SUFFIXES = (*_PICTURES, *_TEXTS, "zip")


def sample_file(name: str) -> File:
    """Its content goes by the name's ending."""
    suffix, content = PurePosixPath(name).suffix[1:].lower(), io.BytesIO()
    if suffix in _PICTURES:
        from PIL import Image

        Image.new("RGB", (64, 64), "teal").save(content, _PICTURES[suffix])
    elif suffix == "zip":
        with zipfile.ZipFile(content, "w") as archive:
            archive.writestr(zipfile.ZipInfo("sample.txt"), _TEXTS["txt"])
    else:
        content.write(_TEXTS.get(suffix, _TEXTS["txt"]).encode())
    return File(name, content.getvalue())


def file_of(upload: str | Upload) -> File:
    assert isinstance(upload, Upload), "paths are read before the run starts"
    if upload.base64 is not None:
        return File(upload.name, base64.b64decode(upload.base64))
    if upload.content is not None:
        return File(upload.name, upload.content.encode())
    return sample_file(upload.name)


def upload_of(name: str, source: PluginSource, exported: str | None = None) -> dict[str, str]:
    """A sample file, as a scenario names it. A table has the columns that the plugin reads."""
    if exported:
        return {"name": name, "content": exported}
    if not (name.endswith(".csv") and (columns := columns_read(source))):
        return {"name": name}
    rows = ([sample_of(kind_of(one), f"{row} {one}") for one in columns] for row in "ab")
    return {"name": name, "content": "".join(f"{','.join(row)}\n" for row in (columns, *rows))}


def is_picture(name: str) -> bool:
    """Only the plugin knows what any other file that it reads must hold."""
    return PurePosixPath(name).suffix[1:] in _PICTURES


def file_for(accept: str, hints: str) -> File:
    """`accept` is the field's attribute, and `hints` its name and label."""
    # Of the texts, only a table has rows.
    for kind in sorted(accept.lower().replace(" ", "").split(","), key=lambda one: "json" in one):
        suffix = ".png" if kind == "image/*" else mimetypes.guess_extension(kind) or kind
        if suffix.lstrip(".") in _SUFFIXES:
            return sample_file(f"sample.{suffix.lstrip('.')}")
    words = hints.lower().replace("import", "import csv").replace("resume", "pdf")
    named = (suffix for suffix in ("json", "xml", "zip", "svg", "csv", "pdf") if suffix in words)
    return sample_file(f"sample.{next(named, 'png')}")
