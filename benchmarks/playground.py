"""WordPress Playground's command line, in its fastest offline set-up."""

import shutil
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.job import output_of, start
from plugincompass.hosts.conda import conda_program
from plugincompass.hosts.embedded.archive import archive_dir
from plugincompass.models.events import ignore_event
from plugincompass.storage.locks import build_once
from tests.prefetch import npm_install
from tests.support import CACHE, EXAMPLE, ROOT

_INSTALLED = ROOT / ".cache" / "playground"
_NODE = "nodejs 24.*"


class Playground:
    def __init__(self, scratch):
        self._scratch = scratch
        self._site = scratch / "playground"

    async def install(self):
        await build_once(_INSTALLED, lambda to: npm_install(to, "@wp-playground/cli@3.1.56", _NODE))
        self._node = await conda_program(CACHE, _NODE, ignore_event) / "node"
        ours = shutil.ignore_patterns("wp-content", "wp-config.php")
        shutil.copytree(archive_dir(CACHE) / "wordpress", self._site, ignore=ours)
        shutil.copytree(archive_dir(CACHE) / "wp-content", self._site / "wp-content")
        await output_of(await self._start(self._site, "install"))

    async def start(self):
        """On a fresh site. Its code is linked, not copied, to spare Playground that time."""
        site = Path(mkdtemp(dir=self._scratch)) / "site"
        await output_of(await start("cp", "-Rl", self._site, site))
        shutil.rmtree(site / "wp-content/database")
        shutil.copytree(self._site / "wp-content/database", site / "wp-content/database")
        return await self._start(site)

    async def job(self):
        await output_of(await self.start())

    async def _start(self, site, *errand):
        # It listens on every interface, so it gets a network of its own, with loopback alone.
        apart = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"]
        node = [self._node, "--experimental-wasm-jspi", Path(__file__).with_suffix(".mjs")]
        phar = archive_dir(CACHE) / "wp-cli.phar"
        return await start(*apart, *node, _INSTALLED, site, EXAMPLE, phar, *errand)
