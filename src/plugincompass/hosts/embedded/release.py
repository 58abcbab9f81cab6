"""Another WordPress than the bundled one, laid out in the cache for sites to share."""

import asyncio
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import AsyncExitStack
from pathlib import Path

from plugincompass.hosts.embedded.archive import share_core
from plugincompass.hosts.embedded.damage import build_whole
from plugincompass.models.events import Emit, PhaseStarted
from plugincompass.models.paths import expand_home
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.settings import Settings
from plugincompass.plugins.bundle import DEPLOYED_AT
from plugincompass.plugins.reading import read_zip_files
from plugincompass.plugins.versions import WORDPRESS_RELEASE
from plugincompass.storage.pruning import in_use, prune

# A folder may be someone's live site: its settings, plugins and uploads stay out.
_CORE_FILE = re.compile(
    r"(wp-admin|wp-includes|wp-content/themes/twenty[a-z]+)/.+|(?!wp-config)(index|xmlrpc|wp-[\w-]+)\.php"
)
_MOST_BYTES = 500 * 2**20


def version_in(core: Path) -> str:
    text = (core / "wp-includes/version.php").read_text()
    return text.partition("$wp_version = '")[2].partition("'")[0]


async def find_release(
    wanted: str | None, tools: Path, settings: Settings, held: AsyncExitStack, emit: Emit
) -> Path:
    """A folder with `wordpress` and its `wp-content`, safe from pruning while `held` lasts."""
    if wanted is None or wanted == version_in(tools / "wordpress"):
        return tools
    if re.fullmatch(WORDPRESS_RELEASE, wanted):
        from plugincompass.plugins.wordpress_release import fetch_wordpress

        name, source = await fetch_wordpress(wanted, settings, emit)
    else:
        source = expand_home(wanted).absolute()
        name = await asyncio.to_thread(_fingerprint, source)

    async def build(folder: Path) -> None:
        emit(PhaseStarted(phase="runtime", message=f"Unpacking WordPress from {source.name}"))
        await asyncio.to_thread(_lay_out, source, folder, tools)
        await asyncio.to_thread(prune, folder.parent, settings.cache_limit * 10**6)

    folder = settings.cache_dir / "releases" / name
    await held.enter_async_context(in_use(folder))
    return await build_whole(folder, build)


def _not_wordpress(source: Path) -> InvalidRequest:
    return InvalidRequest(
        "not_wordpress",
        f"wordpress_version names {source}, which holds no WordPress.",
        "Give a release such as 6.4.3, latest, or a folder or zip with wp-settings.php in it.",
    )


def _core_files(folder: Path) -> Iterator[tuple[str, Path]]:
    """Links are followed, since Debian's WordPress links to its libraries."""
    tops = [folder / "wp-admin", folder / "wp-includes", *folder.glob("wp-content/themes/twenty*")]
    walked = (
        Path(parent, name)
        for top in tops
        for parent, _, names in os.walk(top, followlinks=True)
        for name in names
    )
    for file in sorted([*folder.glob("*.php"), *walked]):
        if _CORE_FILE.fullmatch(name := file.relative_to(folder).as_posix()) and file.is_file():
            yield name, file


def _fingerprint(source: Path) -> str:
    if not (source.is_file() or (source / "wp-settings.php").is_file()):
        raise _not_wordpress(source)
    files = [source] if source.is_file() else [file for _, file in _core_files(source)]
    marks = [(file, (stat := file.stat()).st_size, stat.st_ctime_ns) for file in files]
    return hashlib.sha256(repr(marks).encode()).hexdigest()[:16]


def _lay_out(source: Path, folder: Path, tools: Path) -> None:
    if source.is_file():
        files = iter(read_zip_files(source, _MOST_BYTES).items())
    else:
        files = ((name, file.read_bytes()) for name, file in _core_files(source))
    for name, content in files:
        if _CORE_FILE.fullmatch(name):
            file = folder / "wordpress" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
            os.utime(file, (DEPLOYED_AT, DEPLOYED_AT))
    if not (folder / "wordpress/wp-includes/version.php").exists():
        raise _not_wordpress(source)
    themes = folder / "wordpress/wp-content/themes"
    if not themes.exists():
        shutil.copytree(tools / "wp-content/themes", themes)
    share_core(folder)
