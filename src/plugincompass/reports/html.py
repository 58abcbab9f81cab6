"""A result as one page that needs no other file and runs no script."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from plugincompass.models.result import RunResult
from plugincompass.reports.images import as_jpeg
from plugincompass.reports.printable import printable

_SCREENSHOT_SIZE = (1000, 2000)
_MEANINGS = {
    "passed": "Every check that ran held.",
    "failed": "The plugin has a fault.",
    "invalid": "The request or a setting is wrong, so the plugin was not judged.",
    "error": "The run could not finish, so there is no verdict on the plugin.",
}


def duration(milliseconds: float) -> str:
    return f"{milliseconds:.0f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f} s"


def _as_text(value: object) -> object:
    return printable(value) if type(value) is str else value


_TEMPLATES = Environment(
    loader=PackageLoader("plugincompass.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_as_text,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"duration": duration, "jpeg": lambda path: as_jpeg(path, _SCREENSHOT_SIZE)}


def render_html(result: RunResult) -> str:
    template = _TEMPLATES.get_template("report.html")
    return template.render(result=result, meaning=_MEANINGS[result.status])
