"""A headless Chromium from the distribution's packages."""

from pathlib import Path

from plugincompass.hosts.packages.install import Software, install, library_folders
from plugincompass.models.events import Emit

_FONTS = """<fontconfig>
  <dir prefix="relative">usr/share/fonts</dir>
  <dir>/usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
  <include ignore_missing="yes">conf.d</include>
</fontconfig>
"""


def _find_fonts(root: Path) -> None:
    (root / "fonts.conf").write_text(_FONTS)


_CHROMIUM = Software(
    "Chromium",
    ("chromium-headless-shell", "fonts-dejavu-core"),
    ("usr/lib/chromium/chromium-headless-shell",),
    _find_fonts,
)


async def packaged_chromium(cache: Path, emit: Emit) -> tuple[Path, dict[str, str]] | None:
    """The program, and the environment that it needs."""
    if not (root := await install(_CHROMIUM, cache, emit)):
        return None
    # Some libraries name a folder of their own, which hides the program's from them.
    libraries = [*library_folders(root), *root.glob("usr/lib/*/pulseaudio")]
    return root / _CHROMIUM.programs[0], {
        "LD_LIBRARY_PATH": ":".join(map(str, libraries)),
        "FONTCONFIG_FILE": str(root / "fonts.conf"),
        "FONTCONFIG_PATH": str(root / "etc/fonts"),
    }
